// Goes on from an association rule. A new perceptron learns what the rule's scores leave out, over
// the same features and units, and its weights are added to the rule's.
#include "train/auto/going_on.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <type_traits>
#include <utility>

#include "base/elementary.hpp"
#include "model/association/scoring.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt::association {
namespace {

/// Calls `visit` on the weights of the features, the bias, and the weights of each group.
template <class MaybeConstRule, class Visit>
void for_each_list(MaybeConstRule& rule, Visit visit) {
  visit(rule.weights);
  visit(rule.bias);
  for (auto& group : rule.groups) visit(group.weights);
}

template <class Weight>
Weight as(double value) {
  if constexpr (std::is_integral_v<Weight>) {
    return nearest_whole(value);
  } else {
    return value;
  }
}

void add(std::span<const double> moves, double factor, AssociationRule& rule) {
  auto move = moves.begin();
  for_each_list(rule, [&]<class Weight>(std::vector<Weight>& weights) {
    for (Weight& weight : weights) weight += as<Weight>(factor * *move++);
  });
}

std::vector<double> scores_of(const AssociationRule& rule, const TrainingRows& sample,
                              Levels& levels) {
  find_levels(rule, sample.cells, levels);
  std::vector<double> scores(sample.size() * sample.hyperplanes);
  score_cells(rule, sample.cells, levels, scores.data());
  return scores;
}

/// Trains on the whole sample, an epoch for each rate, and returns the move of each weight.
std::vector<double> find_moves(const AssociationRule& rule, TrainingRows& sample, Scope scope,
                               std::initializer_list<double> rates, Random& random,
                               std::uint64_t* updates = nullptr) {
  Levels levels;
  std::vector<double> scores = scores_of(rule, sample, levels);
  if (sample.varying.empty()) sample.standardise(1);

  scope.linear = true;
  scope.earlier_rows = rule.rows;
  for (const Group& group : rule.groups) {
    if (scope.only_features.empty()) scope.groups.push_back({group.tests, {}, group.rows});
  }
  Perceptron perceptron(sample, levels, std::move(scope), std::move(scores));
  std::vector<RowIndex> rows(sample.size());
  std::iota(rows.begin(), rows.end(), 0);
  for (const double rate : rates) {
    const Perceptron::Counts counts = perceptron.epoch(rows, rate, random);
    if (updates != nullptr) *updates += counts.updates;
  }
  perceptron.keep();

  AssociationRule moved{.weights = std::vector<double>(rule.weights.size()),
                        .bias = std::vector<double>(rule.bias.size()),
                        .groups = perceptron.groups(1)};
  perceptron.add_linear_part(1, moved);
  std::vector<double> moves;
  for_each_list(moved,
                [&](const auto& list) { moves.insert(moves.end(), list.begin(), list.end()); });
  for (const Group& group : std::span(rule.groups).subspan(moved.groups.size())) {
    moves.resize(moves.size() + group.weights.size());
  }
  return moves;
}

/// The mean of score k over the rule's training rows, as far as the rule records them.
double mean_score(const AssociationRule& rule, std::size_t k) {
  double mean = rule.bias[k];
  for (const Variable& variable : rule.variables) {
    const double* weights = &rule.weights[(k * rule.features()) + variable.first];
    if (variable.kind == Kind::number) mean += *weights * variable.mean;
    if (variable.kind == Kind::category)
      mean += std::accumulate(weights, weights + variable.count, 0.0) / variable.count;
  }
  for (const Group& group : rule.groups) {
    double rows = 0;
    double sum = 0;
    for (std::size_t unit = 0; unit < group.rows.size(); ++unit) {
      rows += group.rows[unit];
      sum += static_cast<double>(group.rows[unit]) * group.weights[(unit * rule.bias.size()) + k];
    }
    mean += sum / std::max(rows, 1.0) * AssociationRule::resolution;
  }
  return mean;
}

/// A sample of new classes alone does not show where they overlap the old ones, but the units'
/// counts do. So some of its rows take the label that the rule gives them, and stand for the old
/// rows around them.
void stand_in_for_old_rows(const AssociationRule& rule, TrainingRows& sample, Random& random) {
  const std::size_t groups = rule.groups.size();
  if (groups == 0) return;
  Levels levels;
  const std::vector<double> scores = scores_of(rule, sample, levels);
  Buffer<std::uint8_t> units(sample.size() * groups);
  fire_by_row(rule.groups, levels, units.data());
  // For each unit, the old rows for each new one.
  std::vector<std::vector<double>> ratios;
  for (std::size_t g = 0; g < groups; ++g) {
    const std::vector<std::uint32_t>& rows = rule.groups[g].rows;
    const double scale =
        static_cast<double>(rule.rows) / std::accumulate(rows.begin(), rows.end(), 1.0);
    std::vector<double>& own = ratios.emplace_back(rows.size());
    for (std::size_t i = 0; i < sample.size(); ++i) ++own[units[(i * groups) + g]];
    for (std::size_t unit = 0; unit < rows.size(); ++unit)
      own[unit] = scale * rows[unit] / std::max(own[unit], 1.0);
  }
  std::vector<double> around(groups);
  for (std::size_t i = 0; i < sample.size(); ++i) {
    for (std::size_t g = 0; g < groups; ++g) around[g] = ratios[g][units[(i * groups) + g]];
    // The median over the groups.
    const auto ratio = around.begin() + static_cast<std::ptrdiff_t>(groups / 2);
    std::ranges::nth_element(around, ratio);
    sample.weights[i] *= 1 + *ratio;
    if (random.uniform() * (1 + *ratio) < 1) continue;
    const auto own = std::span(scores).subspan(i * sample.classes, sample.classes);
    sample.labels[i] = static_cast<ClassId>(std::ranges::max_element(own) - own.begin());
  }
}

/// Moves values, `inner` for each hyperplane in each of several blocks, to their classes' places.
/// The one score of two classes becomes half of it for one and minus half for the other.
template <class Weight>
void spread_over_classes(std::vector<Weight>& values, std::size_t inner, std::size_t classes,
                         std::span<const std::size_t> places) {
  const std::size_t before = hyperplane_count(places.size());
  const std::size_t blocks = values.size() / (before * inner);
  std::vector<Weight> spread(blocks * classes * inner);
  for (std::size_t block = 0; block < blocks; ++block) {
    for (std::size_t k = 0; k < places.size(); ++k) {
      const double factor = before > 1 ? 1 : static_cast<double>(k) - 0.5;
      const Weight* from = &values[((block * before) + (k % before)) * inner];
      std::transform(from, from + inner, &spread[((block * classes) + places[k]) * inner],
                     [factor](Weight value) { return as<Weight>(factor * value); });
    }
  }
  values = std::move(spread);
}

void widen_classes(AssociationRule& rule, std::size_t classes,
                   std::span<const std::size_t> places) {
  const std::size_t variables = rule.variables.size();
  spread_over_classes(rule.weights, rule.features(), classes, places);
  spread_over_classes(rule.bias, 1, classes, places);
  for (Group& group : rule.groups) spread_over_classes(group.weights, 1, classes, places);
  spread_over_classes(rule.effect_means, variables, classes, places);
  spread_over_classes(rule.effect_variances, variables, classes, places);
  for (double& variance : rule.effect_variances)
    variance = std::abs(variance) / (places.size() == 2 ? 2 : 1);
  // Until it has rows, a new class is as unlikely as one row among all.
  for (std::size_t k = 0; k < classes; ++k) {
    if (std::ranges::count(places, k) == 0)
      rule.bias[k] = -logarithm(static_cast<double>(rule.rows) + 1);
  }
}

}  // namespace

Change& Change::operator+=(const Change& other) {
  sums.resize(std::max(sums.size(), other.sums.size()));
  std::transform(other.sums.begin(), other.sums.end(), sums.begin(), sums.begin(), std::plus{});
  return *this;
}

Change find_change(const AssociationRule& rule, TrainingRows& sample, Random& random) {
  std::uint64_t updates = 0;
  const std::vector<double> moves = find_moves(rule, sample, {}, {2}, random, &updates);
  const auto rows = static_cast<double>(sample.size());
  Change change{{rows, static_cast<double>(updates)}};
  for (const double move : moves) change.sums.push_back(rows * move);
  return change;
}

void apply_change(const Change& change, AssociationRule& rule) {
  std::size_t size = 2;
  for_each_list(rule, [&](const auto& list) { size += list.size(); });
  if (change.sums.size() != size) throw DataError("the share is of another model");
  const double rows = change.sums[0];
  // Early rows shaped a model that has since improved, so the earlier rows count for less in all.
  add(std::span(change.sums).subspan(2), 1 / (rows + (static_cast<double>(rule.rows) / 4)), rule);
  rule.rows += static_cast<std::uint64_t>(rows);
}

void widen(AssociationRule& rule, std::span<const std::size_t> feature_places, std::size_t features,
           std::span<const std::size_t> class_places, std::size_t classes) {
  if (classes > class_places.size()) widen_classes(rule, classes, class_places);
  const AssociationRule before = rule;
  const auto moved = [&](std::size_t j) {
    return static_cast<std::uint32_t>(j < feature_places.size() ? feature_places[j] : features);
  };
  // A category or a text gains features at its end. Any other new feature is a number.
  rule.variables.clear();
  std::vector<std::uint32_t> places;
  std::uint32_t next = 0;
  for (Variable variable : before.variables) {
    const std::uint32_t first = moved(variable.first);
    if (first < next) throw OptionError("the features of an auto model must keep their order");
    for (; next < first; ++next) rule.variables.push_back({{.first = next}});
    if (variable.kind != Kind::number)
      variable.count = moved(variable.first + variable.count) - first;
    variable.first = first;
    next += variable.count;
    places.push_back(static_cast<std::uint32_t>(rule.variables.size()));
    rule.variables.push_back(variable);
  }
  for (; next < features; ++next) rule.variables.push_back({{.first = next}});

  const std::size_t hyperplanes = rule.bias.size();
  const std::size_t variables = rule.variables.size();
  rule.weights.assign(hyperplanes * features, 0);
  rule.effect_means.assign(hyperplanes * variables, 0);
  rule.effect_variances = rule.effect_means;
  for (std::size_t k = 0; k < hyperplanes; ++k) {
    for (std::size_t j = 0; j < feature_places.size(); ++j) {
      rule.weights[(k * features) + feature_places[j]] =
          before.weights[(k * feature_places.size()) + j];
    }
    for (std::size_t v = 0; v < places.size(); ++v) {
      rule.effect_means[(k * variables) + places[v]] = before.effect_means[(k * places.size()) + v];
      rule.effect_variances[(k * variables) + places[v]] =
          before.effect_variances[(k * places.size()) + v];
    }
  }
  for (Binning& binning : rule.binnings) {
    const std::size_t first = before.variables[binning.variable].first;
    const std::size_t known =
        std::min<std::size_t>(binning.levels.size(), before.variables[binning.variable].count);
    binning.variable = places[binning.variable];
    if (known == 0) continue;
    const Variable& variable = rule.variables[binning.variable];
    std::vector<std::uint8_t> levels(variable.count, binning.blank);
    for (std::size_t c = 0; c < known; ++c)
      levels[feature_places[first + c] - variable.first] = binning.levels[c];
    binning.levels = std::move(levels);
  }
}

void learn_features(AssociationRule& rule, TrainingRows& sample,
                    std::span<const std::uint32_t> features, Random& random) {
  add(find_moves(rule, sample, {.only_features = features}, {1, 2, 2, 2, 1}, random), 1, rule);
}

void learn_classes(AssociationRule& rule, TrainingRows sample, const std::vector<bool>& is_new,
                   Random& random) {
  const auto old_rows = static_cast<double>(
      std::ranges::count_if(sample.labels, [&](ClassId k) { return !is_new[k]; }));
  const bool lacks_old_rows = old_rows < 20;
  if (lacks_old_rows) stand_in_for_old_rows(rule, sample, random);
  // The few rows of the old classes stand for all of theirs.
  for (std::size_t i = 0; i < sample.size() && !lacks_old_rows; ++i) {
    if (!is_new[sample.labels[i]])
      sample.weights[i] *= std::sqrt(1 + (static_cast<double>(rule.rows) / old_rows));
  }
  // The sample may have nothing that tells against a new class, so its mean score on the earlier
  // rows is kept from rising.
  const double highest_mean = -logarithm(static_cast<double>(rule.rows) + 1);
  for (const double rate : {0.5, 1.0, 2.0, 4.0, 4.0, 4.0}) {
    add(find_moves(rule, sample, {.only_hyperplanes = is_new}, {rate, rate}, random), 1, rule);
    for (std::size_t k = 0; k < is_new.size(); ++k) {
      if (is_new[k] && lacks_old_rows)
        rule.bias[k] -= std::max(0.0, mean_score(rule, k) - highest_mean);
    }
  }
}

AssociationRule mean_of(AssociationRule first, const AssociationRule& second) {
  const double share =
      static_cast<double>(second.rows) / static_cast<double>(first.rows + second.rows);
  for (const auto list : {&AssociationRule::weights, &AssociationRule::bias,
                          &AssociationRule::effect_means, &AssociationRule::effect_variances}) {
    std::ranges::transform(first.*list, second.*list, (first.*list).begin(),
                           [share](double a, double b) { return a + (share * (b - a)); });
  }
  for (std::size_t v = 0; v < first.variables.size(); ++v) {
    Variable& own = first.variables[v];
    const Variable& other = second.variables[v];
    own.low = std::min(own.low, other.low);
    own.high = std::max(own.high, other.high);
    own.mean += share * (other.mean - own.mean);
    own.spread = std::max(own.spread, other.spread);
  }
  const std::size_t own_groups = first.groups.size();
  first.groups.insert(first.groups.end(), second.groups.begin(), second.groups.end());
  for (std::size_t g = 0; g < first.groups.size(); ++g) {
    const bool own = g < own_groups;
    for (std::int32_t& weight : first.groups[g].weights)
      weight = nearest_whole(weight * (own ? 1 - share : share));
    for (Test& test : first.groups[g].tests)
      test.binning += own ? 0 : static_cast<std::uint32_t>(first.binnings.size());
  }
  first.binnings.insert(first.binnings.end(), second.binnings.begin(), second.binnings.end());
  first.rows += second.rows;
  return first;
}

}  // namespace rosenblatt::association
