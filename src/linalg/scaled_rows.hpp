// A scaled copy of the data, for algorithms that need all rows at once.
#pragma once

#include <span>

#include "linalg/block.hpp"

namespace rosenblatt {

/// A scaled float64 copy of the chosen rows, or of all. Sparse rows stay sparse.
[[nodiscard]] Matrix scaled_rows(const DataView& data, std::span<const RowIndex> rows,
                                 const simd::Transform& transform);
[[nodiscard]] Matrix scaled_rows(const DataView& data, const simd::Transform& transform);

}  // namespace rosenblatt
