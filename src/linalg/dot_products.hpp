// Products of many rows with few weight vectors, summed left to right.
#pragma once

#include <cstddef>
#include <span>
#include <variant>

#include "rosenblatt/data.hpp"

namespace rosenblatt::simd {

using AnyColumns = std::variant<ColumnsView<double>, ColumnsView<float>>;

/// `out[i * stride]` becomes row i times `weights`, summed left to right.
void dot_rows(const DataView& rows, const double* weights, double* out, std::size_t stride);

/// `sums[k * count + i]` becomes row `first + i` times hyperplane k, summed left to right. The
/// hyperplanes' weights lie end to end.
void dot_columns(const AnyColumns& columns, std::size_t first, std::size_t count,
                 std::size_t hyperplanes, const double* weights, double* sums);

}  // namespace rosenblatt::simd
