// Splits delimited text into records and cells.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rosenblatt {

/// As a separator, a space stands for any run of spaces and tabs.
inline constexpr char any_space = ' ';

enum class Quoting : std::uint8_t {
  /// Double quotes, as far as they are in order.
  unknown,
  /// The first rows show that the writer keeps to RFC 4180.
  standard,
  /// As Weka writes: either quote encloses a cell within one line, and a backslash escapes.
  single
};

/// What divides and encloses cells.
struct Syntax {
  char separator = ',';
  Quoting quoting = Quoting::unknown;
  /// The table's columns, or 0 while they are unknown.
  std::size_t width = 0;
};

/// Reads records by RFC 4180, with any line ends. A quote opens a quoted cell only at the cell's
/// start, spaces aside; elsewhere it is a character like any other.
///
/// A quote is stray if it never closes, if text follows its closing quote on a later line, or if
/// the lines that it joins are each a whole row. Most programs write tab-separated text without
/// quoting, so there the line is read as it stands. Elsewhere the record fails.
class RecordReader {
 public:
  explicit RecordReader(Syntax syntax, bool trims = true) : syntax_(syntax), trims_(trims) {}

  /// Reads the record that `text` starts with, and removes it and its line end. Returns false,
  /// and leaves `text` alone, at a stray quote. Stops one cell past `most_cells`.
  bool read(std::string_view& text, std::size_t most_cells);

  /// Unquoted, and trimmed if the reader `trims`. They last as long as the text, or until the next
  /// `read`.
  [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }
  /// The cells that stood wholly in quotes, rising.
  [[nodiscard]] std::span<const std::size_t> enclosed() const { return enclosed_; }
  /// How many lines the record spans.
  [[nodiscard]] std::size_t lines() const { return lines_; }
  /// Whether a quote was still open where the text ended, so that more text might close it.
  [[nodiscard]] bool ran_out() const { return ran_out_; }

  /// Where there are more cells than columns only because tabs are doubled, drops the empty ones.
  void close_gaps();

 private:
  bool split(std::string_view& text, std::size_t most_cells, bool heeds_quotes);
  [[nodiscard]] std::size_t cell_end(std::string_view text, std::size_t at) const;
  std::size_t take_bare(std::string_view text, std::size_t at);
  std::size_t take_quoted(std::string_view text, std::size_t at);
  std::size_t take_escaped(std::string_view text, std::size_t at);
  [[nodiscard]] bool joins_rows(std::string_view text, std::size_t closing) const;
  void add_cell(std::string_view cell);

  Syntax syntax_;
  bool trims_;
  std::vector<std::string_view> cells_;
  std::vector<std::size_t> enclosed_;
  std::deque<std::string> rewritten_;
  std::size_t lines_ = 0;
  std::size_t joining_cells_ = 0;
  bool ran_out_ = false;
};

/// The length of the whole records that `text` starts with, as RecordReader sees them. A CR at the
/// very end may be half a line end, and so ends no record. The text is padded as for Tokens.
[[nodiscard]] std::size_t whole_records(std::string_view text, Syntax syntax);
/// The same where quotes mean nothing.
[[nodiscard]] std::size_t whole_lines(std::string_view text);
/// Whole records, less the lines at their end that hold only separators, spaces and empty quotes.
[[nodiscard]] std::string_view without_blank_end(std::string_view text, Syntax syntax);

/// Removes one line from `text`, and returns it without its line end.
std::string_view take_line(std::string_view& text);

/// Appends a cell in quotes, as RecordReader reads it back.
void append_quoted(std::string& out, std::string_view cell);

}  // namespace rosenblatt
