#include "io/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "io/complaints.hpp"
#include "io/records.hpp"
#include "io/words.hpp"
#include "rosenblatt/schema.hpp"

namespace rosenblatt {
namespace {

using Role = Field::Role;

/// A line whose tokens are its cells.
struct TokenRow {
  const Tokens& tokens;
  std::size_t first;

  [[nodiscard]] const double* numbers() const { return tokens.numbers() + first; }
  [[nodiscard]] std::string_view text(std::size_t column) const {
    const std::string_view cell = tokens.text(first + column);
    return trim(cell.starts_with('"') ? cell.substr(1, cell.size() - 2) : cell);
  }
};

/// Any record.
struct RecordRow {
  std::span<const std::string_view> cells;
  const double* unread;

  [[nodiscard]] const double* numbers() const { return unread; }
  [[nodiscard]] std::string_view text(std::size_t column) const { return cells[column]; }
};

/// Neighbouring numeric columns that go to neighbouring slots.
struct Run {
  std::size_t column;
  std::size_t slot;
  std::size_t count;
};

/// Copies numbers, and says whether none of them is NaN.
bool copy_numbers(const double* from, std::size_t count, double* to) {
  // A number read from a token is below 2^80, so only NaN has both of these exponent bits.
  std::uint64_t marks = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto bits = std::bit_cast<std::uint64_t>(to[i] = from[i]);
    marks |= bits & (bits << 1U);
  }
  return (marks >> 62U & 1U) == 0;
}

class Parser {
 public:
  Parser(std::string_view text, const Sample& sample, const Plan& plan,
         std::span<const std::string> missing, const Tokens& tokens, Block& block)
      : text_(text),
        sample_(sample),
        plan_(plan),
        missing_(missing),
        tokens_(tokens),
        block_(block),
        rows_(block.rows),
        width_(plan.fields.size()),
        has_quotes_(text.find('"') != std::string_view::npos),
        reader_(sample.separator) {
    rows_.width = plan.slots;
    for (std::size_t c = 0; c < width_; ++c) {
      const Field& field = plan.fields[c];
      if (field.role == Role::label && plan.reads_labels) {
        label_ = c;
      } else if (field.role != Role::number) {
        others_.push_back(c);
      } else if (!runs_.empty() && runs_.back().column + runs_.back().count == c &&
                 runs_.back().slot + runs_.back().count == field.slot) {
        ++runs_.back().count;
      } else {
        runs_.push_back({c, field.slot, 1});
      }
    }
  }

  void run() {
    try {
      if (label_ && sample_.header)
        header_label_ = code_of(block_.labels, 0, sample_.names[*label_]);
      take_lines();
      note_last_heading();
    } catch (const DataError& error) {
      block_.fault.emplace(error.cause(), Place{"", block_.lines, column_ + 1});
    }
    rows_.values.resize(rows_.count * rows_.width);
  }

 private:
  void take_lines() {
    std::size_t first = 0;
    // A record with line ends inside it takes the text up to here.
    std::size_t taken = 0;
    for (const std::size_t last : tokens_.line_ends()) {
      line_start_ = tokens_.start(first);
      if (line_start_ >= taken && !tokens_.splits_line_end(first)) {
        if (is_regular(first, last)) {
          take_row(TokenRow{tokens_, first});
          ++block_.lines;
        } else {
          taken = take_record();
        }
      }
      first = last + 1;
    }
  }

  [[nodiscard]] bool is_regular(std::size_t first, std::size_t last) const {
    const bool ends_blank = std::ranges::all_of(tokens_.text(last), is_space);
    if (ends_blank && (last - first == width_ || sample_.separator == any_space)) --last;
    if (last + 1 - first != width_) return false;
    const double* numbers = tokens_.numbers();
    if (std::isnan(numbers[first])) {
      // It may be a comment, or a row of bare separators.
      const std::string_view cell = trim(tokens_.text(first));
      if (cell.empty() || opens_comment(cell) || cell.starts_with("\"#")) return false;
      if (cell.front() == '"' &&
          (cell.size() < 3 || trim(cell.substr(1, cell.size() - 2)).empty())) {
        return false;
      }
    }
    if (!has_quotes_) return true;
    for (std::size_t token = first; token <= last; ++token) {
      if (!std::isnan(numbers[token])) continue;
      const std::string_view cell = tokens_.text(token);
      const auto quotes = std::ranges::count(cell, '"');
      const bool enclosed = quotes == 2 && cell.front() == '"' && cell.back() == '"';
      if (quotes != 0 && !enclosed) return false;
    }
    return true;
  }

  /// Returns where the record ends.
  std::size_t take_record() {
    std::string_view rest = text_.substr(line_start_);
    const bool closed = reader_.read(rest, limits::columns);
    const auto cells = reader_.cells();
    column_ = cells.size();
    if (!closed) throw DataError("a quote opens here and never closes; close or remove it");
    const auto filled = static_cast<std::size_t>(
        cells.rend() -
        std::find_if_not(cells.rbegin(), cells.rend(), std::mem_fn(&std::string_view::empty)));
    const bool fits = cells.size() >= width_ && filled <= width_ && cells.size() <= limits::columns;
    const bool is_comment =
        filled > 0 && opens_comment(cells[0]) && (!fits || plan_.fields[0].role == Role::number);
    // In a file of one column, `""` is how a blank cell differs from a blank line.
    const bool is_row = filled > 0 ? !is_comment : width_ == 1 && !reader_.enclosed().empty();
    if (is_row || cells.size() > limits::columns) {
      if (!fits) refuse_width(cells);
      unread_.resize(width_, blank_cell);
      take_row(RecordRow{cells, unread_.data()});
    }
    block_.lines += reader_.lines();
    return text_.size() - rest.size();
  }

  [[noreturn]] void refuse_width(std::span<const std::string_view> cells) {
    for (column_ = 0; column_ < cells.size(); ++column_) check_text(cells[column_]);
    column_ = means_total(cells[0]) ? 0 : std::min(cells.size(), width_);
    throw DataError(means_total(cells[0]) ? totals_row(cells[0])
                                          : ragged_row(cells.size(), sample_));
  }

  template <class Row>
  void take_row(const Row& row) {
    rows_.values.resize((rows_.count + 1) * rows_.width);
    double* out = rows_.values.data() + (rows_.count * rows_.width);
    const double* numbers = row.numbers();
    for (const Run& run : runs_) {
      if (copy_numbers(numbers + run.column, run.count, out + run.slot)) continue;
      for (std::size_t i = 0; i < run.count; ++i) {
        if (std::isnan(out[run.slot + i])) out[run.slot + i] = number_cell(row, run.column + i);
      }
    }
    last_row_ = {line_start_, block_.lines};
    const std::uint32_t label = label_ ? code_of(block_.labels, 0, row.text(column_ = *label_)) : 0;
    if (label == header_label_) refuse_repeated_header(row);
    if (label == no_word) {
      block_.skipped.push_back(static_cast<std::uint32_t>(rows_.count + block_.skipped.size()));
      return;
    }
    std::optional<double> weight;
    for (const std::size_t column : others_) {
      const Field& field = plan_.fields[column_ = column];
      if (field.role == Role::weight) {
        weight = weight_cell(row, column);
      } else if (field.has_slot()) {
        out[field.slot] = word_or_number(field, row.text(column));
      } else if (std::isnan(numbers[column])) {
        check_text(row.text(column));
      }
    }
    if (weight) rows_.weights.push_back(*weight);
    if (label_) rows_.labels.push_back(static_cast<std::int32_t>(label));
    block_.row_lines.push_back(static_cast<std::uint32_t>(block_.lines));
    ++rows_.count;
  }

  template <class Row>
  void refuse_repeated_header(const Row& row) const {
    for (std::size_t c = 0; c < width_; ++c) {
      if (row.text(c) != sample_.names[c]) return;
    }
    throw DataError(repeated_header());
  }

  template <class Row>
  double number_cell(const Row& row, std::size_t column) {
    const std::string_view text = row.text(column);
    const Number number = read_number(text, sample_.style);
    if (number.finite() && (missing_.empty() || !is_blank(text, missing_))) return number.value;
    column_ = column;
    if (is_blank_number(text, missing_)) {
      if (!plan_.fields[column].may_be_blank) {
        throw DataError("a number is missing, and nothing is known to stand in for it; fill it in");
      }
      rows_.plain = false;
      return blank_cell;
    }
    check_text(text);
    std::vector<std::string_view> cells(width_);
    for (std::size_t c = 0; c < width_; ++c) cells[c] = row.text(c);
    throw DataError(not_a_number(cells, column, sample_, plan_));
  }

  template <class Row>
  double weight_cell(const Row& row, std::size_t column) {
    const double weight = number_cell(row, column);
    if (weight >= 0) return weight;
    throw DataError(
        fmt::format("the weight {} is negative; give 0 or more", in_quotes(row.text(column))));
  }

  double word_or_number(const Field& field, std::string_view text) {
    if (field.role == Role::undecided) {
      const Number number = read_number(text, sample_.style);
      if (number.finite() && !is_blank(text, missing_)) return number.value;
      if (is_blank_number(text, missing_)) text = {};
    }
    rows_.plain = false;
    return word_cell(code_of(block_.words, field.slot, text));
  }

  /// `no_word` for a blank. Each distinct word is looked into once.
  std::uint32_t code_of(Dictionary& dictionary, std::uint32_t slot, std::string_view text) {
    std::vector<std::uint32_t>& meanings = &dictionary == &block_.labels ? labels_ : words_;
    const std::uint32_t code = dictionary.code(slot, text);
    if (code < meanings.size()) return meanings[code];
    check_text(text);
    meanings.push_back(is_blank(text, missing_) ? no_word : code);
    if (sample_.style.point == ',' && text.find(',') != std::string_view::npos &&
        text.find('.') == std::string_view::npos && read_number(text, sample_.style).finite()) {
      std::string with_point(text);
      std::ranges::replace(with_point, ',', '.');
      const std::uint32_t respelt = code_of(dictionary, slot, with_point);
      meanings[code] = respelt;
    }
    return meanings[code];
  }

  void note_last_heading() {
    if (!last_row_) return;
    std::string_view rest = text_.substr(last_row_->first);
    reader_.read(rest, 0);
    block_.last_heading.emplace(reader_.cells()[0], last_row_->second);
  }

  std::string_view text_;
  const Sample& sample_;
  const Plan& plan_;
  std::span<const std::string> missing_;
  const Tokens& tokens_;
  Block& block_;
  ParsedRows& rows_;
  std::size_t width_;
  bool has_quotes_;
  RecordReader reader_;

  std::vector<Run> runs_;
  std::optional<std::size_t> label_;
  /// The code that the header's own label cell would get.
  std::optional<std::uint32_t> header_label_;
  std::vector<std::size_t> others_;
  std::vector<double> unread_;
  std::vector<std::uint32_t> words_;
  std::vector<std::uint32_t> labels_;

  std::size_t line_start_ = 0;
  /// Of the cell in hand, from 0.
  std::size_t column_ = 0;
  /// Its offset, and the lines before it.
  std::optional<std::pair<std::size_t, std::size_t>> last_row_;
};

}  // namespace

void parse_csv(std::string_view text, const Sample& sample, const Plan& plan,
               std::span<const std::string> missing, Tokens& tokens, Block& block) {
  const char mark = sample.separator;
  // Only its first record can make a piece this long. See that it is no sea of separators before
  // making a token of each.
  if (std::string_view first = text; text.size() > 4 * limits::columns) {
    RecordReader reader(mark);
    if (reader.read(first, limits::columns) && reader.cells().size() > limits::columns) {
      block.fault.emplace(ragged_row(reader.cells().size(), sample),
                          Place{"", 0, plan.fields.size() + 1});
      return;
    }
  }
  const bool spaced = mark == any_space;
  tokens.cut(text, {{mark, mark, spaced ? '\t' : mark}, spaced}, sample.style.point, true);
  for (const std::string& word : missing) {
    // A code such as -999 must be looked at as text.
    const Number code = read_number(word, sample.style);
    if (code.finite()) tokens.unread(code.value);
  }
  Parser(text, sample, plan, missing, tokens, block).run();
}

}  // namespace rosenblatt
