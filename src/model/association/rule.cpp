// What must hold of an association rule, and what can be dropped from one.
#include "model/association/rule.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <string>
#include <utility>

#include "model/association/cells.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt::association {
namespace {

void require(bool holds, const char* otherwise) {
  if (!holds) throw DataError(std::string("the rule has ") + otherwise);
}

void check_binning(const AssociationRule& rule, const Binning& binning) {
  require(binning.variable < rule.variables.size(), "a binning of no variable");
  const Kind kind = rule.variables[binning.variable].kind;
  require(kind == (binning.levels.empty() ? Kind::number : Kind::category),
          "a binning that does not suit its variable");
  require(binning.cuts.size() <= AssociationRule::most_cuts && std::ranges::is_sorted(binning.cuts),
          "cuts that are too many or do not rise");
}

}  // namespace

void check(const AssociationRule& rule) {
  std::size_t next = 0;
  for (const Variable& variable : rule.variables) {
    require(variable.first == next && variable.count > 0 &&
                (variable.kind != Kind::number || variable.count == 1),
            "variables that do not follow the features");
    require(variable.low <= variable.high && variable.spread >= 0, "a variable with no range");
    next += variable.count;
  }
  require(next == rule.features() && next > 0, "variables that do not cover the features");
  require(rule.effect_means.size() == rule.bias.size() * rule.variables.size() &&
              rule.effect_variances.size() == rule.effect_means.size(),
          "effects that do not match its variables");
  require(std::ranges::none_of(rule.effect_variances, [](double v) { return v < 0; }),
          "a variance below 0");
  for (const Binning& binning : rule.binnings) check_binning(rule, binning);

  std::int64_t largest_sum = 0;
  for (const Group& group : rule.groups) {
    require(group.tests.size() <= AssociationRule::most_tests &&
                group.rows.size() == std::size_t{1} << group.tests.size() &&
                group.weights.size() == group.rows.size() * rule.bias.size(),
            "a group whose units do not match its tests");
    for (const Test test : group.tests) {
      require(test.binning < rule.binnings.size(), "a test of no binning");
    }
    const auto [least, most] = std::ranges::minmax(group.weights);
    largest_sum += std::max(-std::int64_t{least}, std::int64_t{most});
  }
  require(largest_sum <= std::numeric_limits<std::int32_t>::max(), "units too heavy to add up");
}

void prune(AssociationRule& rule) {
  // First whether each level of each binning is tested, and then the level that it becomes.
  std::vector<std::array<std::uint8_t, 256>> levels(rule.binnings.size());
  for (const Group& group : rule.groups) {
    for (const Test test : group.tests) levels[test.binning][test.level] = 1;
  }
  std::vector<Binning> kept;
  std::vector<std::uint32_t> places;
  for (std::size_t b = 0; b < levels.size(); ++b) {
    places.push_back(static_cast<std::uint32_t>(kept.size()));
    std::array<std::uint8_t, 256>& own = levels[b];
    if (std::ranges::count(own, 1) == 0) continue;
    Binning& binning = kept.emplace_back(std::move(rule.binnings[b]));
    if (!binning.levels.empty()) {
      std::iota(own.begin(), own.end(), 0);
      continue;
    }
    // Cut c lies between the levels c + 1 and c + 2, and level 0 is the blanks'.
    const std::vector<double> cuts = std::exchange(binning.cuts, {});
    own[0] = 0;
    for (std::size_t level = 1; level < own.size(); ++level) {
      const bool tested = own[level] == 1;
      own[level] =
          static_cast<std::uint8_t>(binning.cuts.size() + (level > cuts.size() + 1 ? 2 : 1));
      if (tested && level <= cuts.size()) binning.cuts.push_back(cuts[level - 1]);
    }
    binning.blank = own[binning.blank];
  }
  for (Group& group : rule.groups) {
    for (Test& test : group.tests) test = {places[test.binning], levels[test.binning][test.level]};
  }
  rule.binnings = std::move(kept);
}

}  // namespace rosenblatt::association
