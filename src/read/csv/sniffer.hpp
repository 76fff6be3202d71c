#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rosenblatt/read_options.hpp"
#include "rosenblatt/schema.hpp"
#include "text/parse_number.hpp"

namespace rosenblatt {

struct Record {
  std::vector<std::string> cells;
  /// Counted from 1.
  std::size_t line = 0;
  std::size_t offset = 0;
  /// Where whatever follows it starts.
  std::size_t next_line = 0;
  std::size_t next_offset = 0;
  /// The cells that stood wholly in quotes, rising.
  std::vector<std::size_t> enclosed{};
};

/// What a model, or the first of several files, can tell about a file.
struct SnifferHints {
  /// Whether these cells are a header, where that can be told.
  std::function<std::optional<bool>(std::span<const std::string>)> is_header;
  /// Empty columns on the right are kept until there are this many.
  std::size_t least_width = 0;
  /// The format to assume where no line holds more than one word.
  Format format = Format::table;
  Dialect dialect;
  /// Whether the columns are known by their places alone.
  bool by_position = false;
};

/// The form of a file, as its first rows and the options tell it.
struct FileSample {
  Format format = Format::table;
  char separator = ',';
  NumberStyle style;
  /// Lines above the table.
  std::size_t skipped_lines = 0;
  /// Where the data rows begin, in bytes, and the lines before that.
  std::size_t data_offset = 0;
  std::size_t lines_before_data = 0;

  bool header = false;
  /// One for each column, all distinct. `x1`, `x2`, ... if there is no header.
  std::vector<std::string> names;
  /// The first data rows, less any that are ragged. Each has a cell for each column.
  std::vector<Record> rows;

  // Of a LIBSVM file.
  bool has_index_zero = false;
  bool has_labels = false;
};

/// A column with an empty header cell is named this and its position from 0, as pandas names it.
inline constexpr std::string_view unnamed_prefix = "Unnamed: ";

/// `head` is the first whole lines of a file. Throws DataError without the file's name.
[[nodiscard]] FileSample sniff(std::string_view head, const ReadOptions& options,
                               const SnifferHints& hints);

/// Whether a record that starts with this cell is a comment, unless it has the form of a data row.
[[nodiscard]] inline bool opens_comment(std::string_view cell) {
  return cell == "#" || cell.starts_with("# ") || cell.starts_with("```");
}

}  // namespace rosenblatt
