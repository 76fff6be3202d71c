// Checks on a caller's rows, before or while they are used.
#pragma once

#include <cstddef>

#include "rosenblatt/data.hpp"
#include "rosenblatt/labels.hpp"

namespace rosenblatt {

/// Throws DataError unless each sparse row can be followed safely. Dense data always passes.
void check_structure(const DataView& data, unsigned threads);

/// The two halves of that check, for a caller that wants the second while its rows are in cache.
void check_row_starts(const DataView& data);
[[nodiscard]] bool has_valid_indices(const DataView& data);

/// `check_values` on up to this many threads.
void check_values(const DataView& data, unsigned threads);

void check_width(const DataView& data, std::size_t features);

/// Checks all but the feature values, which are checked as they are read.
void check_examples(const Examples& examples, std::size_t classes, unsigned threads);

namespace simd {
[[nodiscard]] bool all_finite(std::span<const double> values);
[[nodiscard]] bool all_finite(std::span<const float> values);
[[nodiscard]] inline bool all_finite(std::span<const std::uint8_t> /*values*/) { return true; }
}  // namespace simd
using simd::all_finite;

/// Thrown by the inner loops on meeting a result that is not finite; they do not know why it is.
struct NotFinite {};

/// Throws the DataError that explains a NotFinite: a bad value in `data`, or else overflow.
[[noreturn]] void explain_not_finite(const DataView& data);

}  // namespace rosenblatt
