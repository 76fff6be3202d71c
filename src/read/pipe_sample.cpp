// Tells the form of a pipe's text from the few lines that have come, so that they can be answered.

#include "read/pipe_sample.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "read/csv/dialect_detection.hpp"
#include "read/formats.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using namespace std::chrono_literals;

/// Whether some line is more than a comment and, unless `lone_words`, more than a title.
bool has_row(std::string_view head, bool lone_words) {
  while (!head.empty()) {
    const std::string_view line = trim(take_line(head));
    if (line.empty() || may_open_comment(line) || line.starts_with("sep=")) continue;
    if (lone_words || line.find_first_of(",;|\t") != line.npos ||
        looks_numeric(line.substr(0, line.find(' ')))) {
      return true;
    }
  }
  return false;
}

/// Whether every row may be a title that a spreadsheet has padded with separators.
bool may_be_titles(const FileSample& sample) {
  return !sample.header && sample.names.size() > 1 &&
         std::ranges::all_of(sample.rows, [](const Record& row) {
           return !looks_numeric(row.cells[0]) &&
                  std::ranges::count(row.cells, "") + 1 == std::ssize(row.cells);
         });
}

std::size_t count_lines(std::string_view text) {
  std::size_t lines = 0;
  for (; !text.empty(); ++lines) take_line(text);
  return lines;
}

bool has_decimals(std::string_view text, const FileSample& sample) {
  const auto is_decimal = [](const std::string& cell) {
    return cell.find_first_of(".,") != cell.npos && looks_numeric(cell);
  };
  const std::vector<Record> rows = first_records(text, {sample.separator}, sample_records);
  return std::ranges::any_of(
      rows, [&](const Record& row) { return std::ranges::any_of(row.cells, is_decimal); });
}

}  // namespace

bool PipeStart::has_waited() {
  const auto now = std::chrono::steady_clock::now();
  if (!deadline_) deadline_ = now + 500ms;
  return now >= *deadline_ ||
         input_.is_silent_for(std::chrono::ceil<std::chrono::milliseconds>(*deadline_ - now));
}

bool PipeStart::operator()(TextBuffer& text) {
  const std::string_view head = text.head();
  const ReadOptions& options = input_.options;
  const Answering& answering = *input_.hints.answering;
  if (count_lines(head) <= options.skip_lines.value_or(0)) return false;
  if (is_arff(input_, head) || is_text_lines(input_, head)) return true;

  // Whether it is one row that is at fault, and not the form of them all.
  bool is_bad_row = true;
  try {
    FileSample sample = is_libsvm(input_, head) ? sample_libsvm(head, options)
                                                : sample_table(head, options, input_.hints);
    sample.partial = true;
    is_bad_row = sample.format == Format::table && !(sample.header && sample.names.size() > 1) &&
                 (sample.header || !input_.hints.takes(sample.names.size()));
    const bool has_data = !sample.rows.empty() || has_row(head.substr(sample.data_offset), true);
    if (!has_data && !sample.header) return false;
    answering.check_fit(sample);
    // A header alone is answered, and the first row then joins the sample.
    return has_data && (!may_be_titles(sample) || has_waited());
  } catch (const DataError& error) {
    if (!has_row(head, answering.skip_bad_rows)) return false;
    if (!has_waited()) return false;
    if (!is_bad_row || !answering.skip_bad_rows) return true;
    std::string_view rest = head;
    for (std::size_t line = 1; !rest.empty(); ++line) {
      const std::string_view row = take_line(rest);
      if (line <= options.skip_lines.value_or(0) || !has_row(row, true)) continue;
      answering.take_bad_row(DataError(error.cause(), {input_.name(), line}));
      text.comment_out(row);
      return (*this)(text);
    }
    return false;
  }
}

SampleReviser::SampleReviser(Input& input, FileSample& sample) : input_(input), sample_(sample) {
  if (!sample.partial || sample.format != Format::table || !sample.description.empty()) return;
  // An empty `seen_` means closed, so without a header it starts as a line that the sniffer skips.
  seen_ = sample.data_offset == 0 ? "\n" : input.text().head().substr(0, sample.data_offset);
}

bool SampleReviser::revise(std::string_view rows, bool has_bad_rows) {
  if (seen_.size() + rows.size() > 2 * sample_bytes) seen_.clear();
  if (!is_open()) return false;
  const std::size_t before = seen_.size();
  seen_ += rows;
  const std::array opening{sample_.separator, '\''};
  const bool may_quote =
      sample_.quoting != Quoting::single &&
      (rows.starts_with('\'') || rows.find(opening.data(), 0, opening.size()) != rows.npos);
  if (!has_bad_rows && !may_quote) return false;
  try {
    const FileSample now = sample_table(seen_, input_.options, input_.hints);
    const NumberStyle style = sample_.style;
    // Numbers that were read with one mark rule out the other.
    if (now.separator != sample_.separator ||
        (now.style.point != style.point && has_decimals(seen_.substr(0, before), sample_))) {
      return false;
    }
    sample_.style = now.style;
    return std::exchange(sample_.quoting, now.quoting) != now.quoting ||
           now.style.point != style.point || now.style.certain != style.certain;
  } catch (const DataError&) {
    return false;
  }
}

}  // namespace rosenblatt
