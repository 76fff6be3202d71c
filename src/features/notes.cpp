#include <fmt/format.h>

#include <algorithm>

#include "rosenblatt/table.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"

namespace rosenblatt {
namespace {

std::string shown(const std::string& name) {
  constexpr std::size_t columns = 40;
  return shorten(terminal_safe(name), columns);
}

std::string separated_by(char separator) {
  switch (separator) {
    case ',':
      return "comma-separated";
    case ';':
      return "semicolon-separated";
    case '\t':
      return "tab-separated";
    case ' ':
      return "space-separated";
    default:
      return fmt::format("separated by '{}'", terminal_safe({&separator, 1}));
  }
}

std::string column_types(const Notes& notes) {
  if (notes.categorical_columns == 0) return counted(notes.numeric_columns, "numeric column");
  const std::string categorical = counted(notes.categorical_columns, "categorical column");
  return fmt::format(
      "{}{}, as {}",
      notes.numeric_columns == 0 ? "" : grouped(notes.numeric_columns) + " numeric and ",
      categorical, counted(notes.features, "feature"));
}

}  // namespace

std::string summary(const Notes& notes) {
  if (notes.format == Format::libsvm) return "LIBSVM; " + counted(notes.features, "feature");
  std::string label;
  if (notes.label_column != 0) {
    label = notes.label_name.empty() ? fmt::format("label: column {}; ", notes.label_column)
                                     : fmt::format("label: {} (column {}); ",
                                                   shown(notes.label_name), notes.label_column);
  }
  if (!notes.description.empty()) {
    return fmt::format("{}; {}{}", terminal_safe(notes.description), label, column_types(notes));
  }
  return fmt::format("{}, {}{}; {}{}", separated_by(notes.separator),
                     notes.decimal == Decimal::comma ? "decimal commas, " : "",
                     notes.header ? "with a header" : "no header", label, column_types(notes));
}

std::vector<std::string> remarks(const Notes& notes) {
  std::vector<std::string> lines;
  const auto count = [&lines](std::uint64_t number, const char* noun, const char* rest) {
    if (number > 0) lines.push_back(fmt::format("{} {}", counted(number, noun), rest));
  };
  const auto columns = [&lines](std::vector<std::string> names, const char* noun) {
    if (names.empty()) return;
    std::ranges::transform(names, names.begin(), shown);
    lines.push_back(fmt::format("{} left out: {}", counted(names.size(), noun), listed(names)));
  };
  const auto cells = [&lines](const std::vector<Notes::Count>& counts, const char* noun,
                              const char* rest) {
    std::uint64_t total = 0;
    std::vector<std::string> where;
    for (const auto& [column, number] : counts) {
      total += number;
      where.push_back(counts.size() == 1 ? shown(column)
                                         : fmt::format("{} ({})", shown(column), grouped(number)));
    }
    if (total > 0)
      lines.push_back(fmt::format("{} {}: {}", counted(total, noun), rest, listed(where)));
  };
  count(notes.skipped_lines, "line", "above the table skipped");
  count(notes.unlabelled_rows, "row", "without a label skipped");
  columns(notes.identifiers, "identifier column");
  columns(notes.empty_columns, "empty column");
  columns(notes.ignored_columns, "ignored column");
  cells(notes.blanks, "missing value", "imputed");
  cells(notes.respelt, "cell", "matched to a category with other case or punctuation");
  cells(notes.unseen_categories, "cell", "with an unseen category");
  count(notes.unseen_indices, "value", "at unseen indices left out");
  return lines;
}

}  // namespace rosenblatt
