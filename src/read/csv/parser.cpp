// Parses the rows of delimited text into cells. A regular line is taken from its tokens, whose
// numbers are already read, and any other record through RecordReader.

#include "read/csv/parser.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "read/csv/dialect_detection.hpp"
#include "read/csv/errors.hpp"
#include "read/csv/records.hpp"
#include "read/csv/word_cache.hpp"
#include "rosenblatt/schema.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using Role = ColumnPlan::Role;

/// A line whose tokens are its cells.
struct TokenRow {
  const Tokens& tokens;
  std::size_t first;
  /// The row's own part of `tokens.unread()`, and what follows.
  const std::uint32_t* unread;

  [[nodiscard]] const double* numbers() const { return tokens.numbers() + first; }
  [[nodiscard]] std::size_t unread_column(std::size_t k) const { return unread[k] - first; }
  [[nodiscard]] bool is_quoted(std::size_t column) const {
    return tokens.text(first + column).starts_with('"');
  }
  [[nodiscard]] std::string_view as_typed(std::size_t column) const {
    const std::string_view cell = tokens.text(first + column);
    return cell.starts_with('"') ? cell.substr(1, cell.size() - 2) : cell;
  }
  [[nodiscard]] std::string_view text(std::size_t column) const { return trim(as_typed(column)); }
};

/// Any record. None of its numbers is read yet.
struct RecordRow {
  std::span<const std::string_view> cells;
  std::span<const std::size_t> enclosed;

  [[nodiscard]] bool is_quoted(std::size_t column) const {
    return std::ranges::binary_search(enclosed, column);
  }
  [[nodiscard]] static std::size_t unread_column(std::size_t k) { return k; }
  [[nodiscard]] std::string_view text(std::size_t column) const { return cells[column]; }
};

/// Neighbouring numeric columns that go to neighbouring slots.
struct Run {
  std::size_t column;
  std::size_t slot;
  std::size_t count;
};

constexpr std::size_t copy_step = 4;

/// Copies whole steps, and so up to three numbers too many.
void copy_numbers(const double* from, std::size_t count, double* to) {
  if (count > 4 * copy_step) {
    std::memcpy(to, from, count * sizeof(double));
    return;
  }
  for (std::size_t i = 0; i < count; i += copy_step) {
    std::memcpy(to + i, from + i, copy_step * sizeof(double));
  }
}

/// False for the first cell of what may be a comment, or a row of bare separators.
bool starts_row(std::string_view cell) {
  if (cell.empty() || opens_comment(cell) || cell.starts_with("\"#")) return false;
  return cell.front() != '"' ||
         (cell.size() >= 3 && !trim(cell.substr(1, cell.size() - 2)).empty());
}

bool is_bare_or_enclosed(std::string_view cell) {
  const auto quotes = std::ranges::count(cell, '"');
  return quotes == 0 || (quotes == 2 && cell.front() == '"' && cell.back() == '"');
}

class Parser {
 public:
  Parser(std::string_view text, const FileSample& sample, const ParsePlan& plan,
         std::span<const std::string> missing, std::span<const double> codes, const Tokens& tokens,
         Chunk& chunk)
      : text_(text),
        sample_(sample),
        plan_(plan),
        missing_(missing),
        codes_(codes),
        tokens_(tokens),
        chunk_(chunk),
        rows_(chunk.rows),
        width_(plan.fields.size()),
        has_quotes_(text.find('"') != std::string_view::npos),
        reader_(syntax_of(sample)),
        untrimmed_(syntax_of(sample), false) {
    rows_.width = plan.slots;
    for (std::size_t c = 0; c < width_; ++c) {
      const ColumnPlan& field = plan.fields[c];
      if (field.role == Role::label && plan.reads_labels) {
        label_ = c;
      } else if (field.role == Role::weight) {
        weight_ = c;
      } else if (field.role == Role::text) {
        texts_.push_back(c);
      } else if (field.role != Role::number) {
        if (field.has_slot()) worded_.push_back(c);
      } else if (!runs_.empty() && runs_.back().column + runs_.back().count == c &&
                 runs_.back().slot + runs_.back().count == field.slot) {
        ++runs_.back().count;
      } else {
        runs_.push_back({c, field.slot, 1});
      }
    }
    // What one run copies too many, a later one overwrites.
    std::ranges::sort(runs_, {}, &Run::slot);
  }

  void run() {
    // Each cell takes at least one token.
    resize(tokens_.size() / width_, copy_step);
    if (label_ && sample_.header) header_label_ = code_of(chunk_.labels, 0, sample_.names[*label_]);
    take_lines();
    note_last_heading();
    resize(rows_.count, 0);
  }

 private:
  void resize(std::size_t rows, std::size_t spare_values) {
    rows_.values.resize((rows * rows_.width) + spare_values);
    if (label_) rows_.labels.resize(rows);
    if (weight_) rows_.weights.resize(rows);
    chunk_.row_lines.resize(rows);
  }

  void take_lines() {
    std::size_t first = 0;
    const std::uint32_t* unread = tokens_.unread();
    // A record with line ends inside it takes the text up to here.
    std::size_t taken = 0;
    for (const std::size_t last : tokens_.line_ends()) {
      line_start_ = tokens_.start(first);
      if (line_start_ >= taken && !tokens_.splits_line_end(first)) {
        try {
          if (const TokenRow row{tokens_, first, unread}; is_regular(row, last)) {
            take_row(row);
            ++chunk_.lines;
          } else {
            taken = take_record();
          }
        } catch (const DataError& error) {
          if (!chunk_.note_fault(error, column_ + 1, plan_)) return;
          taken = pass_bad_record();
        }
      }
      first = last + 1;
      while (*unread < first) ++unread;
    }
  }

  [[nodiscard]] bool is_regular(const TokenRow& row, std::size_t last) const {
    std::size_t cells = last + 1 - row.first;
    if ((cells == width_ + 1 || sample_.separator == any_space) &&
        std::ranges::all_of(tokens_.text(last), is_space)) {
      --cells;
    }
    if (cells != width_) return false;
    if (row.unread_column(0) == 0 && !starts_row(trim(tokens_.text(row.first)))) return false;
    for (std::size_t k = 0; sample_.quoting == Quoting::single && row.unread_column(k) < width_;
         ++k) {
      if (tokens_.text(row.unread[k]).find_first_of("'\"") != std::string_view::npos) return false;
    }
    for (std::size_t k = 0; has_quotes_ && row.unread_column(k) < width_; ++k) {
      if (!is_bare_or_enclosed(tokens_.text(row.unread[k]))) return false;
    }
    return true;
  }

  /// Whether a record of the right width, which opens like a comment, is one. It is if rows start
  /// with a number. But where each row is answered, a column that is left out may hold any id.
  [[nodiscard]] bool is_full_comment(std::string_view first_cell) {
    const Role role = plan_.fields[0].role;
    if (role != Role::skip) return role == Role::number;
    if (plan_.lists_bad_rows && may_be_id(first_cell)) return false;
    if (!skips_numbers_) skips_numbers_ = holds_numbers(sample_, 0, missing_);
    return *skips_numbers_;
  }

  /// Returns where the record ends.
  std::size_t take_record() {
    std::string_view rest = text_.substr(line_start_);
    const bool closed = reader_.read(rest, limits::columns);
    column_ = reader_.cells().size();
    if (!closed) throw DataError(stray_quote());
    reader_.close_gaps();
    const auto cells = reader_.cells();
    const auto filled = static_cast<std::size_t>(
        cells.rend() -
        std::find_if_not(cells.rbegin(), cells.rend(), std::mem_fn(&std::string_view::empty)));
    const bool fits = cells.size() >= width_ && filled <= width_ && cells.size() <= limits::columns;
    const bool is_comment =
        filled > 0 && opens_comment(cells[0]) && (!fits || is_full_comment(cells[0]));
    const bool is_blank_row =
        filled == 0 &&
        (width_ > 1 ? fits
                    : !reader_.enclosed().empty() || cells.size() > 1 || sample_.empty_line_is_row);
    const bool is_row = is_blank_row || (filled > 0 && !is_comment);
    if (is_row || cells.size() > limits::columns) {
      // An empty line has no cells at all where spaces separate them.
      static constexpr std::array<std::string_view, 1> lone_blank{};
      const bool is_lone_blank = is_blank_row && width_ == 1;
      if (!fits && !is_lone_blank) refuse_width(cells);
      take_row(RecordRow{is_lone_blank ? lone_blank : cells, reader_.enclosed()});
    }
    chunk_.lines += reader_.lines();
    return text_.size() - rest.size();
  }

  /// Returns where the record ends. One with a stray quote ends with its line.
  std::size_t pass_bad_record() {
    rows_.keep_texts(rows_.count * texts_.size());
    keep_cells_of_record();
    std::string_view rest = text_.substr(line_start_);
    const bool closed = reader_.read(rest, limits::columns);
    if (!closed) take_line(rest);
    chunk_.lines += closed ? reader_.lines() : 1;
    return text_.size() - rest.size();
  }

  /// Between bars, spaces only line up the columns of a printed table.
  void keep(std::string_view cell) {
    chunk_.kept.add(sample_.separator == '|' ? trim(cell) : cell);
  }

  void keep_cells_of_record() {
    if (plan_.kept.empty()) return;
    std::string_view rest = text_.substr(line_start_);
    untrimmed_.read(rest, limits::columns);
    untrimmed_.close_gaps();
    const auto cells = untrimmed_.cells();
    for (const std::size_t c : plan_.kept) keep(c < cells.size() ? cells[c] : "");
  }

  [[noreturn]] void refuse_width(std::span<const std::string_view> cells) {
    for (column_ = 0; column_ < cells.size(); ++column_) check_text(cells[column_]);
    column_ = means_total(cells[0]) ? 0 : std::min(cells.size(), width_);
    std::string_view rest = text_.substr(line_start_);
    throw DataError(means_total(cells[0]) ? totals_row(cells[0])
                                          : ragged_row(take_line(rest), cells.size(), sample_));
  }

  template <class Row>
  void take_row(const Row& row) {
    double* out = rows_.values.data() + (rows_.count * rows_.width);
    if constexpr (std::is_same_v<Row, TokenRow>) {
      for (const Run& run : runs_)
        copy_numbers(row.numbers() + run.column, run.count, out + run.slot);
    }
    for (std::size_t k = 0; row.unread_column(k) < width_; ++k) {
      const ColumnPlan& field = plan_.fields[column_ = row.unread_column(k)];
      if (field.role == Role::number) {
        out[field.slot] = number_cell(row, column_);
      } else if (!field.has_slot() && column_ != label_) {
        check_text(row.text(column_));
      }
    }
    last_row_ = {line_start_, chunk_.lines};
    if (label_) {
      std::uint32_t label = code_at(row, *label_, chunk_.labels, 0);
      if (label == header_label_) refuse_repeated_header(row);
      if (label == no_word) label = blank_label(row.text(*label_), row.is_quoted(*label_));
      if (label == no_word) {
        chunk_.skipped.push_back(static_cast<std::uint32_t>(rows_.count + chunk_.skipped.size()));
        return;
      }
      rows_.labels[rows_.count] = static_cast<std::int32_t>(label);
    }
    for (const std::size_t column : worded_) {
      out[plan_.fields[column].slot] = word_or_number(row, column);
    }
    for (std::size_t k = 0; k < texts_.size(); ++k) {
      const std::string_view text = row.text(column_ = texts_[k]);
      check_text(text);
      out[plan_.fields[column_].slot] = rows_.add_text(is_blank(text, missing_) ? "" : text, k);
    }
    if (weight_) rows_.weights[rows_.count] = weight_cell(row, *weight_);
    if constexpr (std::is_same_v<Row, TokenRow>) {
      for (const std::size_t column : plan_.kept) keep(row.as_typed(column));
    } else {
      keep_cells_of_record();
    }
    chunk_.row_lines[rows_.count++] = static_cast<std::uint32_t>(chunk_.lines);
  }

  /// `NA` is also Namibia and North America. R tells them from a blank by quotes.
  std::uint32_t blank_label(std::string_view text, bool is_quoted) {
    if (text != "NA" || !missing_.empty()) return no_word;
    if (is_quoted && sample_.quoted_na_is_word) return chunk_.labels.code(0, text);
    chunk_.skipped_word = std::string(text);
    return no_word;
  }

  template <class Row>
  void refuse_repeated_header(const Row& row) {
    for (std::size_t c = 0; c < width_; ++c) {
      if (row.text(c) != sample_.names[c]) return;
    }
    column_ = label_.value_or(0);
    throw DataError(repeated_header());
  }

  [[nodiscard]] bool is_code(double value) const {
    return std::ranges::find(codes_, value) != codes_.end();
  }

  template <class Row>
  double number_cell(const Row& row, std::size_t column) {
    const std::string_view text = row.text(column);
    const Number number = read_number(text, sample_.style);
    if (number.finite() && !is_code(number.value)) return number.value;
    column_ = column;
    if (number.finite() || is_blank_number(text, missing_)) {
      if (!plan_.fields[column].may_be_blank) throw DataError(missing_number());
      rows_.plain = false;
      return blank_cell;
    }
    check_text(text);
    std::vector<std::string_view> cells(width_);
    for (std::size_t c = 0; c < width_; ++c) cells[c] = row.text(c);
    const bool row_is_at_fault = means_total(cells[0]) || text == sample_.names[column] ||
                                 std::ranges::none_of(cells, looks_numeric);
    if (plan_.typed_by_model || row_is_at_fault || column == weight_)
      throw DataError(not_a_number(cells, column, sample_, plan_));
    if (!chunk_.has_refused(column + 1)) {
      chunk_.refusals.emplace_back(not_a_number(cells, column, sample_, plan_),
                                   Place{"", chunk_.lines, column + 1});
    }
    rows_.plain = false;
    return blank_cell;
  }

  template <class Row>
  double weight_cell(const Row& row, std::size_t column) {
    const double weight = number_cell(row, column_ = column);
    if (weight >= 0) return weight;
    throw DataError(negative_weight(row.text(column)));
  }

  template <class Row>
  double word_or_number(const Row& row, std::size_t column) {
    const ColumnPlan& field = plan_.fields[column];
    bool blank = false;
    if (field.role == Role::undecided) {
      const std::string_view text = row.text(column);
      const Number number = read_number(text, sample_.style);
      if (number.finite() && !is_code(number.value)) return number.value;
      blank = number.finite() || is_blank_number(text, missing_);
    }
    rows_.plain = false;
    return blank ? blank_cell : word_cell(code_at(row, column, chunk_.words, field.slot));
  }

  template <class Row>
  std::uint32_t code_at(const Row& row, std::size_t column, Dictionary& dictionary,
                        std::uint32_t slot) {
    const auto find = [&] { return code_of(dictionary, slot, row.text(column_ = column)); };
    if constexpr (std::is_same_v<Row, TokenRow>) {
      return recent_.code(static_cast<std::uint32_t>(column), tokens_.text(row.first + column),
                          find);
    } else {
      return find();
    }
  }

  /// `no_word` for a blank. Each distinct word is looked into once.
  std::uint32_t code_of(Dictionary& dictionary, std::uint32_t slot, std::string_view text) {
    std::vector<std::uint32_t>& meanings = &dictionary == &chunk_.labels ? labels_ : words_;
    const std::uint32_t code = dictionary.code(slot, text);
    if (code < meanings.size()) return meanings[code];
    check_text(text);
    // A database's mark for NULL is no class.
    const bool is_null_label = &dictionary == &chunk_.labels && missing_.empty() && text == "\\N";
    meanings.push_back(is_null_label || is_blank(text, missing_) ? no_word : code);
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
    chunk_.last_heading.emplace(reader_.cells().empty() ? "" : reader_.cells()[0],
                                last_row_->second);
  }

  std::string_view text_;
  const FileSample& sample_;
  const ParsePlan& plan_;
  std::span<const std::string> missing_;
  /// Those of `missing_` that are numbers.
  std::span<const double> codes_;
  const Tokens& tokens_;
  Chunk& chunk_;
  ParsedRows& rows_;
  std::size_t width_;
  bool has_quotes_;
  RecordReader reader_;
  RecordReader untrimmed_;

  std::vector<Run> runs_;
  std::optional<std::size_t> label_;
  /// The code that the header's own label cell would get.
  std::optional<std::uint32_t> header_label_;
  std::optional<std::size_t> weight_;
  std::vector<std::size_t> worded_;
  std::vector<std::size_t> texts_;
  RecentWords recent_;
  std::optional<bool> skips_numbers_;
  std::vector<std::uint32_t> words_;
  std::vector<std::uint32_t> labels_;

  std::size_t line_start_ = 0;
  /// Of the cell in hand, from 0.
  std::size_t column_ = 0;
  /// Its offset, and the lines before it.
  std::optional<std::pair<std::size_t, std::size_t>> last_row_;
};

}  // namespace

void parse_csv(std::string_view text, const FileSample& sample, const ParsePlan& plan,
               std::span<const std::string> missing, Tokens& tokens, Chunk& chunk) {
  const char mark = sample.separator;
  // Only its first record can make a piece this long. Count its cells before making a token of
  // each, which would take far more memory than the text.
  if (std::string_view first = text; text.size() > 4 * limits::columns) {
    RecordReader reader(syntax_of(sample));
    if (reader.read(first, limits::columns) && reader.cells().size() > limits::columns) {
      chunk.fault.emplace(ragged_row({}, reader.cells().size(), sample),
                          Place{"", 0, plan.fields.size() + 1});
      return;
    }
  }
  const bool spaced = mark == any_space;
  // A code for a blank, such as -999, must be looked at as text.
  std::vector<double> codes;
  for (const std::string& word : missing) {
    const Number code = read_number(word, sample.style);
    if (code.finite()) codes.push_back(code.value);
  }
  tokens.cut(text, {{mark, mark, spaced ? '\t' : mark}, spaced}, {sample.style.point, true}, codes);
  Parser(text, sample, plan, missing, codes, tokens, chunk).run();
}

}  // namespace rosenblatt
