// A block of rows, loaded and scaled for the update loops.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "data/row_sorter.hpp"
#include "data/unsorted_rows.hpp"
#include "linalg/panel.hpp"
#include "rosenblatt/labels.hpp"

namespace rosenblatt::simd {

struct CompactRows;
struct Transform;

/// How a block holds its features.
enum class Form : std::uint8_t {
  /// Dense, as doubles.
  rows,
  /// Dense, as `CompactRows`.
  compact,
  sparse
};

/// The rows of the next few steps, loaded into one core's cache as scaled doubles. Loading is the
/// part of training that does not depend on the weights, so it is the part that threads share.
struct alignas(cache_line) Block {
  /// Tiles of dense rows may reach this far past the last.
  static constexpr std::size_t window = 2 * max_lanes;

  [[nodiscard]] double sample_weight(std::size_t i) const {
    return sample_weights.empty() ? 1 : sample_weights[i];
  }

  /// What multiplies an update on row i: its sample weight, times limit / max |x| if that is less
  /// than 1. Only an update asks for it.
  [[nodiscard]] double update_weight(std::size_t i) const {
    if (limit == 0) return sample_weight(i);
    const double largest =
        largest_of(row_values[i], form == Form::sparse ? row_indices[i].size() : features);
    return largest > limit ? sample_weight(i) * (limit / largest) : sample_weight(i);
  }

  /// Sparse row i with its indices rising, as the plain loop sums it. It lasts until the next call.
  [[nodiscard]] SparseRow sorted_row(std::size_t i) const {
    const SparseRow row{row_indices[i], row_values[i]};
    return unsorted ? sorter.sorted(row) : row;
  }

  /// Magnitudes are compared as integers, which a compiler may do a vector at a time.
  [[nodiscard]] static double largest_of(const double* x, std::size_t count,
                                         std::size_t stride = 1) {
    std::int64_t largest = 0;
    for (std::size_t j = 0; j < count; ++j)
      largest = std::max(largest, std::bit_cast<std::int64_t>(std::abs(x[j * stride])));
    return std::bit_cast<double>(largest);
  }

  Form form = Form::rows;
  std::size_t features = 0;
  std::size_t size = 0;
  Buffer<RowIndex> rows;
  /// Whether `rows` counts up by one.
  bool contiguous = false;
  Buffer<ClassId> labels;
  /// Empty if all are 1.
  Buffer<double> sample_weights;
  /// That of the `Transform`.
  double limit = 0;

  /// Where each row's values are: in the caller's data if it can be used as it is. In the `rows`
  /// form whole vectors may be read from there; what lies past the last feature is arbitrary.
  /// In the `compact` form, the consumer loads the few rows that it needs.
  mutable Buffer<const double*> row_values;
  /// `sparse`: each row's features.
  Buffer<std::span<const std::int32_t>> row_indices;
  /// That of the `Transform`.
  std::optional<RowBounds> unsorted;
  /// Unless 0, the rows are not in cache yet, and their consumer should fetch this many ahead.
  std::size_t fetch_ahead = 0;
  /// Whether it should also fetch the weights of a sparse row's features.
  bool fetch_weights = false;
  /// `rows`: no row is longer than this.
  double radius = 0;
  /// Rows that had to be converted.
  Buffer<std::int32_t> indices;
  mutable Buffer<double> values;

  /// `compact`: each row's elements, scale and length, and where its true values come from.
  Buffer<const void*> compact_rows;
  Buffer<float> scales;
  Buffer<float> lengths;
  CompactRows* compact = nullptr;
  const DataView* data = nullptr;
  std::size_t data_rows = 0;
  const Transform* transform = nullptr;

  /// For the thread that consumes the block.
  mutable Buffer<double> scratch;
  mutable RowSorter sorter;
  mutable Buffer<float> float_weights;
};

/// A Scaling in the form that loading uses.
struct Transform {
  Transform() = default;
  explicit Transform(const Scaling& scaling);

  [[nodiscard]] bool empty() const { return factor.empty(); }

  /// Padded with zeros to whole vectors.
  Buffer<double> shift;
  Buffer<double> factor;
  /// The features whose shift is not 0. Each sparse row gains an entry for each.
  std::vector<std::int32_t> centred;
  /// Unless 0, an update on a row with a scaled value beyond this is shortened in proportion.
  double limit = 0;
  /// Set while the sparse rows at hand are used with their indices in any order.
  std::optional<RowBounds> unsorted;
};

/// Who prefetches the rows. The loader always does so for rows that it must convert.
enum class Fetcher : std::uint8_t {
  /// They are there already.
  nobody,
  loader,
  /// The consumer, which on one thread is the only way to overlap fetching with learning.
  consumer
};

/// For each feature j of a sparse row, its consumer will read the `stride` values at
/// `first + j * stride`. Those of rare features miss the cache as surely as the rows do, so they
/// are fetched with them.
struct Lookups {
  Lookups() = default;
  Lookups(const double* first, std::size_t stride, std::size_t features)
      : first(first), stride(stride), far(stride * features > values_in_own_cache) {}
  const double* first = nullptr;
  std::size_t stride = 0;
  /// Whether the whole table is too large for a core's own cache.
  bool far = false;
};

struct LoadHints {
  Fetcher fetcher = Fetcher::loader;
  /// A bound on the length of every row, if an earlier epoch has found one.
  std::optional<double> radius{};
  Lookups lookups{};
  CompactRows* compact = nullptr;
};

/// Fills `block` from its `form`, `size` and `rows`.
void load_block(const Examples& examples, const Transform& transform, const LoadHints& hints,
                Block& block);

}  // namespace rosenblatt::simd
