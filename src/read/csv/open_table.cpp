// Opens delimited text, with what a model remembers of its training file's dialect.
//
// A new file may be written in another way than the training file, so its own text comes first.
// Where that cannot tell, the remembered dialect does, or else the file is refused.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "read/csv/dialect_detection.hpp"
#include "read/csv/sniffer.hpp"
#include "read/formats.hpp"
#include "read/text_source.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

std::optional<FileSample> try_sample(std::string_view head, const ReadOptions& options,
                                     const SnifferHints& hints) {
  try {
    return sniff(head, options, hints);
  } catch (const DataError&) {
    return std::nullopt;
  }
}

/// Whether the file would have been read otherwise without this option. If not, it is unset, since
/// two options may each do without the other but not both be left out.
template <class T>
bool overrules(std::optional<T>& option, std::string_view head, const ReadOptions& options,
               const FileSample& sample) {
  const std::optional<T> given = std::exchange(option, std::nullopt);
  if (!given) return false;
  const std::optional<FileSample> guess = try_sample(head, options, {});
  if (guess && guess->separator == sample.separator && guess->header == sample.header &&
      guess->data_offset == sample.data_offset) {
    return false;
  }
  option = given;
  return true;
}

/// Whether lines hold one cell each, if a comma is a decimal mark.
bool has_commas_in_numbers_alone(std::string_view text) {
  bool has_numbers = false;
  while (!text.empty()) {
    const std::string_view line = trim(take_line(text));
    if (looks_numeric(line)) {
      has_numbers = true;
    } else if (line.find_first_of(",;|\t") != line.npos ||
               (has_numbers && !is_blank_number(line, {}))) {
      return false;
    }
  }
  return has_numbers;
}

std::optional<std::string> remembered_separator(std::string_view head, const SnifferHints& hints) {
  const Dialect& dialect = hints.dialect;
  const std::string_view body = head.substr(0, head.find_last_not_of(" \t\r\n") + 1);
  const std::string_view last_line = body.substr(body.find_last_of("\r\n") + 1);
  if (dialect.separator) {
    const auto cuts =
        static_cast<std::size_t>(std::ranges::count(last_line, dialect.separator->front()));
    if (cuts > 0 && cuts + 1 >= hints.least_width) return dialect.separator;
  }
  // `1,0` is then one number, and not a number and its label.
  if (dialect.decimal_comma && hints.least_width == 1 && has_commas_in_numbers_alone(body))
    return ";";
  return std::nullopt;
}

/// What a model should remember of the file that gave this sample.
Dialect dialect_of(std::string_view head, ReadOptions options, const FileSample& sample) {
  Dialect dialect{sample.style.point == ',', sample.style.certain};
  if (overrules(options.separator, head, options, sample)) {
    dialect.separator = std::string(1, sample.separator);
  }
  if (overrules(options.header, head, options, sample)) dialect.header = sample.header;
  if (overrules(options.skip_lines, head, options, sample)) {
    dialect.skip_lines = static_cast<std::uint32_t>(*options.skip_lines);
  }
  return dialect;
}

}  // namespace

FileSample sample_table(std::string_view head, ReadOptions options, const SnifferHints& hints) {
  if (!options.separator) options.separator = remembered_separator(head, hints);
  const std::uint32_t lines = hints.dialect.skip_lines;
  if (lines == 0 || options.skip_lines) return sniff(head, options, hints);

  const auto has_known_header = [&hints](const std::optional<FileSample>& sample) {
    return sample && sample->header && hints.is_header(sample->names) == true;
  };
  std::optional<FileSample> whole = try_sample(head, options, hints);
  if (has_known_header(whole)) return *std::move(whole);
  options.skip_lines = lines;
  std::optional<FileSample> below = try_sample(head, options, hints);
  if (has_known_header(below)) return *std::move(below);
  throw DataError(fmt::format(
      "the model was trained with {0}, and nothing shows whether this file too has {1} "
      "above its data; pass {0} or {2}",
      option_with("skip_lines", lines), counted(lines, "line"), option_with("skip_lines", "0")));
}

std::unique_ptr<RowSource> open_table(std::unique_ptr<Input> input, const SnifferHints& hints,
                                      std::string description) {
  const std::string_view head = input->text().head();
  FileSample sample = sample_table(head, input->options, hints);
  Dialect dialect = hints.is_header ? Dialect{} : dialect_of(head, input->options, sample);
  sample.description = std::move(description);
  return text_source(std::move(input), std::move(sample), std::move(dialect));
}

}  // namespace rosenblatt
