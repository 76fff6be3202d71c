// The rules that tell numbers, amounts and categories apart in a column that holds words.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "features/column_kind.hpp"

namespace rosenblatt {

/// A number with a unit or other marks, as in `$1,200`, `7.5 kg`, `87%`, `(7.5)` or `7-`.
struct Amount {
  /// Without sign or spaces, but with any decimal and thousands marks.
  std::string digits;
  bool negative = false;
  /// Without a plural's `s`. Empty if there is none.
  std::string_view unit;
  /// It has a mark that a code such as `12A` would not have.
  bool marked = false;
};

[[nodiscard]] std::optional<Amount> split_amount(std::string_view text);

/// The unit, if the column is to be read as amounts.
[[nodiscard]] std::optional<std::string_view> common_unit(const SampleColumn& sample);

/// Whether the column is numeric, so that its words are mistakes.
[[nodiscard]] bool is_numbers_with_strays(const SampleColumn& sample);

/// Whether numbers and words together are a few levels (`2`, `4`, `more`) or codes (`5037`,
/// `Z/70`).
[[nodiscard]] bool are_levels_or_codes(std::span<const WordCount> cells);

/// What the column holds, if that is numbers in a form that cannot be read. As categories they
/// would lose their meaning.
[[nodiscard]] std::optional<std::string_view> unreadable_numbers(const SampleColumn& sample);

}  // namespace rosenblatt
