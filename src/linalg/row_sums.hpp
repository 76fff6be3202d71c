// Sums of multiples of a table's rows: the scores of a sparse row under many hyperplanes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "data/row_sorter.hpp"

namespace rosenblatt::simd {

/// The rows of a table are a multiple of this long.
inline constexpr std::size_t row_unit = 16;

struct ScaledRow {
  std::uint32_t row;
  float factor;
};

/// So many rows are added up in single precision, and those sums in double precision.
inline constexpr std::size_t rows_per_sum = 128;

/// Adds each `factor * table[row * width + k]` to `out[k]`. The rounding depends on the instruction
/// set.
void add_rows(const float* table, std::size_t width, std::span<const ScaledRow> rows, double* out);

/// The same for the table's row `row_of_feature[j]` times each value of a sparse row. Returns at
/// least the sum of those values' magnitudes.
double add_rows(const float* table, std::size_t width, const std::uint32_t* row_of_feature,
                SparseRow row, double* out);

/// Of values that are not NaN.
[[nodiscard]] double largest(std::span<const double> values);

}  // namespace rosenblatt::simd
