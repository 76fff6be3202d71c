// The verdict of `separable` in words.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "console.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"
#include "separable_report.hpp"

namespace rosenblatt::cli {
namespace {

/// Longer lists are cut short; `--json` has them whole.
constexpr std::size_t most_lines = 24;

std::string class_name(const Dataset& data, ClassId id) {
  return terminal_safe(shorten(data.labels.classes[id], 40));
}

std::string row_number(const Dataset& data, RowIndex row) {
  return std::to_string(data.input_row(row) + 1);
}

std::string words(Verdict verdict) {
  return verdict == Verdict::not_separable ? "not separable" : std::string(name_of(verdict));
}

std::string why_ended(Limit limit) {
  if (limit == Limit::time) return "time ran out (see --time-limit)";
  return limit == Limit::size ? "memory ran out (see --memory-mb)" : "precision ran out";
}

std::string more_lines(std::size_t total, std::string_view noun) {
  if (total <= most_lines) return "";
  return fmt::format("  and {} more {}; --json lists them all\n", grouped(total - most_lines),
                     noun);
}

std::string what_was_read(const Dataset& data) {
  std::string text =
      fmt::format("Read {}: {}\n", counted(data.notes.rows, "row"), summary(data.notes));
  for (const std::string& line : spelt(remarks(data.notes))) text += "  " + line + '\n';
  for (const std::string& line : caveats(data.notes)) text += "  " + line + '\n';
  return text + '\n';
}

/// Updates come whole, and the bound is rounded up by a few units in its last place.
std::string update_bound(double bound) {
  return bound < 1e15 ? counted(static_cast<std::uint64_t>(bound), "update")
                      : short_number(bound) + " updates";
}

/// Enough digits that the hyperplane still separates the rows as it is printed.
int digits_needed(const Separability& result) {
  double length = 0;
  for (const double weight : result.weights) length = std::hypot(length, weight);
  const double ratio = std::hypot(1, result.bias / length) * result.radius / result.margin;
  return static_cast<int>(std::clamp(std::log10(ratio) + 2, 6.0, 17.0));
}

std::string hyperplane_table(const Dataset& data, const Separability& result) {
  const std::vector<std::string> names = feature_names(data.schema, result.weights.size());
  const int digits = digits_needed(result);
  TextTable table("lr", 2);
  table.add({"feature", "weight"});
  for (std::size_t j = 0; j < std::min(names.size(), most_lines); ++j) {
    table.add({shorten(names[j], 40), short_number(result.weights[j], digits)});
  }
  table.add({"(bias)", short_number(result.bias, digits)});
  return table.take_text() + more_lines(names.size(), "weights");
}

std::string separable_text(const Dataset& data, const Separability& result) {
  const bool optimal = result.limit == Limit::none;
  std::vector<std::string> support;
  support.reserve(result.support_rows.size());
  for (const RowIndex row : result.support_rows) support.push_back(row_number(data, row));

  std::string text = fmt::format(
      "Separable: this hyperplane has all rows of '{}' on its positive side, and '{}' on the "
      "other.\n\n{}\n",
      class_name(data, 1), class_name(data, 0), hyperplane_table(data, result));
  const std::string at_least = optimal ? "" : "at least ";
  TextTable figures("l");
  figures.add({"Widest margin", at_least + short_number(result.margin)});
  figures.add({optimal ? "Support rows" : "Nearest rows", listed(support, 12)});
  figures.add({"R", short_number(result.radius)});
  figures.add({"γ", at_least + short_number(result.gamma)});
  figures.add({"(R/γ)²", (optimal ? "" : "at most ") + short_number(result.novikoff_bound)});
  text += figures.take_text() + '\n';
  if (std::isfinite(result.novikoff_bound)) {
    text +=
        fmt::format("From a zero start, the plain perceptron converges within {}, in any order.\n",
                    update_bound(result.novikoff_bound));
  }
  if (optimal) return text;
  return text + fmt::format(
                    "The verdict is certain, but {} before the optimum was found. The margin is at "
                    "most {}.\n",
                    why_ended(result.limit), short_number(result.margin_upper_bound));
}

std::string witness_table(const Dataset& data, std::vector<WitnessRow> witness) {
  std::ranges::stable_sort(witness, {},
                           [&](const WitnessRow& term) { return data.labels.ids[term.row]; });
  if (witness.size() > most_lines) {
    std::ranges::stable_sort(witness, std::greater{}, &WitnessRow::weight);
  }
  TextTable table("rll", 2);
  table.add({"row", "class", "weight"});
  for (const WitnessRow& term : std::span(witness).first(std::min(witness.size(), most_lines))) {
    table.add({row_number(data, term.row),
               shorten(data.labels.classes[data.labels.ids[term.row]], 40),
               short_number(term.weight)});
  }
  return table.take_text() + more_lines(witness.size(), "rows");
}

std::string twins(const Dataset& data, const Separability& result) {
  return fmt::format("rows {} and {} are identical but for their labels",
                     row_number(data, result.witness[0].row),
                     row_number(data, result.witness[1].row));
}

std::string inseparable_text(const Dataset& data, const Separability& result) {
  const std::string reason = result.identical_rows
                                 ? twins(data, result)
                                 : fmt::format(
                                       "the same point is a weighted mean of rows of '{}' and of "
                                       "rows of '{}',\nand no hyperplane can have it on both sides",
                                       class_name(data, 0), class_name(data, 1));
  std::vector<std::string> point;
  point.reserve(result.common_point.size());
  for (const double value : result.common_point) point.push_back(short_number(value));
  TextTable figures("l");
  figures.add({"Common point", '(' + listed(point) + ')'});
  figures.add({"Any margin", "at most " + short_number(result.margin_upper_bound, 3) +
                                 ", which is rounding error"});
  return fmt::format(
      "Not separable: {}.\n\n{}\n{}\nThe plain perceptron will never converge on these rows.\n",
      reason, witness_table(data, result.witness), figures.take_text());
}

/// One line of a table of verdicts.
std::vector<std::string> verdict_cells(const Dataset& data, std::vector<std::string> cells,
                                       const Separability& result) {
  cells.push_back(words(result.verdict));
  if (result.verdict == Verdict::separable) {
    const bool optimal = result.limit == Limit::none;
    cells.push_back(fmt::format("margin {0} {1}, γ {0} {2}, (R/γ)² {3} {4}", optimal ? "=" : "≥",
                                short_number(result.margin), short_number(result.gamma),
                                optimal ? "=" : "≤", short_number(result.novikoff_bound)));
  } else if (result.verdict == Verdict::undecided) {
    cells.push_back(why_ended(result.limit) + "; margin ≤ " +
                    short_number(result.margin_upper_bound));
  } else if (result.identical_rows) {
    cells.push_back(twins(data, result));
  } else {
    std::vector<std::string> rows;
    rows.reserve(result.witness.size());
    for (const WitnessRow& term : result.witness) rows.push_back(row_number(data, term.row));
    cells.push_back("the hulls meet: rows " + listed(rows, 6));
  }
  return cells;
}

std::string joint_text(const Dataset& data, const JointSeparability& joint) {
  if (joint.verdict == Verdict::separable) {
    return "separable: one linear score for each class puts every row's own class first";
  }
  if (joint.verdict == Verdict::undecided) return "undecided: " + why_ended(joint.limit);
  std::set<ClassId> involved;
  std::set<RowIndex> rows;
  for (const WitnessRow& term : joint.witness) {
    involved.insert(term.rival);
    rows.insert(term.row);
  }
  std::vector<std::string> names;
  names.reserve(involved.size());
  for (const ClassId id : involved) names.push_back(class_name(data, id));
  std::vector<std::string> numbers;
  numbers.reserve(rows.size());
  for (const RowIndex row : rows) numbers.push_back(row_number(data, row));
  return fmt::format("not separable: no linear scores fit rows {} (classes {})", listed(numbers),
                     listed(names));
}

}  // namespace

std::vector<std::string> caveats(const Notes& notes) {
  std::vector<std::string> lines;
  std::uint64_t blanks = 0;
  for (const Notes::Count& count : notes.blanks) blanks += count.cells;
  if (blanks > 0) {
    lines.push_back(fmt::format("The verdict is on imputed data: {} had to be filled in.",
                                counted(blanks, "blank cell")));
  }
  if (notes.categorical_columns > 0) {
    lines.push_back(fmt::format("The verdict is on encoded data: {} became one-hot features.",
                                counted(notes.categorical_columns, "categorical column")));
  }
  return lines;
}

std::string verdict_text(const Dataset& data, const Separability& result) {
  const std::string input = what_was_read(data);
  if (result.verdict == Verdict::separable) return input + separable_text(data, result);
  if (result.verdict == Verdict::not_separable) return input + inseparable_text(data, result);
  return input +
         fmt::format(
             "Undecided: {}. If a hyperplane splits '{}' from '{}', its margin is at most {}.\n",
             why_ended(result.limit), class_name(data, 1), class_name(data, 0),
             short_number(result.margin_upper_bound));
}

std::string verdict_text(const Dataset& data, const ClassSeparability& result) {
  std::string text =
      what_was_read(data) + "Each class against the rest (what one-vs-rest training needs)\n";
  TextTable against_rest("l", 2);
  for (ClassId id = 0; const Separability& verdict : result.against_rest) {
    against_rest.add(verdict_cells(data, {shorten(data.labels.classes[id++], 40)}, verdict));
  }
  text += against_rest.take_text();
  if (!result.pairs.empty()) {
    TextTable pairs("l", 2);
    for (const PairSeparability& pair : result.pairs) {
      pairs.add(verdict_cells(data,
                              {shorten(data.labels.classes[pair.negative], 40),
                               shorten(data.labels.classes[pair.positive], 40)},
                              pair.result));
    }
    text += "\nEach pair of classes, with the others left out\n" + pairs.take_text();
  }
  text += "\nAll classes jointly (what joint training needs)\n  " + joint_text(data, result.joint);
  return text + "\n\n--positive CLASS shows one class's evidence in full" +
         (result.pairs.empty() ? "; --pairs judges each pair.\n" : ".\n");
}

}  // namespace rosenblatt::cli
