// Works out how delimited text is written: its separator, its quotes and its decimal mark.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "read/csv/records.hpp"
#include "read/row_source.hpp"

namespace rosenblatt {

/// The most records in a sample.
inline constexpr std::size_t sample_records = 1000;

/// The first records of `text` that hold anything: `most` of them, and any comments among them.
/// They stop at a stray quote.
[[nodiscard]] std::vector<Record> first_records(std::string_view text, Syntax syntax,
                                                std::size_t most);

/// The most common number of cells, comments aside; of equally common ones, the first.
[[nodiscard]] std::size_t usual_width(std::span<const Record> records);

[[nodiscard]] char detect_separator(std::string_view text);
/// Adds the kind of quotes and the width.
[[nodiscard]] Syntax detect_syntax(std::string_view text, char separator);

/// Throws DataError where the numbers could be read either way.
[[nodiscard]] NumberStyle detect_number_style(std::span<const Record> rows, char separator,
                                              const Dialect& dialect);

struct OtherSeparator {
  char mark;
  /// Whether most of the cells that it gives are numbers.
  bool between_numbers;
};

/// A mark other than `separator` that cuts the line into `width` cells.
[[nodiscard]] std::optional<OtherSeparator> other_separator(std::string_view line, char separator,
                                                            std::size_t width);

/// Whether a column's numbers are at least as many as its words, or more varied.
[[nodiscard]] bool holds_numbers(const FileSample& sample, std::size_t column,
                                 std::span<const std::string> missing);

/// Whether a cell is a number under either decimal mark.
[[nodiscard]] bool looks_numeric(std::string_view cell);

/// Whether a line is one that a database's client prints round a table, such as `---+---` or
/// `(3 rows)`.
[[nodiscard]] bool is_table_border(std::string_view line);

/// Whether a record that starts with this cell is a comment, unless it has the form of a data row.
[[nodiscard]] inline bool opens_comment(std::string_view cell) {
  return cell == "#" || cell.starts_with("# ") || cell.starts_with("```") ||
         ((cell.ends_with('-') || cell.ends_with('+') || cell.ends_with(')')) &&
          is_table_border(cell));
}

/// Whether such a cell could be an id instead, as `# 8` could and `# checked by Ann` could not.
[[nodiscard]] inline bool may_be_id(std::string_view cell) {
  return cell.find(' ', 2) == cell.npos || !cell.starts_with('#');
}

/// The same as `opens_comment` above the table, where a comment needs no space after its mark.
[[nodiscard]] inline bool may_open_comment(std::string_view cell) {
  return cell.starts_with('#') || cell.starts_with('%') || cell.starts_with("```");
}

}  // namespace rosenblatt
