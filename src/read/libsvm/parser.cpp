// Recognises and parses LIBSVM lines: a label, and then entries of the form index:value.

#include "read/libsvm/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "read/csv/dialect_detection.hpp"
#include "read/csv/records.hpp"
#include "read/csv/sniffer.hpp"
#include "read/csv/word_cache.hpp"
#include "read/formats.hpp"
#include "read/text_source.hpp"
#include "rosenblatt/schema.hpp"
#include "rosenblatt/text.hpp"
#include "text/parse_number.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

std::string_view without_comment(std::string_view line) {
  return line.starts_with("```") ? std::string_view() : line.substr(0, line.find('#'));
}

/// Removes the next word from a line. It is empty at the end.
std::string_view take_word(std::string_view& line) {
  const auto* start = std::ranges::find_if_not(line, is_space);
  const auto* end = std::find_if(start, line.end(), is_space);
  line = {end, line.end()};
  return {start, end};
}

/// `3:0,5`, as a program writes it under a German locale.
bool has_decimal_comma(std::string_view word) {
  const std::size_t colon = word.find(':');
  return colon != nowhere && word.find(',', colon) != nowhere &&
         read_number(word.substr(0, colon)).finite() && looks_numeric(word.substr(colon + 1));
}

bool is_entry(std::string_view word) {
  const std::size_t colon = word.find(':');
  if (colon == nowhere) return false;
  const std::string_view index = word.substr(0, colon);
  return (index == "qid" || read_number(index).finite()) &&
         (read_number(word.substr(colon + 1)).kind != Number::Kind::word || word.ends_with("nan"));
}

/// What the first lines of a file hold, apart from their comments.
struct Signs {
  /// Words of the form `index:value`.
  std::size_t entries = 0;
  /// Other words, apart from each line's first.
  std::size_t others = 0;
  /// Those of the others that are like `3:cat`.
  std::size_t word_entries = 0;
  /// Whether all the first words are numbers.
  bool only_numbers = true;
  bool has_labels = false;
};

bool is_word_entry(std::string_view word) {
  const std::size_t colon = word.find_first_not_of("0123456789");
  return colon > 0 && colon < word.size() - 1 && word[colon] == ':' && !is_digit(word[colon + 1]);
}

Signs look_at(std::string_view text) {
  constexpr std::size_t telling_words = 2000;
  Signs signs;
  std::size_t words = 0;
  // Without a colon, no entry can come to outweigh the other words.
  const std::size_t most_ahead = text.find(':') == nowhere ? 0 : telling_words / 10;
  while (!text.empty() && words < telling_words && signs.others <= signs.entries + most_ahead) {
    std::string_view line = without_comment(take_line(text));
    const std::string_view first = take_word(line);
    if (first.empty()) continue;
    ++words;
    // Lines of a table have separators where a label has none.
    const bool is_row = first.find_first_of(",;|") != nowhere && trim(line).empty();
    if (is_entry(first)) ++signs.entries;
    signs.has_labels = signs.has_labels || first.find(':') == nowhere;
    if (is_row) ++signs.others;
    const bool after_number = read_number(first).finite();
    signs.only_numbers = signs.only_numbers && after_number;
    for (auto word = take_word(line); !word.empty() && words < telling_words; ++words) {
      ++(is_entry(word) || (after_number && has_decimal_comma(word)) ? signs.entries
                                                                     : signs.others);
      if (!is_entry(word) && is_word_entry(word)) ++signs.word_entries;
      word = take_word(line);
    }
  }
  return signs;
}

class Parser {
 public:
  Parser(std::string_view text, const FileSample& sample, const ParsePlan& plan,
         const Tokens& tokens, Chunk& chunk)
      : text_(text),
        empty_line_is_row_(sample.empty_line_is_row),
        plan_(plan),
        tokens_(tokens),
        chunk_(chunk),
        rows_(chunk.rows) {}

  void run() {
    // An entry has a colon and a mark after its value, so it takes at least two tokens.
    rows_.values.resize(tokens_.size() / 2);
    rows_.indices.resize(tokens_.size() / 2);
    rows_.starts.push_back(0);
    std::size_t first = 0;
    for (const std::size_t last : tokens_.line_ends()) {
      if (!tokens_.splits_line_end(first)) {
        try {
          if (!take_regular_line(first, last)) take_any_line(text_.substr(tokens_.start(first)));
        } catch (const DataError& error) {
          if (!chunk_.note_fault(error, column_, plan_)) break;
        }
        ++chunk_.lines;
      }
      first = last + 1;
    }
    rows_.values.resize(entries_);
    rows_.indices.resize(entries_);
  }

 private:
  /// A numeric label and rising entries, with one space before each and perhaps one at the end.
  bool take_regular_line(std::size_t first, std::size_t last) {
    if (last > first && tokens_.text(last).empty() && tokens_.mark_after(last - 1) != ':') --last;
    const double* numbers = tokens_.numbers();
    if ((last - first) % 2 != 0 || std::isnan(numbers[first]) || tokens_.mark_after(first) == ':') {
      return false;
    }
    std::size_t token = first + 1;
    if (token < last && tokens_.text(token) == "qid" && tokens_.mark_after(token) == ':' &&
        !std::isnan(numbers[token + 1]) && tokens_.mark_after(token + 1) != ':') {
      token += 2;
    }
    double* values = rows_.values.data();
    std::uint32_t* indices = rows_.indices.data();
    const std::uint32_t first_index = plan_.first_index;
    std::size_t entry = entries_;
    double previous = static_cast<double>(first_index) - 1;
    // Without branches, since nearly every line is sound.
    std::uint64_t faults = 0;
    for (std::size_t at = token; at < last; at += 2, ++entry) {
      // Adding 2^52 leaves a whole number in the low bits, and rounds any other.
      const double index = numbers[at];
      const double shifted = index + 0x1p52;
      faults |= std::bit_cast<std::uint64_t>(shifted - 0x1p52 - index);
      faults |= static_cast<std::uint64_t>(!(index > previous));
      faults |= static_cast<std::uint8_t>(tokens_.mark_after(at) ^ ':');
      faults |= static_cast<std::uint64_t>(tokens_.mark_after(at + 1) == ':');
      indices[entry] =
          static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(shifted)) - first_index;
      values[entry] = numbers[at + 1];
      previous = index;
    }
    if (faults != 0 || previous > static_cast<double>(limits::feature_index)) return false;
    while (*unread_ < token) ++unread_;
    for (; *unread_ < last + 1; ++unread_) {
      const Number value = read_number(tokens_.text(*unread_));
      if (!value.finite()) return false;
      values[entries_ + ((*unread_ - token) / 2)] = value.value;
    }
    end_row(tokens_.text(first), entry);
    return true;
  }

  void take_any_line(std::string_view text) {
    const char* line_start = text.data();
    std::string_view line = take_line(text);
    if (empty_line_is_row_ && trim(line).empty()) end_row({}, entries_);
    line = without_comment(line);
    std::string_view word = take_word(line);
    if (word.empty()) return;
    const auto move_to = [&](std::string_view at) {
      column_ = static_cast<std::size_t>(at.data() - line_start) + 1;
    };
    move_to(word);
    std::string_view label;
    if (word.find(':') == nowhere) {
      check_label(label = word);
      word = take_word(line);
    }
    unsorted_.clear();
    for (; !word.empty(); word = take_word(line)) {
      move_to(word);
      if (!word.starts_with("qid:")) unsorted_.push_back(read_entry(word));
    }
    std::ranges::sort(unsorted_, {}, [](const Entry& e) { return std::pair(e.index, e.column); });
    const auto twin = std::ranges::adjacent_find(unsorted_, {}, &Entry::index);
    if (twin != unsorted_.end()) {
      column_ = twin[1].column;
      throw DataError(
          fmt::format("index {} is repeated; give each index once in a row", twin->index));
    }
    std::size_t entry = entries_;
    for (const Entry& next : unsorted_) {
      rows_.indices[entry] = next.index - plan_.first_index;
      rows_.values[entry++] = next.value;
      if (next.index < plan_.first_index) rows_.plain = false;
    }
    if (label == "NA") chunk_.skipped_word = label;
    end_row(is_blank(label, {}) ? std::string_view() : label, entry);
  }

  static void check_label(std::string_view label) {
    check_text(label);
    if (label.find(',') == nowhere) return;
    throw DataError(fmt::format(
        "{} is several labels, and multi-label files are not supported; give each row one label",
        in_quotes(label)));
  }

  struct Entry {
    std::uint32_t index;
    double value;
    std::size_t column;
  };

  [[nodiscard]] Entry read_entry(std::string_view word) const {
    check_text(word);
    const std::size_t colon = word.find(':');
    const Number index = read_number(word.substr(0, colon));
    if (colon == nowhere || !index.finite() || index.value < 0 ||
        index.value != std::floor(index.value)) {
      throw DataError(fmt::format(
          "{} is not of the form index:value, with a whole index from 0 up; correct it, or pass "
          "{} if this is no LIBSVM file",
          in_quotes(word), option_with("input_format", "table")));
    }
    if (index.value > static_cast<double>(limits::feature_index)) {
      throw DataError(fmt::format("the index in {} is above the limit of {}; renumber the features",
                                  in_quotes(word), grouped(limits::feature_index)));
    }
    if (index.value < plan_.first_index && plan_.first_index_is_known) {
      throw DataError("index 0, but indices were taken to start at 1; pass " +
                      option_with("first_index", "0"));
    }
    const Number value = read_number(word.substr(colon + 1));
    if (!value.finite() && has_decimal_comma(word)) {
      throw DataError(fmt::format(
          "{} has a comma, and LIBSVM values take only a decimal point; write the file with points",
          in_quotes(word)));
    }
    if (!value.finite()) {
      throw DataError(
          fmt::format("the value in {} is not a finite number, as LIBSVM values are; correct or "
                      "remove it, or write words in a table",
                      in_quotes(word)));
    }
    return {static_cast<std::uint32_t>(index.value), value.value, column_};
  }

  void end_row(std::string_view label, std::size_t end) {
    if (plan_.reads_labels) {
      if (label.empty()) {
        chunk_.skipped.push_back(static_cast<std::uint32_t>(rows_.count + chunk_.skipped.size()));
        return;
      }
      rows_.labels.push_back(static_cast<std::int32_t>(
          recent_.code(0, label, [&] { return chunk_.labels.code(0, label); })));
    }
    if (end > entries_) {
      const std::uint32_t index = rows_.indices[end - 1] + plan_.first_index;
      rows_.width = std::max<std::size_t>(rows_.width, std::size_t{index} + 1 - plan_.first_index);
    }
    entries_ = end;
    rows_.starts.push_back(static_cast<std::int32_t>(end));
    chunk_.row_lines.push_back(static_cast<std::uint32_t>(chunk_.lines));
    ++rows_.count;
  }

  std::string_view text_;
  bool empty_line_is_row_;
  const ParsePlan& plan_;
  const Tokens& tokens_;
  Chunk& chunk_;
  ParsedRows& rows_;
  const std::uint32_t* unread_ = tokens_.unread();
  RecentWords recent_;
  std::size_t entries_ = 0;
  /// Of the word in hand, in bytes from 1.
  std::size_t column_ = 0;
  std::vector<Entry> unsorted_;
};

}  // namespace

bool is_libsvm(const Input& input, std::string_view head) {
  if (input.options.input_format) return input.options.input_format == Format::libsvm;
  if (input.options.separator) return false;
  const Signs signs = look_at(below_skipped_lines(head, input.options));
  if (signs.entries + signs.others == 0 && signs.only_numbers) {
    return input.hints.format == Format::libsvm;
  }
  return signs.entries > signs.others || (signs.others > 0 && signs.others == signs.word_entries);
}

FileSample sample_libsvm(std::string_view head, const ReadOptions& options) {
  std::string_view text = below_skipped_lines(head, options);
  const std::size_t lines = options.skip_lines.value_or(0);
  FileSample sample{.format = Format::libsvm,
                    .skipped_lines = lines,
                    .data_offset = head.size() - text.size(),
                    .lines_before_data = lines,
                    .has_labels = look_at(text).has_labels};
  // Without labels, an empty line is how a row of zeros is written.
  sample.empty_line_is_row = !sample.has_labels && text.find("\r\r\n") == nowhere;
  // Comments aside, since one may hold a time of day.
  while (!text.empty() && !sample.has_index_zero) {
    const std::string_view line = without_comment(take_line(text));
    sample.has_index_zero =
        line.starts_with("0:") || line.find(" 0:") != nowhere || line.find("\t0:") != nowhere;
    if (sample.last_index == 0) {
      const std::string_view before = line.substr(0, line.rfind(':'));
      const Number last = read_number(before.substr(before.find_last_of(" \t") + 1));
      if (last.finite() && before.size() < line.size()) sample.last_index = last.value;
    }
  }
  return sample;
}

std::unique_ptr<RowSource> open_libsvm(std::unique_ptr<Input> input) {
  FileSample sample = sample_libsvm(input->text().head(), input->options);
  return text_source(std::move(input), std::move(sample));
}

void parse_libsvm(std::string_view text, const FileSample& sample, const ParsePlan& plan,
                  Tokens& tokens, Chunk& chunk) {
  tokens.cut(text, {{' ', '\t', ':'}}, {});
  chunk.rows.sparse = true;
  Parser(text, sample, plan, tokens, chunk).run();
}

}  // namespace rosenblatt
