// Finds where a table starts among a file's first records, and whether it has a header.
//
// A row that is taken for a title or a header gets no prediction, and shifts all later ones. So a
// record that could be a data row is dropped only on evidence, and is refused if that is unclear.

#include "read/csv/sniffer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "read/csv/dialect_detection.hpp"
#include "read/csv/errors.hpp"
#include "text/dictionary.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using namespace std::string_view_literals;
using Cells = std::span<const std::string>;
using Records = std::span<const Record>;

/// From this many rows on, a value that never recurs among values that do is telling.
constexpr std::size_t many_rows = 20;
/// From this many columns on, a row does not count 0, 1, 2, ... by chance.
constexpr std::size_t telling_width = 5;

enum class Verdict : std::uint8_t { data, header, unclear };

Verdict header_if(bool holds) { return holds ? Verdict::header : Verdict::data; }

/// Up to the last cell that holds anything.
std::size_t filled_width(const Record& record) {
  const auto last = std::find_if_not(record.cells.rbegin(), record.cells.rend(),
                                     [](const std::string& cell) { return cell.empty(); });
  return static_cast<std::size_t>(record.cells.rend() - last);
}

bool is_whole_number(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  return !cell.empty() && std::ranges::all_of(cell, is_digit);
}

/// Four words, or six characters of a script that has no spaces.
bool is_sentence(std::string_view cell) {
  return std::ranges::count(cell, ' ') >= 3 ||
         std::ranges::count_if(cell, [](unsigned char c) { return c >= 0xE0; }) >= 6;
}

bool has_digit(std::string_view cell) { return std::ranges::any_of(cell, is_digit); }

/// Names such as 0, 1, 2 or 2019, 2020, 2021.
bool counts_up(std::span<const double> numbers) {
  const auto breaks_step = [step = numbers[1] - numbers[0]](double a, double b) {
    return step <= 0 || b - a != step;
  };
  return std::ranges::adjacent_find(numbers, breaks_step) == numbers.end();
}

/// pandas writes 0, 1, 2, ... above columns that have no names, and people write 1, 2, 3, ...
bool numbers_the_columns(Cells first, Records rows) {
  if (!first.empty() && first[0].empty()) first = first.subspan(1);
  if (first.size() < 3) return false;
  const std::size_t start = first[0] == "1" ? 1 : 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (first[i] != std::to_string(start + i)) return false;
  }
  const bool has_fractions = std::ranges::any_of(rows, [](const Record& row) {
    return std::ranges::any_of(
        row.cells, [](const std::string& cell) { return cell.find_first_of(".,") != cell.npos; });
  });
  const auto shares_label = [&](const Record& row) { return row.cells.back() == first.back(); };
  const bool is_wide = first.size() >= telling_width;
  return std::ranges::none_of(rows, shares_label) &&
         (start == 0 ? is_wide || has_fractions : is_wide && has_fractions);
}

/// How the first row compares with those below it.
struct HeaderEvidence {
  std::size_t repeats_allowed = 0;
  std::vector<double> numbers;
  std::size_t words_above_numbers = 0;
  /// Words that come again in their column, and sentences above sentences.
  std::size_t recurring_words = 0;
  std::size_t new_words = 0;
  bool has_blank_word = false;
  /// Those of the new words whose column has only a few values.
  std::size_t words_above_categories = 0;

  void add(std::string_view cell, std::size_t column, Records rows, Cells missing) {
    if (is_blank_number(cell, missing)) {
      has_blank_word = has_blank_word || !cell.empty();
      return;
    }
    if (looks_numeric(cell)) {
      numbers.push_back(read_number(cell).value);
      return;
    }
    constexpr std::size_t enough = 25;
    std::vector<std::string_view> below;
    std::size_t repeats = 0;
    for (const Record& row : rows) {
      if (column >= row.cells.size()) continue;
      const std::string& value = row.cells[column];
      repeats += static_cast<std::size_t>(value == cell);
      if (below.size() < enough && !is_blank_number(value, missing)) below.push_back(value);
    }
    const auto most_are = [&below](auto kind) {
      return !below.empty() && 2 * std::ranges::count_if(below, kind) >= std::ssize(below);
    };
    if (most_are(looks_numeric)) {
      ++words_above_numbers;
    } else if (repeats > repeats_allowed || (is_sentence(cell) && most_are(is_sentence))) {
      ++recurring_words;
    } else {
      add_new_word(cell, column, rows, most_are(has_digit));
    }
  }

  void add_new_word(std::string_view cell, std::size_t column, Records rows, bool above_codes) {
    std::unordered_set<std::string_view> values;
    for (const Record& row : rows) {
      if (column < row.cells.size()) values.insert(row.cells[column]);
    }
    // One more code among codes that never recur shows nothing.
    if (above_codes && has_digit(cell) && values.size() == rows.size()) return;
    ++new_words;
    words_above_categories += static_cast<std::size_t>(2 * values.size() <= rows.size());
  }
};

/// Whether `first` names the columns of `rows`, by the file alone.
Verdict judge_first_row(Cells first, Records rows, Cells missing) {
  if (numbers_the_columns(first, rows)) return Verdict::header;
  // Where files were joined, the header comes again now and then.
  const auto copies = static_cast<std::size_t>(std::ranges::count_if(
      rows, [first](const Record& row) { return std::ranges::equal(row.cells, first); }));
  HeaderEvidence seen{.repeats_allowed = 10 * copies <= rows.size() ? copies : 0};
  for (std::size_t c = 0; c < first.size(); ++c) seen.add(first[c], c, rows, missing);
  const std::vector<double>& numbers = seen.numbers;
  const bool names_label = !rows.empty() && seen.words_above_numbers + seen.new_words > 0 &&
                           names_the_label(first.back()) &&
                           first.back().size() + seen.words_above_numbers > 1;
  if (numbers.empty()) {
    return header_if(seen.words_above_numbers > 0 ||
                     (seen.new_words > seen.recurring_words && !seen.has_blank_word) ||
                     names_label);
  }
  if (seen.words_above_numbers > numbers.size()) return Verdict::header;
  if (seen.recurring_words > 0) return Verdict::data;
  if (names_label || numbers.size() < 2 || !counts_up(numbers)) return header_if(names_label);
  if (numbers.front() >= 1900 && numbers.back() <= 2100) {
    return header_if(seen.words_above_numbers + seen.words_above_categories > 0 ||
                     !looks_numeric(first.back()));
  }
  if (numbers.size() < 3) return Verdict::data;
  if (seen.words_above_numbers > 0) return Verdict::header;
  if (rows.size() >= many_rows) {
    return header_if(seen.words_above_categories > 0 || !looks_numeric(first.back()));
  }
  // In a short file, any label may well come only once.
  constexpr std::size_t few_rows = 6;
  return seen.words_above_categories > 0 && rows.size() >= few_rows ? Verdict::unclear
                                                                    : Verdict::data;
}

/// For a row that looks like a header, where columns are known by position and so no name can
/// confirm it. It is one only if it cannot be data.
Verdict judge_by_position(Cells first, Records rows, Cells missing, std::size_t numeric_columns) {
  const bool has_index = first[0].empty();
  if ((first.size() >= telling_width || has_index) && numbers_the_columns(first, rows)) {
    return Verdict::header;
  }
  if (first.back().size() > 1 && names_the_label(first.back())) return Verdict::header;
  const auto is_gap = [missing](const std::string& cell) { return is_blank_number(cell, missing); };
  if (std::ranges::any_of(first.subspan(has_index ? 1 : 0), is_gap)) return Verdict::data;
  const bool has_word_for_number =
      numeric_columns > (has_index ? 1U : 0U) && std::ranges::none_of(first, looks_numeric);
  return has_word_for_number ? Verdict::header : Verdict::unclear;
}

bool is_one_cell_short(const Record& header, Records rows) {
  const auto is_longer = [&](const Record& row) {
    return row.cells.size() == header.cells.size() + 1;
  };
  // One row is as likely ragged, unless it starts as R numbers its first.
  const bool is_telling =
      rows.size() >= 2 || (!rows.empty() && rows[0].cells[0] == "1" && !rows[0].enclosed.empty() &&
                           rows[0].enclosed[0] == 0);
  return is_telling && std::ranges::all_of(rows, is_longer) &&
         std::ranges::any_of(rows, [](const Record& row) { return !row.cells.back().empty(); });
}

bool has_distinct_first_cells(Records rows) {
  std::unordered_set<std::string_view> seen;
  return std::ranges::all_of(rows,
                             [&](const Record& row) { return seen.insert(row.cells[0]).second; });
}

/// R writes no header cell above its row names: words, numbers in quotes, or 1, 2, 3, ...
bool has_row_names(const Record& header, Records rows) {
  std::size_t number = 0;
  const auto is_named = [&number](const Record& row) {
    const std::string& name = row.cells[0];
    const bool is_quoted = !row.enclosed.empty() && row.enclosed[0] == 0;
    return name == std::to_string(++number) || !looks_numeric(name) ||
           (is_quoted && is_whole_number(name));
  };
  return is_one_cell_short(header, rows) && has_distinct_first_cells(rows) &&
         std::ranges::all_of(rows, is_named);
}

/// Some headers name the features alone. The first column then holds no row names.
bool has_unnamed_label(const Record& header, Records rows, char separator) {
  const std::size_t named = header.cells.size();
  if (named < 2 || !is_one_cell_short(header, rows)) return false;
  const auto is_whole = [rows](std::size_t c) {
    return std::ranges::all_of(rows, [c](const Record& r) { return is_whole_number(r.cells[c]); });
  };
  const auto starts_with_number = [](const Record& row) { return looks_numeric(row.cells[0]); };
  if (has_distinct_first_cells(rows) &&
      (is_whole(0) || !std::ranges::all_of(rows, starts_with_number))) {
    return false;
  }
  for (std::size_t c = 0; c < named; ++c) {
    const std::string& name = header.cells[c];
    const auto holds_name = [&](const Record& row) { return row.cells[c] == name; };
    // Two whole numbers side by side may be one with a decimal comma.
    if (name.empty() || looks_numeric(name) || std::ranges::any_of(rows, holds_name) ||
        (separator == ',' && is_whole(c) && is_whole(c + 1))) {
      return false;
    }
  }
  return true;
}

class TableStart {
 public:
  TableStart(std::vector<Record> records, char separator, const ReadOptions& options,
             const SnifferHints& hints)
      : records_(std::move(records)),
        separator_(separator),
        options_(options),
        hints_(hints),
        width_(usual_width(records_)) {
    for (const Record& record : records_) {
      if (!opens_comment(record.cells[0])) fullest_ = std::max(fullest_, filled_width(record));
    }
    if (!options.skip_lines) skip_preamble();
    if (first_ == records_.size()) return;
    header_ = options.header == true || is_header(first_);
    if (!header_ && first_ > 0) adopt_comment_as_header();
    while (!header_ && first_ > 0 && may_be_row(records_[first_ - 1])) --first_;
    refuse_skipped_rows();
    if (!header_) return;
    Record& header = records_[first_];
    if (has_row_names(header, below(first_))) {
      header.cells.insert(header.cells.begin(), "");
    } else if (has_unnamed_label(header, below(first_), separator)) {
      header.cells.emplace_back();
    }
  }

  void fill(FileSample& sample) && {
    if (first_ == records_.size()) return;
    const Record& first = records_[first_];
    const std::size_t width = table_width();
    sample.header = header_;
    if (first_ > 0) sample.skipped_lines = first.line - 1;
    // Blank rows at the very top of a table without a header are rows too.
    if (header_ || first_ > 0) {
      sample.data_offset = header_ ? first.next_offset : first.offset;
      sample.lines_before_data = (header_ ? first.next_line : first.line) - 1;
    }
    if (header_) sample.names = distinct_names(std::span(first.cells).first(width));
    while (sample.names.size() < width) {
      sample.names.push_back(fmt::format("x{}", sample.names.size() + 1));
    }
    for (Record& record : std::span(records_).subspan(header_ ? first_ + 1 : first_)) {
      if (record.cells.size() < width || filled_width(record) > width) continue;
      record.cells.resize(width);
      sample.rows.push_back(std::move(record));
    }
  }

 private:
  [[nodiscard]] Records below(std::size_t at) const { return Records(records_).subspan(at + 1); }

  [[nodiscard]] bool lacks_one_name(std::size_t at) const {
    return has_row_names(records_[at], below(at)) ||
           has_unnamed_label(records_[at], below(at), separator_);
  }

  /// The option `header` does not say which record is the header, so it plays no part here.
  [[nodiscard]] bool is_header(std::size_t at) const {
    if (options_.header == false) return false;
    const std::vector<std::string>& cells = records_[at].cells;
    const std::optional<bool> known = hints_.is_header ? hints_.is_header(cells) : std::nullopt;
    if (known) return *known;
    Verdict verdict = lacks_one_name(at) && std::ranges::none_of(cells, looks_numeric)
                          ? Verdict::header
                          : judge_first_row(cells, below(at), options_.missing);
    if (verdict == Verdict::data || options_.header) return verdict != Verdict::data;
    if (holds_values(records_[at])) return false;
    if (hints_.dialect.header == false) {
      verdict = Verdict::unclear;
    } else if (hints_.by_position) {
      verdict = judge_by_position(cells, below(at), options_.missing, hints_.numeric_columns);
    }
    if (verdict == Verdict::unclear) throw DataError(header_or_data(), {"", records_[at].line});
    return verdict == Verdict::header;
  }

  [[nodiscard]] bool holds_values(const Record& record) const {
    return hints_.holds_values && hints_.holds_values(record.cells);
  }

  [[nodiscard]] bool is_title(const Record& record) const {
    const std::string& first = record.cells[0];
    return opens_comment(first) || (may_open_comment(first) && record.cells.size() != width_) ||
           (width_ > 1 && fullest_ > 1 && filled_width(record) == 1 && !looks_numeric(first));
  }

  /// Whether a seeming title, above rows that have no header, is as well a row with blanks.
  [[nodiscard]] bool may_be_row(const Record& record) const {
    const bool may_be_bad = hints_.answering != nullptr && hints_.answering->skip_bad_rows;
    if ((may_be_bad || holds_values(record)) && !may_open_comment(record.cells[0])) return true;
    if (record.cells.size() != width_) return false;
    const Records rows = Records(records_).subspan(first_);
    if (opens_comment(record.cells[0])) {
      // The parser, which knows what the first column is for, still passes over a comment.
      const bool has_values =
          holds_values(record) || std::ranges::any_of(record.cells, looks_numeric);
      return is_sentence(rows[0].cells[0]) ||
             (hints_.answering != nullptr && has_values && separator_ != any_space &&
              may_be_id(record.cells[0]));
    }
    const auto is_word = [this](const Record& row) {
      return !looks_numeric(row.cells[0]) && !is_blank_number(row.cells[0], options_.missing);
    };
    const auto is_number = [](const Record& row) { return looks_numeric(row.cells[0]); };
    return !is_word(record) ||
           std::ranges::count_if(rows, is_word) >= std::ranges::count_if(rows, is_number);
  }

  /// A title of several cells, which a spreadsheet has padded to the width of the header below it.
  [[nodiscard]] bool is_padded_title(std::size_t at) const {
    return at + 2 < records_.size() &&
           filled_width(records_[at]) < filled_width(records_[at + 1]) &&
           records_[at].cells.size() == width_ && !looks_numeric(records_[at].cells[0]) &&
           std::ranges::none_of(records_[at + 1].cells, looks_numeric) &&
           std::ranges::any_of(records_[at + 2].cells, looks_numeric) && is_header(at + 1);
  }

  /// Titles and comments go. Other lines of an odd width go only if a header follows them, for
  /// otherwise they may be ragged data.
  void skip_preamble() {
    while (first_ < records_.size() && is_title(records_[first_])) ++first_;
    if (is_padded_title(first_)) ++first_;
    std::size_t regular = first_;
    while (regular < records_.size() &&
           (records_[regular].cells.size() != width_ || is_title(records_[regular]))) {
      ++regular;
    }
    if (regular == first_ || regular + 1 >= records_.size() || lacks_one_name(first_)) return;
    const bool only_trailing =
        records_[first_].cells.back().empty() || records_[regular].cells.back().empty();
    if (only_trailing && filled_width(records_[first_]) == filled_width(records_[regular])) return;
    // Spaces cut a title into cells.
    const auto starts_with_word = [this](const Record& record) {
      return !looks_numeric(record.cells[0]) && !is_blank_number(record.cells[0], options_.missing);
    };
    const bool is_prose = separator_ == any_space && looks_numeric(records_[regular].cells[0]) &&
                          std::ranges::all_of(std::span(records_).first(regular), starts_with_word);
    if (is_prose || is_header(regular)) first_ = regular;
  }

  /// NumPy writes its header as a comment, and a first name may start with a number sign.
  void adopt_comment_as_header() {
    std::vector<std::string>& cells = records_[first_ - 1].cells;
    if (!cells[0].starts_with('#')) return;
    if (cells[0] == "#" && cells.size() == width_ + 1) cells.erase(cells.begin());
    if (cells.size() != width_ || !is_header(first_ - 1)) return;
    if (cells[0].starts_with("# ")) cells[0].erase(0, 2);
    header_ = true;
    --first_;
  }

  /// A seeming title may be a row that is written with another separator.
  void refuse_skipped_rows() const {
    for (const Record& record : Records(records_).first(first_)) {
      if (may_open_comment(record.cells[0])) continue;
      const std::string line = fmt::format("{}", fmt::join(record.cells, {&separator_, 1}));
      const std::optional<OtherSeparator> other = other_separator(line, separator_, width_);
      if (other && (other->between_numbers || (!header_ && other->mark != any_space))) {
        throw DataError(separator_changes(other->mark, separator_), {"", records_[first_].line});
      }
    }
  }

  /// The first record's, less the empty columns that trailing separators make.
  [[nodiscard]] std::size_t table_width() const {
    const std::size_t cells = records_[first_].cells.size();
    if (!header_ && hints_.answering != nullptr) {
      // The first row may be a bad one, and a pipe's only row may end in blanks.
      const bool are_few = below(first_).size() < many_rows;
      if (hints_.takes(width_) && (cells != width_ || are_few)) return width_;
      if (below(first_).size() == 1 && hints_.takes(records_.back().cells.size()))
        return records_.back().cells.size();
    }
    std::size_t filled = std::max(filled_width(records_[first_]), header_ ? 0 : hints_.least_width);
    for (const Record& record : below(first_)) {
      if (!opens_comment(record.cells[0])) filled = std::max(filled, filled_width(record));
    }
    return std::min(filled, cells);
  }

  std::vector<Record> records_;
  char separator_;
  const ReadOptions& options_;
  const SnifferHints& hints_;
  std::size_t width_;
  /// The most cells that a record fills.
  std::size_t fullest_ = 0;
  /// The header, or else the first data row.
  std::size_t first_ = 0;
  bool header_ = false;
};

}  // namespace

void detect_header(std::vector<Record> records, const ReadOptions& options,
                   const SnifferHints& hints, FileSample& sample) {
  TableStart(std::move(records), sample.separator, options, hints).fill(sample);
}

bool names_the_label(std::string_view cell) {
  constexpr std::array names{"label"sv, "class"sv, "target"sv, "y"sv};
  return std::ranges::find(names, folded(cell)) != names.end();
}

std::vector<std::string> distinct_names(std::span<const std::string> header) {
  std::vector<std::string> names;
  Dictionary taken;
  std::vector<std::size_t> repeats(header.size());
  for (const std::string& cell : header) {
    const std::string stem =
        cell.empty() ? std::string(unnamed_prefix) + std::to_string(names.size()) : composed(cell);
    std::string name = stem;
    while (taken.code(0, name) != names.size()) {
      name = fmt::format("{}.{}", stem, ++repeats[*taken.find(0, stem)]);
    }
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace rosenblatt
