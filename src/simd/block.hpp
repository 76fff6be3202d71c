#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/buffer.hpp"
#include "rosenblatt/labels.hpp"
#include "rosenblatt/model.hpp"
#include "simd/scores.hpp"

namespace rosenblatt::simd {

/// How a block holds its features.
enum class Form : std::uint8_t {
  /// Dense, row by row: a vector serves several features of one row.
  rows,
  /// Dense and narrow, turned on its side: a vector serves one feature of several rows.
  columns,
  sparse
};

/// The next few visits, fetched into one core's cache as scaled doubles. Staging is the part of
/// training that does not depend on the weights, so it is the part that threads share.
struct alignas(cache_line) Block {
  /// The `columns` form is read this many rows at a time, past its end too.
  static constexpr std::size_t window = 2 * max_lanes;

  [[nodiscard]] double sample_weight(std::size_t i) const {
    return sample_weights.empty() ? 1 : sample_weights[i];
  }

  Form form = Form::rows;
  std::size_t features = 0;
  std::size_t size = 0;
  Buffer<RowIndex> rows;
  Buffer<ClassId> labels;
  /// Empty if all are 1.
  Buffer<double> sample_weights;

  /// `rows`: where each row starts, in the caller's data if it can be used as it is. Whole vectors
  /// may be read from there; what lies past the last feature is arbitrary.
  std::vector<const double*> row_values;
  /// `rows`: no row is longer than this.
  double radius = 0;
  /// `columns`: feature j of visit i is `values[j * column_stride + i]`.
  std::size_t column_stride = 0;
  /// `sparse`: visit i is `[starts[i], starts[i + 1])` of `indices` and `values`.
  Buffer<std::size_t> starts;
  Buffer<std::uint32_t> indices;
  Buffer<double> values;

  /// For the thread that consumes the block.
  mutable Buffer<double> scratch;
};

/// A Scaling as staging needs it.
struct Transform {
  Transform() = default;
  explicit Transform(const Scaling& scaling);

  [[nodiscard]] bool empty() const { return factor.empty(); }

  /// Padded with zeros to whole vectors.
  Buffer<double> shift;
  Buffer<double> factor;
  /// The features whose shift is not 0. Each sparse row gains an entry for each.
  std::vector<std::uint32_t> centred;
};

/// Fills `block` from its `form`, `size` and `rows`. `scattered` rows are fetched ahead.
void stage(const Examples& examples, const Transform& transform, bool scattered, Block& block);

}  // namespace rosenblatt::simd
