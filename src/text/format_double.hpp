// Prints doubles as the shortest text that reads back to the same bits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

#include "text/format_double_simd.hpp"

namespace rosenblatt {

/// Writing a number may use this many bytes, though its text is never longer than 24.
inline constexpr std::size_t exact_room = 32;

/// Writes the shortest text that reads back to the same bits, and returns its end.
char* write_exact(char* out, double value);

/// The same texts for a run of values, several times sooner.
class ExactPrinter {
 public:
  explicit ExactPrinter(std::span<const double> values) : values_(values) {}

  /// `otherwise` gets the values that are not plain decimals, among them -0, NaN and infinity.
  char* write_next(char* out, char* (*otherwise)(char*, double) = write_exact) {
    constexpr std::size_t most = simd::DecimalTexts::most;
    const std::size_t at = next_ % most;
    if (at == 0)
      simd::print_decimals(values_.subspan(next_, std::min(most, values_.size() - next_)), texts_);
    const double value = values_[next_++];
    const std::size_t length = texts_.lengths[at];
    if (length == 0) return otherwise(out, value);
    char* const tail = out + texts_.head_lengths[at];
    std::memcpy(out, &texts_.heads[at], word);
    std::memcpy(tail, &texts_.tails[0][at], word);
    std::memcpy(tail + word, &texts_.tails[1][at], word);
    std::memcpy(tail + (2 * word), &texts_.tails[2][at], word);
    return out + length;
  }

 private:
  static constexpr std::size_t word = sizeof(std::uint64_t);

  simd::DecimalTexts texts_;
  std::span<const double> values_;
  std::size_t next_ = 0;
};

}  // namespace rosenblatt
