// Rows that are parsed but not yet encoded as features.

#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "base/growing_array.hpp"

namespace rosenblatt {

// A cell of a table is a double: a number, or a NaN whose low bits are 0 for a blank and otherwise
// one more than a word's code. A table of numbers is thus its own matrix.

inline constexpr double blank_cell = std::numeric_limits<double>::quiet_NaN();
inline constexpr std::uint32_t no_word = ~std::uint32_t{0};

[[nodiscard]] inline double word_cell(std::uint32_t code) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(blank_cell) | (code + 1));
}

/// Of a cell that is no number: its word's code, or `no_word` for a blank.
[[nodiscard]] inline std::uint32_t word_of(double cell) {
  return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(cell)) - 1;
}

struct RowShape {
  std::size_t count = 0;
  /// Cells in each row of a table. For sparse rows, one more than the largest of `indices`.
  std::size_t width = 0;
  bool sparse = false;
  /// Whether every cell is a number, and no index has wrapped round.
  bool plain = true;
};

/// The number as a row start. Throws DataError if it is too large for one.
std::int32_t entry_count(std::size_t entries);

/// Rows between text and features.
struct ParsedRows : RowShape {
  GrowingArray<double> values;
  /// The LIBSVM index less the first one expected, so an unexpected 0 wraps round.
  GrowingArray<std::uint32_t> indices;
  GrowingArray<std::int32_t> starts;
  /// Codes of words. Empty if labels are not read.
  GrowingArray<std::int32_t> labels;
  GrowingArray<double> weights;
  /// The cells of text columns, end to end, and where each ends. Every row has equally many.
  GrowingArray<char> text;
  GrowingArray<std::uint64_t> text_ends;

  /// Keeps a text for the row that is being parsed, and returns its cell. A blank is empty.
  /// `position` counts the texts that this row has had before.
  double add_text(std::string_view cell, std::size_t position) {
    plain = false;
    text.append(cell);
    text_ends.push_back(text.size());
    return cell.empty() ? blank_cell : static_cast<double>(position);
  }
  /// What `add_text` was given.
  [[nodiscard]] std::string_view text_of(std::size_t row, double cell) const {
    if (std::isnan(cell)) return {};
    const std::size_t at = (row * (text_ends.size() / count)) + static_cast<std::size_t>(cell);
    const std::size_t start = at == 0 ? 0 : text_ends[at - 1];
    return {text.data() + start, text_ends[at] - start};
  }

  /// Forgets the texts after the first `kept`.
  void keep_texts(std::size_t kept) {
    text.resize(kept == 0 ? 0 : text_ends[kept - 1]);
    text_ends.resize(kept);
  }

  /// Keeps the memory.
  void clear();
  void append(const ParsedRows& more);
  /// For rows whose entries are about to be appended.
  void append_starts(std::span<const std::int32_t> more);
};

}  // namespace rosenblatt
