// A seeded permutation of the rows that takes no memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "rosenblatt/data.hpp"

namespace rosenblatt::simd {

/// A keyed permutation that is computed, not stored: a Feistel network over a grid that is just
/// larger than the data (Black and Rogaway, 2002). Slots that map past the last row are skipped.
struct Shuffle {
  Shuffle() = default;
  Shuffle(std::size_t size, std::uint64_t key);

  [[nodiscard]] std::size_t slots() const { return std::size_t{height} << width_bits; }

  /// Writes the rows of `count` slots from `first` on, and returns how many there are.
  std::size_t fill(std::size_t first, std::size_t count, RowIndex* out) const;

  std::uint32_t rows = 0;
  std::uint32_t width_bits = 0;
  std::uint32_t height = 0;
  std::array<std::uint32_t, 6> round_keys{};
};

}  // namespace rosenblatt::simd
