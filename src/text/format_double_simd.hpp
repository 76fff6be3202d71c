// The vector kernel that prints a block of doubles.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace rosenblatt::simd {

/// The shortest texts that read back to some doubles, as little-endian words.
struct alignas(64) DecimalTexts {
  static constexpr std::size_t most = 64;
  using Column = std::array<std::uint64_t, most>;

  /// The sign, the whole part and the point.
  Column heads;
  Column head_lengths;
  /// What follows the point.
  std::array<Column, 3> tails;
  /// Of the whole text, or 0 for a value that is left to the caller.
  Column lengths;
};

/// Takes up to `DecimalTexts::most` values. It prints 0 and sizes from 1e-4 to under 1e6, on
/// processors that have fused multiply-adds.
void print_decimals(std::span<const double> values, DecimalTexts& texts);

}  // namespace rosenblatt::simd
