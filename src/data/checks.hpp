// Checks on a caller's rows, before or while they are used.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "rosenblatt/data.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/labels.hpp"

namespace rosenblatt {

enum class IndexOrder : std::uint8_t { rising, unsorted_or_repeated };

/// Throws DataError unless each sparse row can be followed safely. Dense data always passes.
[[nodiscard]] IndexOrder check_indices(const DataView& data, unsigned threads);

/// The two halves of that check, for a caller that wants the second while its rows are in cache.
/// That one gives nothing if an index is out of range.
void check_row_starts(const DataView& data);
[[nodiscard]] std::optional<IndexOrder> index_order(const DataView& data);

/// The rows would do once they were sorted.
class UnsortedRows : public DataError {
 public:
  using DataError::DataError;
};

/// `check_indices`, for a caller that needs them to rise. Otherwise it throws UnsortedRows.
void check_structure(const DataView& data, unsigned threads);

/// `check_values` on up to this many threads.
void check_values(const DataView& data, unsigned threads);

void check_width(const DataView& data, std::size_t features);

/// Checks all but the feature values, which are checked as they are read.
void check_examples(const Examples& examples, std::size_t classes, unsigned threads);

namespace simd {
[[nodiscard]] bool all_finite(std::span<const double> values);
[[nodiscard]] bool all_finite(std::span<const float> values);
[[nodiscard]] inline bool all_finite(std::span<const std::uint8_t> /*values*/) { return true; }
/// NaN if a value is NaN.
[[nodiscard]] double largest_magnitude(std::span<const double> values);
[[nodiscard]] double largest_magnitude(std::span<const float> values);
}  // namespace simd
using simd::all_finite;

/// Thrown by the inner loops on meeting a result that is not finite; they do not know why it is.
struct NotFinite {};

/// Throws the DataError that explains a NotFinite: a bad value in `data`, or else overflow.
[[noreturn]] void explain_not_finite(const DataView& data);

}  // namespace rosenblatt
