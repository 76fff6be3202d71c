// Draws the variables and thresholds of association units.
#include "train/auto/groups.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "train/auto/mistake_search.hpp"

namespace rosenblatt::association {

GroupMaker::GroupMaker(const TrainingRows& sample, std::span<const Binning> binnings,
                       const Levels& levels, std::span<const std::uint32_t> usable,
                       std::span<const RowIndex> rows, Random& random)
    : sample_(sample),
      binnings_(binnings),
      levels_(levels),
      rows_(rows),
      random_(random),
      tops_(binnings.size()) {
  for (const std::uint32_t b : usable) {
    const Binning& binning = binnings[b];
    if (choices_.empty() || binnings[choices_.back()[0]].variable != binning.variable)
      choices_.emplace_back();
    choices_.back().push_back(b);
    tops_[b] = std::max(binning.blank, binning.levels.empty()
                                           ? static_cast<std::uint8_t>(binning.cuts.size() + 1)
                                           : std::ranges::max(binning.levels));
  }
}

std::size_t GroupMaker::draw_depth(Depths depths) {
  return depths.least + random_.below(depths.most - depths.least + 1);
}

std::size_t GroupMaker::draw_variable() {
  const auto found = std::ranges::upper_bound(chances_, random_.uniform() * chances_.back());
  return std::min<std::size_t>(found - chances_.begin(), choices_.size() - 1);
}

std::uint32_t GroupMaker::draw_binning(std::size_t variable) {
  return choices_[variable][random_.below(choices_[variable].size())];
}

Test GroupMaker::draw_test(std::size_t choice) {
  const std::uint32_t b = draw_binning(choice);
  const Binning& binning = binnings_[b];
  const unsigned top = tops_[b];
  // A threshold is anywhere among the levels, or next to a row, or anywhere in the range of values.
  const std::uint64_t way = random_.below(4);
  std::size_t level = 1 + random_.below(std::max(top, 2U) - 1);
  if (way == 1 || (way > 1 && binning.cuts.empty())) {
    const unsigned own = levels_.column(b)[rows_[random_.below(rows_.size())]];
    level = own == top || (own > 1 && random_.below(2) == 0) ? std::max(own, 1U) - 1 : own;
  } else if (way > 1) {
    const Variable& variable = sample_.variables[binning.variable];
    const double share = random_.uniform();
    const double value = ((1 - share) * variable.low) + (share * variable.high);
    auto cut = std::ranges::lower_bound(binning.cuts.begin(), binning.cuts.end() - 1, value);
    if (cut != binning.cuts.begin() && value - cut[-1] < *cut - value) --cut;
    level = cut - binning.cuts.begin() + 1;
  }
  return {b, static_cast<std::uint8_t>(level)};
}

template <class DrawVariable>
Group GroupMaker::random_group(Depths depths, DrawVariable draw) {
  Group group;
  for (std::size_t left = draw_depth(depths); left > 0; --left) {
    const Test test = draw_test(draw());
    if (std::ranges::count(group.tests, test) == 0) group.tests.push_back(test);
  }
  return group;
}

std::vector<Group> GroupMaker::additive() {
  const std::size_t each = std::clamp<std::size_t>(128 / choices_.size(), 1, 8);
  std::vector<Group> groups(choices_.size() * each);
  for (std::size_t g = 0; g < groups.size(); ++g)
    groups[g] = random_group({1, 4}, [&] { return g / each; });
  return groups;
}

void GroupMaker::weigh_variables(std::span<const Group> additive) {
  constexpr std::size_t most_rows = 256;
  const std::size_t rows = std::min(sample_.size(), most_rows);
  const std::size_t hyperplanes = sample_.hyperplanes;
  const std::size_t each = additive.size() / choices_.size();
  std::array<std::uint8_t, most_rows> units;
  for (std::size_t v = 0; v < choices_.size(); ++v) {
    std::vector<double> effects(rows * hyperplanes);
    for (const Group& group : additive.subspan(v * each, each)) {
      fire(group.tests, levels_, 0, rows, units.data());
      for (std::size_t k = 0; k < hyperplanes; ++k) {
        for (std::size_t i = 0; i < rows; ++i)
          effects[(k * rows) + i] += group.weights[(units[i] * hyperplanes) + k];
      }
    }
    double squares = 0;
    for (std::size_t k = 0; k < hyperplanes; ++k) {
      const auto own = std::span(effects).subspan(k * rows, rows);
      const double mean = std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(rows);
      for (const double effect : own) squares += (effect - mean) * (effect - mean);
    }
    chances_.push_back(std::sqrt(squares));
  }
  // A variable that does nothing alone may still matter with another.
  const double total = std::accumulate(chances_.begin(), chances_.end(), 1.0);
  for (double& chance : chances_)
    chance = (chance / total) + (0.3 / static_cast<double>(chances_.size()));
  std::partial_sum(chances_.begin(), chances_.end(), chances_.begin());
}

std::vector<Group> GroupMaker::at_random(std::size_t count, Depths depths) {
  std::vector<Group> groups(count);
  for (Group& group : groups) group = random_group(depths, [this] { return draw_variable(); });
  return groups;
}

void GroupMaker::add_best_test(MistakeSearch& search, Group& group, float& gain,
                               std::span<double> credits) {
  MistakeSearch::Split best;
  std::size_t winner = 0;
  std::vector<std::uint32_t> tried;
  for (std::size_t left = 3 + (choices_.size() / 8); left > 0; --left) {
    const std::size_t variable = draw_variable();
    const std::uint32_t b = draw_binning(variable);
    if (std::ranges::count(tried, b) > 0) continue;
    tried.push_back(b);
    if (const auto split = search.best_split(b, tops_[b], random_); split.gain > best.gain) {
      best = split;
      winner = variable;
    }
  }
  if (best.gain < 0 || std::ranges::count(group.tests, best.test) > 0) return;
  // The best of many tests gains about this much on noise.
  const double by_chance = 10 + (2U << group.tests.size());
  credits[winner] += std::sqrt(std::max(0.0, best.gain - gain - by_chance));
  gain = best.gain;
  group.tests.push_back(best.test);
  search.add_test(best.test);
}

std::vector<Group> GroupMaker::from_mistakes(std::size_t count, Depths depths,
                                             std::span<const double> prior) {
  // Choosing among more variables takes more rows.
  const std::size_t drawn_rows =
      std::min<std::size_t>(std::max(rows_.size() / 6, 128 + (2 * choices_.size())), 4096);
  MistakeSearch search(sample_, levels_, rows_, prior);
  const std::vector<double> first_chances = chances_;
  std::vector<double> credits(choices_.size());
  std::vector<Group> groups(count);
  for (Group& group : groups) {
    const RowIndex row = rows_[random_.below(rows_.size())];
    search.begin_group(sample_.hyperplanes == 1 ? 1 : sample_.labels[row], drawn_rows, random_);
    float gain = 0;
    for (std::size_t left = draw_depth(depths); left > 0; --left)
      add_best_test(search, group, gain, credits);
    search.end_group(group.tests);

    // Up to half of the chances go to the variables whose tests have lowered the loss.
    std::partial_sum(credits.begin(), credits.end(), chances_.begin());
    const double scale = 1 / (chances_.back() + 20);
    for (std::size_t v = 0; v < chances_.size(); ++v)
      chances_[v] = (chances_[v] * scale) + first_chances[v];
  }
  return groups;
}

}  // namespace rosenblatt::association
