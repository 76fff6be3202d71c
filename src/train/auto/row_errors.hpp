// Vector kernels that keep every row's error on one class, for the search among mistakes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "rosenblatt/labels.hpp"

namespace rosenblatt::association {

/// Errors are sized in whole multiples of this, so that their sum is the same in any order.
inline constexpr float error_unit = 0x1p-16F;

/// One value for each row in each array. `rows` is a multiple of `row_padding`.
struct ClassOdds {
  std::size_t rows;
  /// A row's probability of the class is its odds over its total.
  float* odds;
  float* totals;
};

/// Writes each row's y - p, and the size of that times the row's weight. Returns the sum of sizes.
std::uint64_t find_errors(ClassOdds odds, const ClassId* labels, ClassId positive,
                          const float* weights, float* errors, std::int32_t* sizes);

/// Lists each row with the chance size / gap, as `start` decides. Returns how many there are, and
/// may write `row_padding` more.
std::size_t draw_by_size(const std::int32_t* sizes, std::size_t rows, std::int32_t gap,
                         std::uint32_t start, RowIndex* drawn);

/// Multiplies each row's odds by the factor of its unit.
void scale_odds(ClassOdds odds, const std::uint8_t* units, const float* factors);

}  // namespace rosenblatt::association
