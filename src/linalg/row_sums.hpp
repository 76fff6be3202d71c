// Sums of multiples of a table's rows: the scores of a sparse row under many hyperplanes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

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

/// Of values that are not NaN.
[[nodiscard]] double largest(std::span<const double> values);

}  // namespace rosenblatt::simd
