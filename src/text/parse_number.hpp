// Reads a cell as a number.
#pragma once

#include <cstdint>
#include <string_view>

namespace rosenblatt {

inline constexpr std::string_view typographic_minus = "\u2212";

struct NumberStyle {
  char point = '.';
  /// The user named the decimal mark, so the other mark in `1,234` can only group thousands.
  bool certain = false;
};

struct Number {
  enum class Kind : std::uint8_t { word, finite, infinite, ambiguous };

  Kind kind = Kind::word;
  double value = 0;

  [[nodiscard]] bool finite() const { return kind == Kind::finite; }
};

/// Reads all of trimmed text, to the nearest double.
[[nodiscard]] Number read_number(std::string_view text, NumberStyle style = {});

}  // namespace rosenblatt
