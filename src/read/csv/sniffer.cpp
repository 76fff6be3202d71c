// Works out the form of delimited text from its first lines, in the numbered steps of `sniff`.

#include "read/csv/sniffer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "read/csv/dialect_detection.hpp"
#include "read/csv/errors.hpp"
#include "read/csv/parser.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/schema.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

char separator_named(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, char>, 5> named{
      {{"tab", '\t'}, {"\\t", '\t'}, {"space", any_space}, {"comma", ','}, {"semicolon", ';'}}};
  for (const auto& [word, separator] : named) {
    if (name == word) return separator;
  }
  if (name.size() != 1 || !can_separate(name[0])) {
    throw OptionError(in_quotes(name) +
                      " cannot be the separator; give 'tab', 'space' or a character such as ';'");
  }
  return name[0];
}

/// What Excel's `sep=;` line says.
std::optional<char> declared_separator(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  constexpr std::string_view start = "sep=";
  if (!line.starts_with(start) || line.size() == start.size()) return std::nullopt;
  const char separator = line[start.size()];
  if (std::string_view(",;\t| :").find(separator) == std::string_view::npos) return std::nullopt;
  return separator;
}

/// Cells that are no text are refused, or else left for the parser to refuse in their turn.
void check_record(Record& record, bool refuses) {
  if (record.cells.size() > limits::columns) {
    throw DataError(fmt::format("more than {} columns, which is the limit; write data this wide in "
                                "the sparse LIBSVM format",
                                grouped(limits::columns)),
                    {"", record.line});
  }
  for (std::size_t c = 0; c < record.cells.size(); ++c) {
    try {
      check_text(record.cells[c]);
    } catch (const DataError& error) {
      if (refuses) throw DataError(error.cause(), {"", record.line, c + 1});
      record.cells[c].assign(1, '?');
    }
  }
}

char choose_separator(std::string_view text, const SnifferHints& hints) {
  const char guess = detect_separator(text);
  if (guess != any_space || hints.least_width != 1 || !hints.is_header) return guess;
  // The spaces may be inside the one name, or the categories, that a model expects.
  const std::array line{std::string(trim(take_line(text)))};
  return hints.is_header(line).has_value() ? ',' : guess;
}

/// Where every cell is quoted, numbers too, the quotes tell nothing about a cell.
bool quotes_everything(std::span<const Record> rows) {
  bool has_number = false;
  for (const Record& row : rows) {
    const auto empty = static_cast<std::size_t>(std::ranges::count(row.cells, ""));
    if (row.enclosed.size() + empty < row.cells.size()) return false;
    // R quotes its row numbers.
    has_number = has_number || std::any_of(row.cells.begin() + 1, row.cells.end(), looks_numeric);
  }
  return has_number;
}

/// Whether a row of dashes is data: each cell is a code for a blank, or a value that its column has
/// in the model or in the later rows.
bool are_values(const Record& header, const Record& dashes, std::span<const Record> later,
                std::span<const std::string> missing, const SnifferHints& hints) {
  const std::vector<std::string>& cells = dashes.cells;
  // Bars at both ends are Markdown's own.
  if (cells.front().empty() && cells.back().empty()) return false;
  // A lone column of words or texts can hold anything.
  if (cells.size() == 1 && hints.numeric_columns == 0) return true;
  for (std::size_t c = 0; c < cells.size(); ++c) {
    const auto repeats = [&](const Record& row) {
      return c < row.cells.size() && row.cells[c] == cells[c];
    };
    if (!is_blank(cells[c], missing) && std::ranges::none_of(later, repeats) &&
        !(hints.column_holds && hints.column_holds(header.cells[c], cells[c])))
      return false;
  }
  return true;
}

/// Takes out the row of dashes below a header, as Markdown has it, and says whether there is one.
bool remove_underline(std::vector<Record>& records, char separator,
                      std::span<const std::string> missing, const SnifferHints& hints) {
  const auto is_dashes = [separator](std::string_view cell) {
    return cell.find_first_not_of(":-") == cell.npos &&
           cell.find(separator == '|' ? "-" : "---") != cell.npos;
  };
  const auto header =
      std::ranges::find_if(records, [width = usual_width(records)](const Record& record) {
        return record.cells.size() == width && !opens_comment(record.cells[0]);
      });
  if (records.end() - header < 2) return false;
  const Record& below = header[1];
  if (below.cells.size() != header->cells.size()) return false;
  for (std::size_t c = 0; c < below.cells.size(); ++c) {
    if (!is_dashes(below.cells[c]) && !(below.cells[c].empty() && header->cells[c].empty()))
      return false;
  }
  if (are_values(*header, below, {header + 2, records.end()}, missing, hints)) return false;
  header->next_line = below.next_line;
  header->next_offset = below.next_offset;
  records.erase(header + 1);
  return true;
}

bool is_double_spaced(std::span<const Record> rows) {
  const auto touch = [](const Record& a, const Record& b) { return a.next_line == b.line; };
  constexpr std::size_t enough_rows = 4;
  return rows.size() >= enough_rows && std::ranges::adjacent_find(rows, touch) == rows.end();
}

}  // namespace

FileSample sniff(std::string_view head, const ReadOptions& options, const SnifferHints& hints) {
  // 1. Leave out the lines that the options name, and Excel's `sep=` line.
  std::string_view text = below_skipped_lines(head, options);
  std::size_t lines = options.skip_lines.value_or(0);
  std::string_view rest = text;
  const std::optional<char> declared = declared_separator(take_line(rest));
  if (declared) {
    text = rest;
    ++lines;
  }
  const std::size_t offset = head.size() - text.size();
  FileSample sample{.skipped_lines = lines, .data_offset = offset, .lines_before_data = lines};

  // 2. Detect the dialect: the separator and the quotes.
  sample.separator = options.separator ? separator_named(*options.separator)
                     : declared        ? *declared
                                       : choose_separator(text, hints);
  const Syntax syntax = detect_syntax(text, sample.separator);
  sample.quoting = syntax.quoting;

  // 3. Cut the first records into cells.
  std::vector<Record> records = first_records(text, syntax, sample_records);
  for (Record& record : records) {
    record.line += lines;
    record.next_line += lines;
    record.offset += offset;
    record.next_offset += offset;
    const bool may_be_header =
        &record == records.data() && std::ranges::none_of(record.cells, looks_numeric);
    check_record(record, hints.answering == nullptr || may_be_header);
  }
  const std::size_t end_line = records.empty() ? lines + 1 : records.back().next_line;
  const std::size_t end_offset = records.empty() ? offset : records.back().next_offset;

  // 4. Detect the header, and any titles and comments above it.
  ReadOptions shown = options;
  if (options.header != false &&
      remove_underline(records, sample.separator, options.missing, hints))
    shown.header = true;
  detect_header(std::move(records), shown, hints, sample);
  if (sample.names.empty()) {
    if (head.find('"', end_offset) != head.npos) throw DataError(stray_quote(), {"", end_line});
    throw DataError("there are no data rows; check the step that made the file");
  }

  // 5. Detect how numbers and blanks are written. The columns' types are left to type detection.
  sample.style = options.decimal
                     ? NumberStyle{options.decimal == Decimal::comma ? ',' : '.', true}
                     : detect_number_style(sample.rows, sample.separator, hints.dialect);
  sample.quoted_na_is_word = !quotes_everything(sample.rows);
  sample.empty_line_is_row = sample.names.size() == 1 && !is_double_spaced(sample.rows) &&
                             text.find("\r\r\n") == text.npos;
  return sample;
}

void sample_rows(std::string_view head, const SnifferHints& hints, FileSample& sample) {
  for (Record& row : first_records(head, syntax_of(sample), sample_records)) {
    check_record(row, hints.answering == nullptr);
    if (row.cells.size() == sample.names.size()) sample.rows.push_back(std::move(row));
  }
}

std::string_view below_skipped_lines(std::string_view head, const ReadOptions& options) {
  for (std::size_t line = 0; line < options.skip_lines.value_or(0); ++line) {
    if (head.empty()) {
      throw DataError(option_name("skip_lines") + " skips all of the file, or all of its start");
    }
    take_line(head);
  }
  return head;
}

}  // namespace rosenblatt
