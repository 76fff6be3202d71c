#include "read/csv/errors.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "read/csv/dialect_detection.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {

std::string ragged_row(std::size_t cells, const FileSample& sample) {
  const std::size_t width = sample.names.size();
  const std::string expected =
      fmt::format("the {} has {}", sample.header ? "header" : "first row", grouped(width));
  if (cells < width) {
    return fmt::format(
        "the row has {}, but {}; complete or remove it (an empty cell still needs its separator)",
        counted(cells, "cell"), expected);
  }
  return fmt::format(
      "the row has {} or more, but {}; put quotes round a cell that holds the separator, name "
      "the right one with --separator, or skip a title with --skip-lines",
      counted(cells, "cell"), expected);
}

std::string totals_row(std::string_view heading) {
  return fmt::format("{} starts a totals row, which is not data; remove the row",
                     in_quotes(heading));
}

std::string repeated_header() {
  return "the header is repeated here; remove this row, or give the parts as separate files";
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
        "mark throughout, and name it with --decimal point or --decimal comma",
        in_quotes(cell), where, sample.style.point == '.' ? "point" : "comma");
  }
  if (means_total(row[0])) return totals_row(row[0]);
  if (sample.header && cell == sample.names[column]) return repeated_header();
  const auto numeric_columns =
      std::ranges::count(plan.fields, ColumnPlan::Role::number, &ColumnPlan::role);
  if (numeric_columns > 1 && std::ranges::none_of(row, looks_numeric)) {
    return fmt::format(
        "{}{} is not a number, nor is anything in its row: a units row, a note or a second header? "
        "Remove "
        "the row, or use --skip-lines and --header to say where the table starts",
        in_quotes(cell), where);
  }
  return fmt::format(
      "{}{} is not a number, but the column is numeric; correct it, name it as a blank with "
      "--missing{}",
      in_quotes(cell), where,
      plan.typed_by_model
          ? ", or remove the row"
          : fmt::format(", or read the column as categories with --categorical {}", column + 1));
}

}  // namespace rosenblatt
