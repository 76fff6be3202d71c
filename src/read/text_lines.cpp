// Reads one text to a line: fastText's `__label__spam Buy now`, or bare lines for a text model.
//
// Each line is rewritten as a row of CSV, with the columns `text` and `label`.

#include <algorithm>
#include <array>
#include <utility>

#include "read/csv/dialect_detection.hpp"
#include "read/csv/sniffer.hpp"
#include "read/formats.hpp"
#include "read/text_source.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

constexpr std::string_view label_mark = "__label__";
constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::size_t telling_lines = 25;

/// Where the word at `at` ends. A no-break space ends it too.
std::size_t word_end(std::string_view line, std::size_t at) {
  const auto is_space_at = [line](std::size_t i) {
    return is_space(line[i]) || trim(line.substr(i, 2)).empty() || trim(line.substr(i, 3)).empty();
  };
  while (at < line.size() && !is_space_at(at)) ++at;
  return at;
}

/// Where the first word that is a label starts.
std::size_t find_label(std::string_view line) {
  std::size_t at = line.find(label_mark);
  const auto follows_space = [line](std::size_t i) {
    return i == 0 || std::ranges::any_of(std::array{1U, 2U, 3U}, [&](std::size_t bytes) {
             return bytes <= i && trim(line.substr(i - bytes, bytes)).empty();
           });
  };
  while (at != nowhere && !follows_space(at)) at = line.find(label_mark, at + 1);
  return at;
}

/// Whether most of the first lines have a label, and no separator joins it to a further cell.
bool has_labels(std::string_view head) {
  std::size_t lines = 0;
  std::size_t labelled = 0;
  while (!head.empty() && lines < telling_lines) {
    const std::string_view line = trim(take_line(head));
    if (line.empty()) continue;
    ++lines;
    const std::size_t at = find_label(line);
    if (at == nowhere) continue;
    const std::string_view label = line.substr(at, word_end(line, at) - at);
    labelled += static_cast<std::size_t>(label.find_first_of(",;") >= label.size() - 1);
  }
  return 2 * labelled > lines;
}

/// Texts hold commas and spaces by chance, so it takes more than those to make a table of them.
bool is_table(std::string_view head, const SnifferHints& hints) {
  constexpr std::size_t enough_rows = 5;
  return std::ranges::any_of(std::string_view("\t;|,"), [&](char separator) {
    const std::vector<Record> rows = first_records(head, {separator}, telling_lines);
    if (rows.empty()) return false;
    const std::size_t width = usual_width(rows);
    const auto is_header = [&](const Record& row) {
      return (row.cells.size() > 1 || &row == rows.data()) && hints.is_header(row.cells) == true;
    };
    const auto fits = [width](const Record& row) { return row.cells.size() == width; };
    const auto is_quoted = [](const Record& row) { return !row.enclosed.empty(); };
    if (std::ranges::any_of(rows, is_header)) return true;
    if (10 * std::ranges::count_if(rows, fits) < 9 * std::ssize(rows)) return false;
    if (width == 1)
      return separator == ',' && std::ranges::all_of(rows, fits) &&
             std::ranges::any_of(rows, is_quoted);
    return separator == '\t' || rows.size() >= enough_rows ||
           hints.holds_values(rows.back().cells) ||
           (width == 2 && std::ranges::any_of(rows.back().cells, hints.is_class));
  });
}

void rewrite_labelled(std::string_view line, std::string& out) {
  if (trim(line).empty()) return;
  const std::size_t at = std::min(find_label(line), line.size());
  const std::size_t end = word_end(line, at);
  if (find_label(line.substr(end)) != nowhere) {
    throw DataError("the line has several labels, which is not supported; give each line one");
  }
  std::string_view label = line.substr(at, end - at);
  if (!label.empty()) label.remove_prefix(label_mark.size());
  if (label.ends_with(',')) label.remove_suffix(1);
  append_quoted(out, trim(std::string(line.substr(0, at)).append(line.substr(end))));
  out += ',';
  append_quoted(out, label);
}

}  // namespace

bool is_text_lines(const Input& input, std::string_view head) {
  const ReadOptions& options = input.options;
  if (options.input_format || options.separator || options.skip_lines || options.header == true) {
    return false;
  }
  return has_labels(head) || (input.hints.lone_text && !is_table(head, input.hints));
}

std::unique_ptr<RowSource> open_text_lines(std::unique_ptr<Input> input) {
  FileSample sample{
      .names = {"text"}, .declared = {Column::Kind::text}, .description = "lines of text"};
  if (has_labels(input->text().head())) {
    sample.names.emplace_back("label");
    sample.declared.emplace_back(Column::Kind::category);
    sample.description = "lines of text with __label__";
    input->rewrite_lines(rewrite_labelled);
  } else {
    input->rewrite_lines([](std::string_view line, std::string& out) { append_quoted(out, line); });
  }
  // A last line such as `Total` is a text like any other.
  input->options.verbatim = true;
  sample_rows(input->text().head(), input->hints, sample);
  return text_source(std::move(input), std::move(sample));
}

}  // namespace rosenblatt
