// Decides, from the options and the first rows, what each column of the training data is for.

#include "features/training_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "features/classes.hpp"
#include "features/type_detection.hpp"
#include "features/vocabulary.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using Role = ColumnPlan::Role;
using Kind = Column::Kind;

/// What the options make of a column: a feature of some kind, or else something with this role.
struct Choice {
  Role role = Role::undecided;
  std::optional<Kind> kind{};

  bool operator==(const Choice&) const = default;
};

/// The last column that is free, unless it cannot be the label and another is named as one.
std::size_t default_label(const FileSample& sample, std::span<const Choice> choices,
                          const ReadOptions& options) {
  const auto is_free = [](Choice choice) { return choice.role == Role::undecided; };
  const auto last = std::find_if(choices.rbegin(), choices.rend(), is_free);
  if (last == choices.rend()) throw DataError("no column is left for the label; ignore fewer");
  const auto usual = static_cast<std::size_t>(choices.rend() - last) - 1;
  const auto holds_classes = [&](std::size_t column) {
    SampleColumn cells(sample, column, options);
    cells.words.insert(cells.words.end(), cells.numbers.begin(), cells.numbers.end());
    return could_be_classes(cells.words);
  };
  const auto is_named = [&sample](std::size_t column) {
    constexpr std::array<std::string_view, 3> names{"label", "labels", "target"};
    return sample.names[column].size() <= 6 &&
           std::ranges::count(names, folded(sample.names[column])) > 0;
  };
  for (std::size_t c = 0; c < usual && !is_named(usual); ++c) {
    if (choices[c] == Choice{} && is_named(c) && holds_classes(c) && !holds_classes(usual))
      return c;
  }
  return usual;
}

std::vector<Choice> choices_of(const FileSample& sample, const ReadOptions& options,
                               bool labelled) {
  std::vector<Choice> choices(sample.names.size());
  const auto give = [&](std::size_t column, std::string_view option, Choice choice) {
    if (const Choice earlier = std::exchange(choices[column], choice);
        earlier != Choice{} && earlier != choice) {
      throw OptionError(fmt::format("{} {}: another option gives that column another use",
                                    option_name(option), in_quotes(sample.names[column])));
    }
  };
  const auto give_all = [&](std::span<const std::string> list, std::string_view option,
                            Choice choice) {
    for (const std::string& wanted : list) {
      for (const std::size_t column : find_columns(sample.names, wanted, option)) {
        give(column, option, choice);
      }
    }
  };
  give_all(options.ignore, "ignore", {Role::skip});
  give_all(options.numeric, "numeric", {.kind = Kind::number});
  give_all(options.categorical, "categorical", {.kind = Kind::category});
  give_all(options.text, "text", {.kind = Kind::text});
  if (options.weight)
    give(find_column(sample.names, *options.weight, "weight"), "weight", {Role::weight});
  if (!sample.label_file.empty()) {
    give(choices.size() - 1, "labels", {Role::label});
  } else if (options.label) {
    give(find_column(sample.names, *options.label, "label"), "label", {Role::label});
  } else if (labelled) {
    choices[default_label(sample, choices, options)] = {Role::label};
  }
  return choices;
}

ColumnOptions by_name(std::span<const Choice> choices, std::span<const std::string> names,
                      const ReadOptions& options) {
  ColumnOptions given;
  given.day_first = options.day_first;
  for (std::size_t c = 0; c < names.size(); ++c) {
    if (choices[c].role == Role::skip) given.ignore.push_back(names[c]);
    if (choices[c].kind == Kind::category) given.categorical.push_back(names[c]);
    if (choices[c].kind == Kind::number) given.numeric.push_back(names[c]);
    if (choices[c].kind == Kind::text) given.text.push_back(names[c]);
  }
  return given;
}

/// Settles a column's kind, and returns its role. Throws DataError if it has none.
Role plan_column(const FileSample& sample, const ReadOptions& options, std::optional<Kind> chosen,
                 bool alone, PlannedColumn& planned) {
  const std::size_t c = planned.position;
  const std::optional<Kind> given = chosen || sample.declared.empty() ? chosen : sample.declared[c];
  planned.forced = chosen.has_value();
  SampleColumn cells(sample, c, options);
  cells.alone = alone;
  planned.settled = cells.settled = given.has_value();
  Column& column = planned.draft;
  if (given) {
    column.kind = *given;
    // For how the cells are written.
    if (!cells.words.empty()) (void)kind_of(column).detect(cells, column);
  } else if (cells.words.empty()) {
    if (cells.numbers.empty()) return Role::undecided;
  } else {
    detect_kind(cells, column);
    const auto what = column.kind == Kind::category ? unreadable_numbers(cells) : std::nullopt;
    if (what) {
      throw DataError(fmt::format("column {} holds {}, such as {}; write them as plain numbers, "
                                  "leave it out with {}, or read it as categories with {}",
                                  in_quotes(column.name), *what, in_quotes(cells.words[0]),
                                  option_with("ignore", c + 1), option_with("categorical", c + 1)),
                      {"", cells.first_word_line, c + 1});
    }
  }
  return kind_of(column).role(column);
}

void refuse_column_options(const ReadOptions& options) {
  for_each_column_option(options, [](std::string_view name, const auto& value, auto&&... /*help*/) {
    if (name == "positive" || name == "labels" || value == std::remove_cvref_t<decltype(value)>{})
      return;
    throw DataError("a LIBSVM file has no columns to name; drop " + option_name(name));
  });
}

}  // namespace

TrainingPlan::TrainingPlan(const RowSource& source, const ReadOptions& options, bool labelled,
                           const Drafts& revised, Refusals& refusals)
    : format(source.sample().format), header(source.sample().header), names(source.sample().names) {
  const FileSample& sample = source.sample();
  if (format == Format::libsvm) {
    refuse_column_options(options);
    plan.first_index = options.first_index.value_or(sample.has_index_zero ? 0 : 1) == 0 ? 0 : 1;
    plan.first_index_is_known = options.first_index.has_value();
    return;
  }
  if (labelled && names.size() < 2) {
    throw DataError(
        fmt::format("only one column was found, and training needs a feature and a "
                    "label; if there are more, name what separates them with {}",
                    option_name("separator")));
  }
  plan.reads_labels = labelled || options.label;
  const std::vector<Choice> choices = choices_of(sample, options, labelled);
  given = by_name(choices, names, options);
  const bool alone = std::ranges::count(choices, Role::undecided, &Choice::role) == 1;
  for (std::size_t c = 0; c < names.size(); ++c) {
    Role role = choices[c].role;
    PlannedColumn planned{c, {names[c]}};
    if (const auto found = revised.find(c); found != revised.end()) {
      planned.draft = found->second;
      role = kind_of(planned.draft).role(planned.draft);
    }
    try {
      if (role == Role::undecided)
        role = plan_column(sample, options, choices[c].kind, alone, planned);
    } catch (const DataError& error) {
      refusals.add(DataError(error.cause(), {source.name(), error.place().line, c + 1}));
      role = Role::skip;
    }
    plan.fields.push_back(
        {role, static_cast<std::uint32_t>(plan.slots), role != Role::weight, planned.draft.kind});
    if (!plan.fields.back().has_slot()) continue;
    ++plan.slots;
    columns.push_back(std::move(planned));
  }
}

Fitters TrainingPlan::make_fitters() const {
  Fitters fitters;
  for (std::size_t slot = 0; slot < columns.size(); ++slot) {
    const Column& column = columns[slot].draft;
    if (auto fitter = kind_of(column).fitter(column)) fitters.emplace_back(slot, std::move(fitter));
  }
  return fitters;
}

ParsePlan TrainingPlan::for_file(const FileSample& sample) const {
  if (sample.names.size() == 1 && names.size() > 1) {
    throw DataError(fmt::format(
        "it has 1 column, but the first file has {}; if it holds the labels, give it with {}",
        grouped(names.size()), option_name("labels")));
  }
  if (sample.names.size() != names.size()) {
    throw DataError(fmt::format("it has {}, but the first file has {}; give files that are alike",
                                counted(sample.names.size(), "column"), grouped(names.size())));
  }
  if (!header || !sample.header || sample.names == names) return plan;
  ParsePlan reordered = plan;
  const Vocabulary here(sample.names, false);
  std::vector<bool> used(names.size());
  for (std::size_t c = 0; c < names.size(); ++c) {
    const auto found = static_cast<std::size_t>(here.find(names[c]).position);
    if (found >= names.size() || used[found]) {
      throw DataError(fmt::format("it lacks the first file's column {}; give files that are alike",
                                  in_quotes(names[c])));
    }
    used[found] = true;
    reordered.fields[found] = plan.fields[c];
  }
  return reordered;
}

}  // namespace rosenblatt
