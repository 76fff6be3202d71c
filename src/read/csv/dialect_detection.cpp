#include "read/csv/dialect_detection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "read/csv/records.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/schema.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using namespace std::string_view_literals;

/// Rarer marks come first, and win a tie: they are less likely to be in a cell by chance.
constexpr std::string_view separators = "\t;|, ";
constexpr std::size_t telling_rows = 100;

/// How many marks in a cell suggest that it is really several cells.
std::size_t leftover_separators(std::string_view cell) {
  const auto marks = static_cast<std::size_t>(std::ranges::count_if(
      cell, [](char c) { return c != ' ' && separators.find(c) != ""sv.npos; }));
  const std::size_t space = cell.find(' ');
  const bool spaced_numbers = space != cell.npos && looks_numeric(cell.substr(0, space)) &&
                              looks_numeric(cell.substr(cell.rfind(' ') + 1));
  if (spaced_numbers) return marks + static_cast<std::size_t>(std::ranges::count(cell, ' '));
  if (marks == 1 && cell.back() != ',' && looks_numeric(cell)) return 0;
  // A quote that is left over was not at the start of a cell.
  return marks + static_cast<std::size_t>(cell.ends_with('"'));
}

struct Fit {
  char separator = ',';
  /// The share of the records that have the usual width.
  double regular = 0;
  /// For each record.
  double leftovers = 0;
};

Fit try_separator(std::string_view text, char separator) {
  constexpr std::size_t telling_cells = 200;
  std::vector<Record> records = first_records(text, separator, telling_rows / 4);
  std::erase_if(records, [](const Record& record) { return opens_comment(record.cells[0]); });
  const std::size_t width = usual_width(records);
  Fit fit{separator};
  if (width < 2) return fit;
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
    } else if (with_point.finite() != with_comma.finite()) {
      ++(with_point.finite() ? points : commas);
    }
  }
};

/// Names such as 0, 1, 2 or 2019, 2020, 2021.
bool counts_up(std::span<const double> numbers) {
  const auto breaks_step = [step = numbers[1] - numbers[0]](double a, double b) {
    return step <= 0 || b - a != step;
  };
  return std::ranges::adjacent_find(numbers, breaks_step) == numbers.end();
}

/// How the first row compares with those below it.
struct HeaderEvidence {
  std::size_t repeats_allowed = 0;
  std::size_t words_above_numbers = 0;
  std::vector<double> numbers_above_numbers;
  std::size_t new_words = 0;
  std::size_t recurring_words = 0;

  void add(std::string_view cell, std::size_t column, std::span<const Record> rows,
           std::span<const std::string> missing) {
    if (is_blank_number(cell, missing)) return;
    std::size_t numbers = 0;
    std::size_t words = 0;
    std::size_t repeats = 0;
    for (const Record& row : rows) {
      if (column >= row.cells.size()) continue;
      const std::string& below = row.cells[column];
      repeats += static_cast<std::size_t>(below == cell);
      if (numbers + words < telling_rows / 4 && !is_blank_number(below, missing)) {
        ++(looks_numeric(below) ? numbers : words);
      }
    }
    if (looks_numeric(cell)) {
      numbers_above_numbers.push_back(read_number(cell).value);
    } else if (numbers > 0 && numbers >= words) {
      ++words_above_numbers;
    } else {
      ++(repeats > repeats_allowed ? recurring_words : new_words);
    }
  }
};

}  // namespace

bool looks_numeric(std::string_view cell) {
  return read_number(cell, {'.'}).kind != Number::Kind::word ||
         read_number(cell, {','}).kind != Number::Kind::word;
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

std::string ambiguous_number(std::string_view cell) {
  return fmt::format(
      "{} is ambiguous: its mark may be a decimal mark or may group thousands; say which mark is "
      "the decimal one with --decimal point or --decimal comma",
      in_quotes(cell));
}

std::vector<Record> first_records(std::string_view text, char separator, std::size_t most) {
  constexpr std::size_t enough_cells = 3'000;
  constexpr std::size_t enough_records = 25;
  std::vector<Record> records;
  RecordReader reader(separator);
  std::string_view rest = text;
  std::size_t cells = 0;
  for (std::size_t line = 1; !rest.empty() && records.size() < most; line += reader.lines()) {
    const std::size_t offset = text.size() - rest.size();
    if (!reader.read(rest, limits::columns)) break;
    const auto found = reader.cells();
    if (std::ranges::all_of(found, &std::string_view::empty)) continue;
    records.push_back({{found.begin(), found.end()},
                       line,
                       offset,
                       line + reader.lines(),
                       text.size() - rest.size(),
                       {reader.enclosed().begin(), reader.enclosed().end()}});
    cells += found.size();
    if (found.size() > limits::columns) break;
    if (cells > enough_cells && records.size() >= enough_records) break;
  }
  return records;
}

std::size_t usual_width(std::span<const Record> records) {
  std::map<std::size_t, std::size_t> counts;
  for (const Record& record : records) {
    counts[record.cells.size()] += static_cast<std::size_t>(!opens_comment(record.cells[0]));
  }
  const auto most = std::ranges::max_element(
      records, {}, [&counts](const Record& record) { return counts[record.cells.size()]; });
  return most == records.end() ? 0 : most->cells.size();
}

char guess_separator(std::string_view text) {
  std::vector<Fit> fits;
  for (const char separator : separators) {
    if (text.find(separator) != text.npos) fits.push_back(try_separator(text, separator));
  }
  double most_regular = 0;
  for (const Fit& fit : fits) most_regular = std::max(most_regular, fit.regular);
  const Fit* best = nullptr;
  for (const Fit& fit : fits) {
    if (fit.regular == 0 || fit.regular < 0.6 * most_regular) continue;
    if (best == nullptr || fit.leftovers < best->leftovers) best = &fit;
  }
  return best == nullptr ? ',' : best->separator;
}

NumberStyle guess_number_style(std::span<const Record> rows, char separator,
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
  const char habit = dialect.decimal_comma ? ',' : '.';
  if (points + commas > 0) {
    const char shown = commas > points ? ',' : '.';
    return {shown, dialect.thousands && shown == habit};
  }
  // A number that the habit's mark would make a thousand times larger is then refused.
  const bool unclear = std::ranges::any_of(columns, &MarkEvidence::unclear);
  if ((dialect.decimal_comma || dialect.thousands) && (unclear || separator != ',')) return {habit};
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

bool is_default_header(std::span<const std::string> first, std::span<const Record> rows) {
  if (!first.empty() && first[0].empty()) first = first.subspan(1);
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (first[i] != std::to_string(i)) return false;
  }
  const auto has_fraction = [](const Record& row) {
    return std::ranges::any_of(
        row.cells, [](const std::string& cell) { return cell.find_first_of(".,") != cell.npos; });
  };
  const auto shares_label = [&](const Record& row) { return row.cells.back() == first.back(); };
  return first.size() >= 3 && std::ranges::none_of(rows, shares_label) &&
         (first.size() >= 5 || std::ranges::any_of(rows, has_fraction));
}

bool guess_header(std::span<const std::string> first, std::span<const Record> rows,
                  std::span<const std::string> missing) {
  if (is_default_header(first, rows)) return true;
  // Where files were joined, the header comes again now and then.
  const auto copies = static_cast<std::size_t>(std::ranges::count_if(
      rows, [first](const Record& row) { return std::ranges::equal(row.cells, first); }));
  HeaderEvidence seen{.repeats_allowed = 10 * copies <= rows.size() ? copies : 0};
  for (std::size_t c = 0; c < first.size(); ++c) seen.add(first[c], c, rows, missing);
  const std::vector<double>& numbers = seen.numbers_above_numbers;
  if (numbers.empty()) {
    return seen.words_above_numbers > 0 || seen.new_words > seen.recurring_words;
  }
  if (seen.words_above_numbers > numbers.size()) return true;
  if (seen.recurring_words > 0) return false;
  constexpr std::array label_names{"label"sv, "class"sv, "target"sv, "y"sv};
  const bool names_label =
      !rows.empty() && seen.words_above_numbers + seen.new_words > 0 &&
      std::ranges::find(label_names, folded(first.back())) != label_names.end() &&
      first.back().size() + seen.words_above_numbers > 1;
  if (names_label || numbers.size() < 2 || !counts_up(numbers)) return names_label;
  const bool years = numbers.front() >= 1900 && numbers.back() <= 2100;
  // In a short file, any label may well come only once.
  const bool lone_label = !looks_numeric(first.back()) && (years || rows.size() >= 20);
  return (years || numbers.size() >= 3) && (seen.words_above_numbers > 0 || lone_label);
}

}  // namespace rosenblatt
