#include "features/training_plan.hpp"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "features/vocabulary.hpp"
#include "read/csv/type_detection.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using Role = ColumnPlan::Role;

/// The roles that options give.
std::vector<std::optional<Role>> chosen_roles(const FileSample& sample,
                                              const ReadOptions& options) {
  std::vector<std::optional<Role>> roles(sample.names.size());
  const auto give = [&](std::size_t column, std::string_view option, Role role) {
    if (std::exchange(roles[column], role).value_or(role) != role) {
      throw OptionError(fmt::format("{} {}: another option gives that column another use", option,
                                    in_quotes(sample.names[column])));
    }
  };
  const auto choose = [&](const std::string& wanted, std::string_view option, Role role) {
    give(find_column(sample.names, wanted, option), option, role);
  };
  const auto choose_all = [&](std::span<const std::string> list, std::string_view option,
                              Role role) {
    for (const std::string& wanted : list) {
      for (const std::size_t column : find_columns(sample.names, wanted, option))
        give(column, option, role);
    }
  };
  choose_all(options.ignore, "--ignore", Role::skip);
  choose_all(options.numeric, "--numeric", Role::number);
  choose_all(options.categorical, "--categorical", Role::word);
  if (options.weight) choose(*options.weight, "--weight", Role::weight);
  if (options.label) {
    choose(*options.label, "--label", Role::label);
    return roles;
  }
  for (auto role = roles.rbegin(); role != roles.rend(); ++role) {
    if (*role == Role::skip || *role == Role::weight) continue;
    *role = Role::label;
    return roles;
  }
  throw DataError("no column is left for the label; ignore fewer");
}

}  // namespace

TrainingPlan::TrainingPlan(const FileSample& sample, const ReadOptions& options)
    : format(sample.format), header(sample.header), names(sample.names) {
  if (format == Format::libsvm) {
    if (options.label || options.weight || !options.ignore.empty() ||
        !options.categorical.empty() || !options.numeric.empty()) {
      throw DataError(
          "a LIBSVM file has no columns to name; drop --label, --weight, --ignore, --categorical "
          "and --numeric");
    }
    plan.first_index = options.first_index.value_or(sample.has_index_zero ? 0 : 1) == 0 ? 0 : 1;
    plan.first_index_is_known = options.first_index.has_value();
    return;
  }
  if (names.size() < 2) {
    throw DataError(
        "only one column was found, and training needs a feature and a label; if there are more, "
        "name what separates them with --separator");
  }
  const std::vector<std::optional<Role>> roles = chosen_roles(sample, options);
  for (std::size_t c = 0; c < names.size(); ++c) {
    const Role role = roles[c] ? *roles[c] : guess_role(sample, c, options.missing);
    plan.fields.push_back({role, static_cast<std::uint32_t>(plan.slots), role != Role::weight});
    forced.push_back(roles[c].has_value());
    if (role == Role::label) label_column = c;
    if (plan.fields.back().has_slot()) ++plan.slots;
  }
}

ParsePlan TrainingPlan::for_file(const FileSample& sample) const {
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
