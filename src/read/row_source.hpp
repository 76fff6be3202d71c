// RowSource: what every input format gives to the rest of the library.
//
// A source first shows a sample: its column names and first rows, as text. From that the caller
// makes a plan, which says what each column is for. The source then delivers all its rows in
// chunks, as the plan says. Nothing after this point knows the format.
//
// To add a format, write one file that implements RowSource, and add one line to `open_source` in
// formats.cpp. A format that is read whole can fill a Frame and return `frame_source` of it.

#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "read/chunk.hpp"
#include "read/csv/records.hpp"
#include "rosenblatt/observer.hpp"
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

struct FileSample;

/// Given by a reader that answers each row as it arrives. Reading then starts before a pipe has
/// filled the sample, and a fault in a data row goes into its chunk's `bad_rows`.
struct Answering {
  /// As in PredictionOptions.
  bool skip_bad_rows = false;
  /// Throws DataError unless rows of this form can be answered.
  std::function<void(const FileSample&)> check_fit;
  /// Takes a line of a pipe that came before any which fits.
  std::function<void(const DataError&)> take_bad_row;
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
  /// Whether these cells hold a known category or class, and no column's name.
  std::function<bool(std::span<const std::string>)> holds_values;
  std::function<bool(std::string_view)> is_class;
  /// Whether the column of this name has this category or class.
  std::function<bool(std::string_view name, std::string_view cell)> column_holds;
  /// How many cells of a data row are numbers or blanks, at least.
  std::size_t numeric_columns = 0;
  /// Whether a row is one text and nothing else.
  bool lone_text = false;
  /// The numbers of columns that a table without a header can have.
  std::vector<std::size_t> widths{};
  const Answering* answering = nullptr;

  [[nodiscard]] bool takes(std::size_t width) const {
    return std::ranges::find(widths, width) != widths.end();
  }
};

/// The form of a file, as its first rows and the options tell it.
struct FileSample {
  Format format = Format::table;
  char separator = ',';
  Quoting quoting = Quoting::unknown;
  NumberStyle style;
  /// Whether `"NA"` in quotes is a class, and no blank.
  bool quoted_na_is_word = true;
  /// In a file of one column, an empty line between others is a blank cell.
  bool empty_line_is_row = false;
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
  /// Whether there are fewer than a file would show, because a pipe has paused.
  bool partial = false;
  /// The kind of each column, where the format declares it. May be empty.
  std::vector<std::optional<Column::Kind>> declared;
  /// For the report, such as `ARFF`. Empty for delimited text.
  std::string description;
  /// Set if the labels come from this other file. In a table, they are then the last column.
  std::string label_file;

  // Of a LIBSVM file.
  bool has_index_zero = false;
  /// The last index of the first row.
  double last_index = 0;
  bool has_labels = false;
};

/// A column with an empty header cell is named this and its position from 0, as pandas names it.
inline constexpr std::string_view unnamed_prefix = "Unnamed: ";

/// One input on its way to chunks of parsed rows.
class RowSource {
 public:
  virtual ~RowSource() = default;

  /// For messages.
  [[nodiscard]] virtual const std::string& name() const = 0;
  [[nodiscard]] virtual const FileSample& sample() const = 0;
  /// What a model should remember of how this input was written.
  [[nodiscard]] virtual Dialect dialect() const { return {}; }

  /// Delivers the data rows, once. `take` gets the chunks in order, one at a time but on any
  /// thread. If `after_take` is set, a thread calls it after its `take`, while others go on taking.
  virtual void parse(const ParsePlan& plan, const std::function<void(Chunk&)>& take,
                     const std::function<void()>& after_take) = 0;
};

/// Opens a file, or standard input for "-", in whichever format it has. The options must outlive
/// the source.
[[nodiscard]] std::unique_ptr<RowSource> open_source(const std::string& path,
                                                     const ReadOptions& options,
                                                     const SnifferHints& hints, Observer* observer);

/// Runs `step`, and adds the file's name to a DataError from it.
template <class Step>
auto in_file(const std::string& name, Step step) {
  try {
    return step();
  } catch (const DataError& error) {
    throw DataError(error.cause(), {name, error.place().line, error.place().column});
  }
}

}  // namespace rosenblatt
