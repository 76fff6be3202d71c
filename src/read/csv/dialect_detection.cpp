// Works out how delimited text is written: its separator, its quotes and its decimal mark.

#include "read/csv/dialect_detection.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "read/csv/errors.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/schema.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using namespace std::string_view_literals;

/// Rarer marks come first, and win a tie: they are less likely to be in a cell by chance.
constexpr std::string_view separators = "\t;|, ";
constexpr std::size_t telling_rows = 25;

/// How many marks in a cell suggest that it is really several cells.
std::size_t leftover_separators(std::string_view cell) {
  const auto marks = static_cast<std::size_t>(std::ranges::count_if(
      cell, [](char c) { return c != ' ' && separators.find(c) != ""sv.npos; }));
  const std::size_t space = cell.find(' ');
  const std::string_view last = cell.substr(cell.rfind(' ') + 1);
  const bool spaced_numbers =
      space != cell.npos && looks_numeric(cell.substr(0, space)) && looks_numeric(last);
  // Such as `25 Aug 2024`.
  const bool is_date = spaced_numbers && is_letter(cell[space + 1]) && last.size() == 4 &&
                       std::ranges::all_of(last, is_digit);
  if (spaced_numbers && !is_date)
    return marks + static_cast<std::size_t>(std::ranges::count(cell, ' '));
  if (marks == 1 && cell.back() != ',' && looks_numeric(cell)) return 0;
  // A quote that is left over was not at the start of a cell.
  return marks + static_cast<std::size_t>(cell.ends_with('"'));
}

/// Less the lines at the top that may be comments, unless all are such.
std::span<const Record> below_comments(std::span<const Record> records) {
  const auto first = std::ranges::find_if_not(
      records, [](const Record& record) { return may_open_comment(record.cells[0]); });
  return first == records.end() ? records : std::span(first, records.end());
}

std::size_t enclosed_cells(std::span<const Record> records) {
  std::size_t cells = 0;
  for (const Record& record : records) cells += record.enclosed.size();
  return cells;
}

/// Whether single quotes enclose more cells than double ones do, and leave no more rows ragged.
bool shows_single_quotes(std::span<const Record> usual, std::span<const Record> single,
                         char separator) {
  const auto spans_lines = [](const Record& row) { return row.next_line > row.line + 1; };
  const auto is_regular = [width = usual_width(single)](const Record& row) {
    return row.cells.size() == width;
  };
  // Texts between tabs now and then stand in apostrophes, so there every row must have them.
  return enclosed_cells(single) > 2 * enclosed_cells(usual) &&
         std::ranges::none_of(usual, spans_lines) &&
         (separator != '\t' || enclosed_cells(single) + 1 >= single.size()) &&
         std::ranges::count_if(single, is_regular) >= std::ranges::count_if(usual, is_regular);
}

/// Whether a cell that needs quotes, for what it holds, stands in them or else lacks them.
bool needs_quotes(std::span<const Record> records, bool and_has_them) {
  return std::ranges::any_of(records, [and_has_them](const Record& record) {
    for (std::size_t c = 0; c < record.cells.size(); ++c) {
      if (record.cells[c].find_first_of("\"\t\n") == std::string::npos) continue;
      if (std::ranges::binary_search(record.enclosed, c) == and_has_them) return true;
    }
    return false;
  });
}

struct Fit {
  char separator = ',';
  /// The share of the records that have the usual width.
  double regular = 0;
  /// For each record.
  double leftovers = 0;
  /// Whether the first record is words alone, and as many as the usual width.
  bool has_names = false;
};

Fit try_separator(std::string_view text, char separator) {
  constexpr std::size_t telling_cells = 200;
  std::vector<Record> records = first_records(text, detect_syntax(text, separator), telling_rows);
  records.erase(records.begin(), records.end() - std::ssize(below_comments(records)));
  std::erase_if(records, [](const Record& record) { return opens_comment(record.cells[0]); });
  const std::size_t width = usual_width(records);
  Fit fit{separator};
  if (width < 2) return fit;
  const std::vector<std::string>& first = records[0].cells;
  fit.has_names = first.size() == width && std::ranges::none_of(first, [](const std::string& cell) {
                    return cell.empty() || looks_numeric(cell.substr(0, cell.find(' ')));
                  });
  for (const Record& record : records) {
    const double share = 1 / static_cast<double>(records.size());
    // A mark that only starts or ends the lines is a poor separator.
    const bool divides = width - static_cast<std::size_t>(std::ranges::count(record.cells, "")) > 1;
    if (record.cells.size() == width) fit.regular += divides ? share : share / 2;
    const std::size_t seen = std::min(record.cells.size(), telling_cells);
    std::size_t leftovers = 0;
    for (std::size_t i = 0; i < seen; ++i) {
      if (!std::ranges::binary_search(record.enclosed, i))
        leftovers += leftover_separators(record.cells[i]);
    }
    fit.leftovers +=
        share * static_cast<double>(leftovers * record.cells.size()) / static_cast<double>(seen);
  }
  return fit;
}

/// What the cells of one column say about the decimal mark.
struct MarkEvidence {
  std::size_t points = 0;
  std::size_t commas = 0;
  /// Numbers such as 1,234,567 or 1,234.5.
  std::size_t grouped_by_commas = 0;
  /// Numbers such as 1,234.
  std::size_t unclear_commas = 0;
  bool has_whole_numbers = false;
  /// The first row with a number such as 1.234 or 1,234.
  const Record* unclear = nullptr;

  void add(const Record& row, std::string_view cell) {
    const bool has_comma = cell.find(',') != cell.npos;
    if (!has_comma && points > 0 && commas == 0) {
      // The usual case needs no parsing.
      points += static_cast<std::size_t>(cell.find('.') != cell.npos);
      return;
    }
    if (!has_comma && cell.find('.') == cell.npos) {
      has_whole_numbers = has_whole_numbers || read_number(cell).finite();
      return;
    }
    const Number with_point = read_number(cell, {'.'});
    const Number with_comma = read_number(cell, {','});
    if (with_point.kind == Number::Kind::ambiguous || with_comma.kind == Number::Kind::ambiguous) {
      if (unclear == nullptr) unclear = &row;
      unclear_commas += static_cast<std::size_t>(has_comma);
    } else if (with_point.finite() != with_comma.finite()) {
      ++(with_point.finite() ? points : commas);
      grouped_by_commas += static_cast<std::size_t>(has_comma && with_point.finite());
    }
  }
};

}  // namespace

bool looks_numeric(std::string_view cell) {
  // The usual number needs no parsing.
  const std::string_view size = cell.substr(cell.starts_with('-') ? 1 : 0);
  const auto digits = static_cast<std::size_t>(std::ranges::count_if(size, is_digit));
  if (digits > 0 &&
      (digits == size.size() || (digits + 1 == size.size() && std::ranges::count(size, '.') == 1)))
    return true;
  return read_number(cell, {'.'}).kind != Number::Kind::word ||
         read_number(cell, {','}).kind != Number::Kind::word;
}

bool is_table_border(std::string_view line) {
  if (line.find_first_not_of("-+") == line.npos) return line.find("--+") != line.npos;
  const bool is_bracketed = line.starts_with('(');
  const std::size_t digits = line.find_first_not_of("0123456789", is_bracketed ? 1 : 0);
  const std::string_view rest = line.substr(std::min(digits, line.size()));
  return is_bracketed ? rest == " rows)" || rest == " row)"
                      : rest.starts_with(" rows in set (") || rest.starts_with(" row in set (");
}

bool holds_numbers(const FileSample& sample, std::size_t column,
                   std::span<const std::string> missing) {
  std::vector<std::string_view> numbers;
  std::vector<std::string_view> words;
  for (const Record& row : sample.rows) {
    const std::string& cell = row.cells[column];
    const bool is_number = looks_numeric(cell);
    if (is_number ? missing.empty() || !is_blank(cell, missing) : !is_blank_number(cell, missing)) {
      (is_number ? numbers : words).push_back(cell);
    }
  }
  const auto distinct = [](const auto& cells) {
    return std::set(cells.begin(), cells.end()).size();
  };
  return !numbers.empty() &&
         (numbers.size() >= words.size() || distinct(numbers) > distinct(words));
}

std::vector<Record> first_records(std::string_view text, Syntax syntax, std::size_t most) {
  constexpr std::size_t enough_cells = 3'000;
  constexpr std::size_t most_comments = 10'000;
  std::vector<Record> records;
  RecordReader reader(syntax);
  std::string_view rest = text;
  std::size_t cells = 0;
  std::size_t comments = 0;
  for (std::size_t line = 1; !rest.empty() && records.size() < most + comments;
       line += reader.lines()) {
    const std::size_t offset = text.size() - rest.size();
    if (!reader.read(rest, limits::columns)) break;
    reader.close_gaps();
    const auto found = reader.cells();
    if (std::ranges::all_of(found, &std::string_view::empty)) continue;
    records.push_back({{found.begin(), found.end()},
                       line,
                       offset,
                       line + reader.lines(),
                       text.size() - rest.size(),
                       {reader.enclosed().begin(), reader.enclosed().end()}});
    if (found.size() > limits::columns) break;
    if (may_open_comment(found[0]) && comments < most_comments && comments + 1 == records.size()) {
      ++comments;
      continue;
    }
    cells += found.size();
    if (cells > enough_cells && records.size() >= telling_rows + comments) break;
  }
  return records;
}

std::size_t usual_width(std::span<const Record> records) {
  records = below_comments(records);
  std::map<std::size_t, std::size_t> counts;
  for (const Record& record : records) {
    counts[record.cells.size()] += static_cast<std::size_t>(!opens_comment(record.cells[0]));
  }
  const auto most = std::ranges::max_element(
      records, {}, [&counts](const Record& record) { return counts[record.cells.size()]; });
  // A title and a header are all that a pipe may have given.
  if (records.size() == 2 && records[0].cells.size() == 1 && records[1].cells.size() > 2)
    return records[1].cells.size();
  return most == records.end() ? 0 : most->cells.size();
}

Syntax detect_syntax(std::string_view text, char separator) {
  Syntax syntax{separator};
  const bool has_apostrophe = text.find('\'') != text.npos;
  std::vector<Record> records =
      first_records(text, syntax, has_apostrophe ? sample_records : telling_rows);
  syntax.width = usual_width(records);
  if (has_apostrophe) {
    const std::vector<Record> single =
        first_records(text, {separator, Quoting::single}, sample_records);
    if (shows_single_quotes(records, single, separator)) {
      return {separator, Quoting::single, usual_width(single)};
    }
  }
  const Syntax standard{separator, Quoting::standard, syntax.width};
  if (separator == '\t' && text.find('"') != text.npos &&
      needs_quotes(first_records(text, syntax, sample_records), true) &&
      !needs_quotes(first_records(text, standard, sample_records), false)) {
    return standard;
  }
  return syntax;
}

std::optional<OtherSeparator> other_separator(std::string_view line, char separator,
                                              std::size_t width) {
  for (const char mark : separators) {
    RecordReader reader({mark});
    std::string_view rest = line;
    if (mark == separator || width < 2 || !reader.read(rest, width)) continue;
    if (reader.cells().size() != width) continue;
    const auto numbers = std::ranges::count_if(reader.cells(), looks_numeric);
    return OtherSeparator{mark, 2 * static_cast<std::size_t>(numbers) > width};
  }
  return std::nullopt;
}

char detect_separator(std::string_view text) {
  std::vector<Fit> fits;
  for (const char separator : separators) {
    if (text.find(separator) != text.npos) fits.push_back(try_separator(text, separator));
  }
  double most_regular = 0;
  for (const Fit& fit : fits) most_regular = std::max(most_regular, fit.regular);
  const Fit* best = nullptr;
  for (const Fit& fit : fits) {
    if (fit.regular == 0 || fit.regular < 0.6 * most_regular) continue;
    // Spaces inside cells, as in a phone number, would leave a header that fits as a mere title.
    if (best != nullptr && fit.separator == any_space && best->has_names && !fit.has_names &&
        best->regular > fit.regular)
      continue;
    if (best == nullptr || fit.leftovers < best->leftovers) best = &fit;
  }
  return best == nullptr ? ',' : best->separator;
}

NumberStyle detect_number_style(std::span<const Record> rows, char separator,
                                const Dialect& dialect) {
  std::vector<MarkEvidence> columns(rows.empty() ? 0 : rows[0].cells.size());
  std::size_t points = 0;
  std::size_t commas = 0;
  for (const Record& row : rows) {
    for (std::size_t c = 0; c < columns.size(); ++c) columns[c].add(row, row.cells[c]);
  }
  for (const MarkEvidence& column : columns) {
    points += column.points;
    commas += column.commas;
  }
  const char remembered = dialect.decimal_comma ? ',' : '.';
  if (points + commas > 0) {
    const char shown = commas > points ? ',' : '.';
    const auto shows_thousands = [separator](const MarkEvidence& column) {
      return column.unclear_commas > 0 &&
             (column.grouped_by_commas > 0 || (column.unclear_commas >= 3 && separator != ';'));
    };
    return {shown, (dialect.thousands && shown == remembered) ||
                       (commas == 0 && std::ranges::any_of(columns, shows_thousands))};
  }
  // A number that the remembered mark would make a thousand times larger is then refused.
  const bool unclear = std::ranges::any_of(columns, &MarkEvidence::unclear);
  if ((dialect.decimal_comma || dialect.thousands) && (unclear || separator != ','))
    return {remembered};
  // Semicolons come from places that write 1,5 and 1.000, so neither mark can be presumed.
  if (separator != ';') return {'.'};
  char mark = '.';
  for (std::size_t c = 0; c < columns.size(); ++c) {
    const Record* row = columns[c].unclear;
    if (row == nullptr) continue;
    if (columns[c].has_whole_numbers) {
      throw DataError(ambiguous_number(row->cells[c]), {"", row->line, c + 1});
    }
    if (row->cells[c].find(',') != std::string::npos) mark = ',';
  }
  return {mark};
}

}  // namespace rosenblatt
