#include "read/csv/sniffer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "read/csv/dialect_detection.hpp"
#include "read/csv/records.hpp"
#include "read/libsvm/parser.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/schema.hpp"
#include "rosenblatt/text.hpp"
#include "text/dictionary.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t sample_rows = 1000;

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

void check_record(const Record& record) {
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
      throw DataError(error.cause(), {"", record.line, c + 1});
    }
  }
}

/// Up to the last cell that holds anything.
std::size_t filled_width(const Record& record) {
  const auto last = std::find_if_not(record.cells.rbegin(), record.cells.rend(),
                                     [](const std::string& cell) { return cell.empty(); });
  return static_cast<std::size_t>(record.cells.rend() - last);
}

/// R writes no header cell above its row names.
bool has_row_names(const Record& header, std::span<const Record> rows) {
  std::unordered_set<std::string_view> names;
  return rows.size() >= 2 &&
         std::ranges::all_of(
             rows,
             [&](const Record& row) {
               const std::string& name = row.cells[0];
               return row.cells.size() == header.cells.size() + 1 && names.insert(name).second &&
                      (name == std::to_string(names.size()) || !looks_numeric(name));
             }) &&
         std::ranges::any_of(rows, [](const Record& row) { return !row.cells.back().empty(); });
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

/// Finds the header, if any, and the first data row among a file's first records.
class TableStart {
 public:
  TableStart(std::vector<Record> records, char separator, const ReadOptions& options,
             const SnifferHints& hints)
      : records_(std::move(records)), options_(options), hints_(hints) {
    width_ = usual_width(records_);
    for (const Record& record : records_) {
      if (!opens_comment(record.cells[0])) fullest_ = std::max(fullest_, filled_width(record));
    }
    if (!options.skip_lines) skip_preamble(separator);
    if (first_ == records_.size()) return;
    header_ = options.header == true || is_header(first_);
    if (!header_ && first_ > 0) adopt_comment_as_header();
    std::vector<std::string>& cells = records_[first_].cells;
    if (header_ && has_row_names(records_[first_], below(first_))) cells.insert(cells.begin(), "");
  }

  void fill(FileSample& sample) && {
    if (first_ == records_.size()) return;
    const Record& first = records_[first_];
    sample.data_offset = header_ ? first.next_offset : first.offset;
    sample.lines_before_data = (header_ ? first.next_line : first.line) - 1;
    const std::size_t width = table_width();
    sample.header = header_;
    if (first_ > 0) sample.skipped_lines = records_[first_].line - 1;
    if (header_) sample.names = distinct_names(std::span(records_[first_].cells).first(width));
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
  [[nodiscard]] std::span<const Record> below(std::size_t at) const {
    return std::span(records_).subspan(at + 1);
  }

  /// `--header` does not say which record is the header, so it plays no part here.
  [[nodiscard]] bool is_header(std::size_t at) const {
    if (options_.header == false) return false;
    const std::vector<std::string>& cells = records_[at].cells;
    const std::optional<bool> known = hints_.is_header ? hints_.is_header(cells) : std::nullopt;
    if (known) return *known;
    const bool guess =
        guess_header(cells, below(at), options_.missing) ||
        (has_row_names(records_[at], below(at)) && std::ranges::none_of(cells, looks_numeric));
    // A row lost here would shift every prediction after it.
    constexpr std::size_t telling_width = 5;
    const bool may_count_by_chance = hints_.by_position && cells.size() < telling_width &&
                                     !cells[0].empty() && is_default_header(cells, below(at));
    if (guess && !options_.header && (may_count_by_chance || hints_.dialect.header == false)) {
      throw DataError(
          "this row looks like a header but may be data, as the columns are known by position "
          "alone; pass "
          "--header or --no-header",
          {"", records_[at].line});
    }
    return guess;
  }

  [[nodiscard]] bool is_title(const Record& record) const {
    const std::string& first = record.cells[0];
    return opens_comment(first) ||
           (width_ > 1 && fullest_ > 1 && filled_width(record) == 1 && !looks_numeric(first));
  }

  /// A title of several cells, which a spreadsheet has padded to the width of the header below it.
  [[nodiscard]] bool is_padded_title(std::size_t at) const {
    return at + 2 < records_.size() &&
           filled_width(records_[at]) < filled_width(records_[at + 1]) &&
           records_[at].cells.size() == width_ && !looks_numeric(records_[at].cells[0]) &&
           std::ranges::none_of(records_[at + 1].cells, looks_numeric) &&
           std::ranges::any_of(records_[at + 2].cells, looks_numeric) && is_header(at + 1);
  }

  /// Titles and comments always go. Other lines of an odd width go only if a header follows them,
  /// for otherwise they may be ragged data.
  void skip_preamble(char separator) {
    while (first_ < records_.size() && is_title(records_[first_])) ++first_;
    if (is_padded_title(first_)) ++first_;
    std::size_t regular = first_;
    while (regular < records_.size() &&
           (records_[regular].cells.size() != width_ || is_title(records_[regular]))) {
      ++regular;
    }
    if (regular == first_ || regular + 1 >= records_.size()) return;
    if (has_row_names(records_[first_], below(first_))) return;
    const bool only_trailing =
        records_[first_].cells.back().empty() || records_[regular].cells.back().empty();
    if (only_trailing && filled_width(records_[first_]) == filled_width(records_[regular])) return;
    // Spaces cut a title into cells.
    const auto starts_with_number = [](const Record& record) {
      return looks_numeric(record.cells[0]);
    };
    const bool is_prose =
        separator == any_space && starts_with_number(records_[regular]) &&
        std::ranges::none_of(std::span(records_).first(regular), starts_with_number);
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

  /// The first record's, less the empty columns that trailing separators make.
  [[nodiscard]] std::size_t table_width() const {
    const std::size_t cells = records_[first_].cells.size();
    std::size_t filled = std::max(filled_width(records_[first_]), header_ ? 0 : hints_.least_width);
    for (const Record& record : below(first_)) {
      if (!opens_comment(record.cells[0])) filled = std::max(filled, filled_width(record));
    }
    return std::min(filled, cells);
  }

  std::vector<Record> records_;
  const ReadOptions& options_;
  const SnifferHints& hints_;
  std::size_t width_ = 0;
  /// The most cells that a record fills.
  std::size_t fullest_ = 0;
  std::size_t first_ = 0;
  bool header_ = false;
};

char separator_of(std::string_view text, const SnifferHints& hints) {
  const char guess = guess_separator(text);
  if (guess != any_space || hints.least_width != 1) return guess;
  // The spaces may be inside the one name, or the categories, that a model expects.
  const std::array line{std::string(trim(take_line(text)))};
  return hints.is_header(line).has_value() ? ',' : guess;
}

void sample_table(std::string_view head, std::string_view text, std::size_t lines,
                  const ReadOptions& options, const SnifferHints& hints, FileSample& sample) {
  std::string_view rest = text;
  const std::optional<char> declared = declared_separator(take_line(rest));
  if (declared) {
    text = rest;
    ++lines;
  }
  sample.skipped_lines = lines;
  sample.separator = options.separator ? separator_named(*options.separator)
                     : declared        ? *declared
                                       : separator_of(text, hints);
  std::vector<Record> records = first_records(text, sample.separator, sample_rows);
  const std::size_t offset = head.size() - text.size();
  for (Record& record : records) {
    record.line += lines;
    record.next_line += lines;
    record.offset += offset;
    record.next_offset += offset;
    check_record(record);
  }
  const Record last =
      records.empty() ? Record{.next_line = lines + 1, .next_offset = offset} : records.back();
  TableStart(std::move(records), sample.separator, options, hints).fill(sample);
  if (sample.names.empty()) {
    if (head.find('"', last.next_offset) == std::string_view::npos) {
      throw DataError("there are no data rows; check the step that made the file");
    }
    throw DataError("a quote opens and never closes; close or remove it", {"", last.next_line});
  }
  sample.style = options.decimal ? NumberStyle{options.decimal == Decimal::comma ? ',' : '.', true}
                                 : guess_number_style(sample.rows, sample.separator, hints.dialect);
}

}  // namespace

FileSample sniff(std::string_view head, const ReadOptions& options, const SnifferHints& hints) {
  FileSample sample;
  std::string_view text = head;
  std::size_t lines = 0;
  for (; lines < options.skip_lines.value_or(0); ++lines) {
    if (text.empty()) throw DataError("--skip-lines skips all of the file, or all of its start");
    take_line(text);
  }
  const LibsvmSigns signs = look_for_libsvm(text);
  const Format guess = options.separator                                         ? Format::table
                       : signs.entries + signs.others == 0 && signs.only_numbers ? hints.format
                       : signs.entries > signs.others                            ? Format::libsvm
                                                                                 : Format::table;
  sample.format = options.input_format.value_or(guess);
  if (sample.format == Format::table) {
    sample_table(head, text, lines, options, hints, sample);
  } else {
    sample.skipped_lines = sample.lines_before_data = lines;
    sample.data_offset = head.size() - text.size();
    sample.has_labels = signs.has_labels;
    sample.has_index_zero = signs.has_index_zero;
  }
  return sample;
}

}  // namespace rosenblatt
