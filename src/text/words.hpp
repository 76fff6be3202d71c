// Trims, checks and normalises the text of a cell, and recognises missing values.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace rosenblatt {

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }
[[nodiscard]] constexpr bool is_space(char c) { return c == ' ' || c == '\t'; }
[[nodiscard]] constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// Whether a character can separate cells: it has no meaning inside a cell or a number.
[[nodiscard]] constexpr bool can_separate(char c) {
  return static_cast<signed char>(c) > 0 && !is_digit(c) && !is_line_end(c) &&
         std::string_view("\"+-.").find(c) == std::string_view::npos;
}

/// Without spaces, tabs and no-break spaces on either side.
[[nodiscard]] std::string_view trim(std::string_view text);

/// Throws DataError, without a place, unless the text is UTF-8 and free of NUL.
void check_text(std::string_view text);

/// With accents composed (NFC).
[[nodiscard]] std::string composed(std::string_view text);
/// Without case, full-width forms, or punctuation that does not change a word's meaning:
/// `Iris-setosa.` and `iris setosa` agree, while `A+` and `A-`, or `<5` and `>5`, do not.
[[nodiscard]] std::string folded(std::string_view text);

/// Whether trimmed text stands for a missing value. `missing` replaces the usual words.
[[nodiscard]] bool is_blank(std::string_view text, std::span<const std::string> missing);
/// The same in a numeric column, where a word such as `None` cannot be a value.
[[nodiscard]] bool is_blank_number(std::string_view text, std::span<const std::string> missing);

/// Whether a word heads a spreadsheet's row of sums.
[[nodiscard]] bool means_total(std::string_view text);

/// Input text for a message: quoted, shortened and safe for a terminal.
[[nodiscard]] std::string in_quotes(std::string_view text);

}  // namespace rosenblatt
