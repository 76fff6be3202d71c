// The cause and the remedy for each way in which delimited text cannot be used.

#include "read/csv/errors.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "read/csv/dialect_detection.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

std::string shown(char separator) {
  if (separator == '\t') return "tabs";
  return separator == any_space ? "spaces" : in_quotes({&separator, 1});
}

std::string either_decimal_mark() {
  return fmt::format("{} or {}", option_with("decimal", "point"), option_with("decimal", "comma"));
}

}  // namespace

std::string header_or_data() {
  return fmt::format("this row looks like a header, but may as well be data; pass {} or {}",
                     option_on("header"), option_off("header"));
}

std::string separator_changes(char from, char to) {
  return fmt::format(
      "the separator changes here from {} to {}; use one throughout, give the parts as separate "
      "files, or skip lines that are no data with {}",
      shown(from), shown(to), option_name("skip_lines"));
}

std::string stray_quote() {
  return "a quote opens here and never closes, or takes in the rows below; remove it, or put the "
         "cell in quotes and double those inside it";
}

std::string ambiguous_number(std::string_view cell) {
  return fmt::format(
      "{} is ambiguous: its mark may be a decimal mark or may group thousands; say which mark is "
      "the decimal one with {}",
      in_quotes(cell), either_decimal_mark());
}

std::string ragged_row(std::string_view line, std::size_t cells, const FileSample& sample) {
  const std::size_t width = sample.names.size();
  const std::optional<OtherSeparator> other = other_separator(line, sample.separator, width);
  if (other && (other->between_numbers || (cells == 1 && other->mark != any_space))) {
    return separator_changes(sample.separator, other->mark);
  }
  const std::string expected =
      fmt::format("the {} has {}", sample.header ? "header" : "first row", grouped(width));
  if (cells < width) {
    return fmt::format(
        "the row has {}, but {}; complete or remove it (an empty cell still needs its separator)",
        counted(cells, "cell"), expected);
  }
  return fmt::format(
      "the row has {} or more, but {}; put quotes round a cell that holds the separator, name "
      "the right one with {}, or skip a title with {}",
      counted(cells, "cell"), expected, option_name("separator"), option_name("skip_lines"));
}

std::string totals_row(std::string_view heading) {
  return fmt::format("{} starts a totals row, which is not data; remove the row",
                     in_quotes(heading));
}

std::string repeated_header() {
  return "the header is repeated here; remove this row, or give the parts as separate files";
}

std::string missing_number() {
  return "a number is missing, and nothing is known to stand in for it; fill it in";
}

std::string negative_weight(std::string_view cell) {
  return fmt::format("the weight {} is negative; give 0 or more", in_quotes(cell));
}

std::string not_a_number(std::span<const std::string_view> row, std::size_t column,
                         const FileSample& sample, const ParsePlan& plan) {
  const std::string_view cell = row[column];
  const std::string where = sample.header ? " in " + in_quotes(sample.names[column]) : "";
  const Number::Kind kind = read_number(cell, sample.style).kind;
  if (kind == Number::Kind::ambiguous) return ambiguous_number(cell);
  if (kind == Number::Kind::infinite) {
    return fmt::format("{}{} is infinite or too large; give a finite number, or leave it blank",
                       in_quotes(cell), where);
  }
  if (looks_numeric(cell)) {
    return fmt::format(
        "{}{} is not a number with a decimal {}, as this file was taken to have; use one decimal "
        "mark throughout, and name it with {}",
        in_quotes(cell), where, sample.style.point == '.' ? "point" : "comma",
        either_decimal_mark());
  }
  if (means_total(row[0])) return totals_row(row[0]);
  if (sample.header && cell == sample.names[column]) return repeated_header();
  const auto numeric_columns =
      std::ranges::count(plan.fields, ColumnPlan::Role::number, &ColumnPlan::role);
  if (numeric_columns > 1 && std::ranges::none_of(row, looks_numeric)) {
    return fmt::format(
        "{}{} is not a number, nor is anything in its row: a units row, a note or a second header? "
        "Remove the row, or use {} and {} to say where the table starts",
        in_quotes(cell), where, option_name("skip_lines"), option_on("header"));
  }
  return fmt::format(
      "{}{} is not a number, but the column is numeric; correct it, name it as a blank with {}{}",
      in_quotes(cell), where, option_name("missing"),
      plan.typed_by_model
          ? ", or remove the row"
          : ", or read the column as categories with " + option_with("categorical", column + 1));
}

}  // namespace rosenblatt
