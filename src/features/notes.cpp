// Puts the Notes on an input into words.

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
  std::vector<std::pair<std::size_t, std::string>> kinds{{notes.numeric_columns, "numeric"},
                                                         {notes.categorical_columns, "categorical"},
                                                         {notes.date_columns, "date"},
                                                         {notes.text_columns, "text"}};
  std::erase_if(kinds, [](const auto& kind) { return kind.first == 0; });
  if (kinds.empty() || kinds.back().second == "numeric") {
    return counted(notes.numeric_columns, "numeric column");
  }
  std::string text;
  for (std::size_t k = 0; k + 1 < kinds.size(); ++k) {
    text += fmt::format("{} {}{}", grouped(kinds[k].first), kinds[k].second,
                        k + 2 < kinds.size() ? ", " : " and ");
  }
  return fmt::format("{}{}, as {}", text,
                     counted(kinds.back().first, kinds.back().second + " column"),
                     counted(notes.features, "feature"));
}

}  // namespace

std::string summary(const Notes& notes) {
  std::string label;
  if (!notes.label_file.empty()) {
    label = fmt::format("labels: {}; ", terminal_safe(notes.label_file));
  } else if (notes.label_column != 0) {
    label = notes.label_name.empty() ? fmt::format("label: column {}; ", notes.label_column)
                                     : fmt::format("label: {} (column {}); ",
                                                   shown(notes.label_name), notes.label_column);
  }
  if (notes.format == Format::libsvm) {
    return fmt::format("{}; {}{}",
                       notes.description.empty() ? "LIBSVM" : terminal_safe(notes.description),
                       label, counted(notes.features, "feature"));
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
  if (notes.header_unused) lines.emplace_back("the first row was taken for a header");
  count(notes.unlabelled_rows, "row", "without a label skipped");
  if (notes.unlabelled_rows > 0 && !notes.blank_label.empty()) {
    lines.back() += fmt::format("; if {} is a class, put it in quotes or pass {}",
                                shown(notes.blank_label), option_with("missing", "'?'"));
  }
  columns(notes.identifiers, "identifier column");
  columns(notes.empty_columns, "empty column");
  columns(notes.ignored_columns, "ignored column");
  cells(notes.blanks, "missing value", notes.keep_blanks ? "kept as such" : "imputed");
  cells(notes.respelt, "cell", "matched to a category with other case or punctuation");
  cells(notes.unseen_categories, "cell", "with an unseen category");
  cells(notes.pooled, "cell", "with a very rare or new category pooled");
  for (const auto& [column, number] : notes.new_categories) {
    lines.push_back(fmt::format("{} taken in: {}",
                                counted(number, "new category", "new categories"), shown(column)));
  }
  for (const std::string& column : notes.ambiguous_dates) {
    lines.push_back(
        fmt::format("day and month cannot be told apart in {}, so the month was taken "
                    "to come first; if it is the day, pass {}",
                    shown(column), option_on("day_first")));
  }
  for (const auto& [column, value, place] :
       std::span(notes.outliers).first(std::min<std::size_t>(notes.outliers.size(), 5))) {
    lines.push_back(
        fmt::format("outlier: {} is {} in line {} of {}, far beyond the rest of the column",
                    shown(column), short_number(value), place.line, terminal_safe(place.file)));
  }
  count(notes.unseen_indices, "value", "at unseen indices left out");
  return lines;
}

}  // namespace rosenblatt
