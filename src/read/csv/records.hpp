#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rosenblatt {

/// As a separator, a space stands for any run of spaces and tabs.
inline constexpr char any_space = ' ';

/// False for what has a meaning inside a cell or a number.
[[nodiscard]] bool can_separate(char c);

/// Splits text into records and cells by RFC 4180, with any line ends. A quote opens a quoted cell
/// only at the cell's start, spaces aside; elsewhere it is a character like any other.
class RecordReader {
 public:
  explicit RecordReader(char separator) : separator_(separator) {}

  /// Reads the record that `text` starts with, and removes it and its line end. Returns false,
  /// and leaves `text` alone, if a quote in it never closes. Stops one cell past `most_cells`.
  bool read(std::string_view& text, std::size_t most_cells);

  /// Trimmed and unquoted. They last as long as the text, or until the next `read`.
  [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }
  /// The cells that stood wholly in quotes, rising.
  [[nodiscard]] std::span<const std::size_t> enclosed() const { return enclosed_; }
  /// How many lines the record spans.
  [[nodiscard]] std::size_t lines() const { return lines_; }

 private:
  [[nodiscard]] bool ends_cell(char c) const;
  std::string_view unquote(std::string_view inside, std::string_view after);

  char separator_;
  std::vector<std::string_view> cells_;
  std::vector<std::size_t> enclosed_;
  std::deque<std::string> rewritten_;
  std::size_t lines_ = 0;
};

/// The length of the whole records that `text` starts with, as RecordReader sees them. A CR at the
/// very end may be half a line end, and so ends no record. The text is padded as for Tokens.
[[nodiscard]] std::size_t whole_records(std::string_view text, char separator);
/// The same where quotes mean nothing.
[[nodiscard]] std::size_t whole_lines(std::string_view text);

/// Removes one line from `text`, and returns it without its line end.
std::string_view take_line(std::string_view& text);

}  // namespace rosenblatt
