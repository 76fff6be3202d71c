// Dense rows in fewer bytes than doubles take, for scoring in single precision.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <variant>

#include "base/buffer.hpp"
#include "rosenblatt/labels.hpp"

namespace rosenblatt::simd {

struct Transform;

/// The upper half of a float.
struct BFloat16 {
  [[nodiscard]] static BFloat16 at_least(float value) {
    return {static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(value) + 0xffffU) >> 16U)};
  }
  [[nodiscard]] float value() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }

  std::uint16_t bits;
};

/// Row x stands here as `scale` times a row of elements, with a `length` such that
///
///     |x| <= length   and   |x - scale * elements| <= relative_error<Element> * length.
///
/// Bytes and floats are the values themselves. Each row of 16-bit integers has its own scale, so
/// an outlier costs precision only in its own row. A row for which these promises cannot be kept
/// has an infinite length, and is decided from its true values.
struct CompactRows {
  /// Rows are read a vector of floats at a time, and the last may overlap the one before.
  static constexpr std::size_t fewest_features = 2 * max_lanes;
  /// Up to here, a sum of squares in single precision is within 1%.
  static constexpr std::size_t most_features = 100'000;

  template <class Element>
  struct Elements {
    /// Empty if the caller's rows are of this type, and are read where they lie.
    Buffer<Element> copy;
  };

  struct Summary {
    BFloat16 scale;
    BFloat16 length;
    /// Kept here to spare a shuffled epoch one more cache miss for each row.
    ClassId label;
  };

  /// Takes in all rows, for which there must be room. Only 16-bit integers can be scaled rows, and
  /// only doubles become those.
  void fill(const Examples& examples, const Transform& transform, unsigned threads);

  std::variant<Elements<std::uint8_t>, Elements<std::int16_t>, Elements<float>> elements;
  Buffer<Summary> summaries;
  /// Steps that these rows could not decide.
  std::atomic<std::uint64_t> doubtful_steps{0};
};

template <class Element>
inline constexpr double relative_error = std::is_same_v<Element, std::int16_t> ? 0x1p-15 : 0;

}  // namespace rosenblatt::simd
