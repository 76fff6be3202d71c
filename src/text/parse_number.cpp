// Numbers as people write them: decimal commas, grouped digits and Fortran's exponents.
#include "text/parse_number.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "text/words.hpp"

namespace rosenblatt {
namespace {

using namespace std::string_view_literals;

Number read_unsigned(std::string_view text, char point) {
  Number number;
  const auto result = fast_float::from_chars_advanced(
      text.data(), text.data() + text.size(), number.value,
      fast_float::parse_options(fast_float::chars_format::general, point));
  if (result.ec == std::errc::invalid_argument || result.ptr != text.data() + text.size() ||
      std::isnan(number.value)) {
    return {};
  }
  number.kind = std::isinf(number.value) ? Number::Kind::infinite : Number::Kind::finite;
  return number;
}

/// As in `1.5D+01`. The sign is a must, since `3D2` may well be a code.
Number read_fortran(std::string_view text, char point) {
  const std::size_t letter = text.find_first_of("Dd");
  if (letter == text.npos || text.find_first_of("+-") != letter + 1 || text.find(point) > letter)
    return {};
  std::string usual(text);
  usual[letter] = 'e';
  return read_unsigned(usual, point);
}

/// As in `1,234.5` or `1 234,5`.
Number read_grouped(std::string_view text, NumberStyle style) {
  const auto leading_digits = [&text] {
    return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  };
  const std::size_t head = leading_digits();
  if (head == 0 || head > 3 || text.front() == '0') return {};
  std::string plain(text.substr(0, head));
  text.remove_prefix(head);

  const std::array marks{style.point == '.' ? ","sv : "."sv, "\u00A0"sv, "\u202F"sv, "'"sv};
  const auto* mark = std::ranges::find_if(marks, [&](auto m) { return text.starts_with(m); });
  if (mark == marks.end()) return {};
  std::size_t groups = 0;
  for (; text.starts_with(*mark); ++groups) {
    text.remove_prefix(mark->size());
    if (leading_digits() != 3) return {};
    plain += text.substr(0, 3);
    text.remove_prefix(3);
  }
  if (!text.empty() && text.front() != style.point) return {};
  if (text.empty() && groups == 1 && mark == marks.begin() && !style.certain) {
    return {Number::Kind::ambiguous};
  }
  return read_unsigned(plain += text, style.point);
}

}  // namespace

Number read_number(std::string_view text, NumberStyle style) {
  if (text.empty()) return {};
  bool negative = text.front() == '-';
  text.remove_prefix(static_cast<std::size_t>(negative || text.front() == '+'));
  if (!negative && text.starts_with(typographic_minus)) {
    negative = true;
    text.remove_prefix(typographic_minus.size());
  }
  if (text.empty() || text.front() == '-') return {};
  Number number = read_unsigned(text, style.point);
  if (number.kind == Number::Kind::word) number = read_grouped(text, style);
  if (number.kind == Number::Kind::word) number = read_fortran(text, style.point);
  number.value = std::copysign(number.value, negative ? -1.0 : 1.0);
  return number;
}

}  // namespace rosenblatt
