// Learning more without forgetting. A model goes on as the same averaged perceptron:
//
//   mean = (old steps * old mean + sum of the weights over the new steps) / all steps,
//
// where each old row counts for about as many steps as a new one will get. The scaling follows the
// statistics of all rows, old and new, and the weights are converted whenever it moves.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "data/checks.hpp"
#include "rosenblatt/error.hpp"
#include "train/learners/sparse_steps.hpp"
#include "train/new_parameters.hpp"
#include "train/scaling.hpp"
#include "train/state.hpp"
#include "train/statistics.hpp"

namespace rosenblatt {
namespace {

/// A model without statistics is taken to have seen at least this many rows.
constexpr std::uint64_t least_guessed_rows = 10'000;

/// The steps that an old row counts for: half of those that a new row can expect, since a run that
/// starts from a mean spends its early steps near that mean.
double steps_per_row(const Options& options) {
  constexpr std::uint64_t usual_epochs = 20;
  const std::uint64_t epochs =
      options.epochs.value_or(std::min(options.max_epochs.value_or(usual_epochs), usual_epochs));
  return std::max(1.0, static_cast<double>(epochs) / 2);
}

/// Statistics for a model that has none: rows like the new ones, but many more. Its weights bound
/// the spreads, since a scaled weight is seldom smaller than one update. So a day of timestamps is
/// not mistaken for the whole range of a model that has seen a year.
ColumnStatistics guessed(ColumnStatistics like, const LinearRule& rule, double eta) {
  const std::uint64_t times = std::max<std::uint64_t>(4, divide_up(least_guessed_rows, like.rows));
  const std::size_t features = like.nonzeros.size();
  like.rows *= times;
  like.class_means.clear();
  for (std::size_t j = 0; j < features; ++j) {
    double largest = 0;
    for (std::size_t k = 0; k < rule.bias.size(); ++k)
      largest = std::max(largest, std::abs(rule.weights[(k * features) + j]));
    like.nonzeros[j] *= largest > 0 ? static_cast<double>(times) : 0;
    const double least_spread = eta / largest;
    if (like.nonzeros[j] > 0 && std::abs(like.mean[j]) != 1 && std::isfinite(least_spread))
      like.spread[j] = std::max(like.spread[j], least_spread);
  }
  return like;
}

/// The largest scaled weight of feature j that may be mere noise, in updates. It is far less where
/// the class means show that the feature matters.
double noise_of(const ColumnStatistics& s, std::size_t j) {
  if (s.class_means.empty()) return 3;
  const auto rows = static_cast<double>(s.rows);
  const auto gap = [&](std::size_t k) {
    return s.class_means[(k * s.nonzeros.size()) + j] - s.mean_of(j);
  };
  double centre = 0;
  double between = 0;
  for (std::size_t k = 0; k < s.class_rows.size(); ++k) {
    centre += gap(k) * s.class_rows[k] / rows;
    between += gap(k) * gap(k) * s.class_rows[k] / rows;
  }
  // An analysis of variance, over no more rows than a sample has.
  const double by_chance = 6 + (2 * static_cast<double>(s.class_rows.size()));
  return (between - (centre * centre)) * std::min(rows, 500.0) > by_chance * s.variance_of(j) ? 0.5
                                                                                              : 20;
}

/// A weight that is mere noise on a narrow range would swamp the others on a wide one, as when
/// timestamps move on. Where the unit grows g times, a scaled weight s keeps the share
/// s^2 / (s^2 + noise^2 (g^2 - 1)) of its slope, or g^-4 if that is more. It turns about the old
/// centre.
void shrink_extrapolated(Primal::Snapshot& learned, const Scaling& before, const Setup& setup,
                         const ColumnStatistics& all) {
  for (std::size_t j = 0; j < before.factor.size(); ++j) {
    const double growth = before.factor[j] / setup.scaling.factor[j];
    if (growth <= 1) continue;
    const double noise = noise_of(all, j) * setup.options.eta * before.factor[j];
    const double square = growth * growth;
    for (LinearRule* rule : {&learned.last, &learned.mean}) {
      for (std::size_t k = 0; k < rule->bias.size(); ++k) {
        double& weight = rule->weights[(k * setup.features) + j];
        if (weight == 0) continue;
        const double doubt = noise / weight;
        const double kept = weight / std::min(1 + (doubt * doubt * (square - 1)), square * square);
        rule->bias[k] += (weight - kept) * before.shift[j];
        weight = kept;
      }
    }
  }
}

/// Two classes have one hyperplane, and among more each has its own. `lead` is what each gets of
/// the old one: half, where an update moves two hyperplanes.
LinearRule extended_rule(const LinearRule& rule, std::span<const std::size_t> feature_positions,
                         std::span<const std::size_t> class_positions, const Setup& setup) {
  const std::size_t hyperplanes = setup.hyperplanes();
  LinearRule result{std::vector<double>(hyperplanes * setup.features),
                    std::vector<double>(hyperplanes)};
  const auto place = [&](std::size_t from, std::size_t to, double factor) {
    result.bias[to] = factor * rule.bias[from];
    for (std::size_t j = 0; j < feature_positions.size(); ++j) {
      result.weights[(to * setup.features) + feature_positions[j]] =
          factor * rule.weights[(from * feature_positions.size()) + j];
    }
  };
  if (hyperplanes == 1) {
    place(0, 0, class_positions[1] == 1 ? 1 : -1);
  } else if (class_positions.size() == 2) {
    const double lead = setup.joint() ? 0.5 : 1;
    place(0, class_positions[0], -lead);
    place(0, class_positions[1], lead);
  } else {
    for (std::size_t k = 0; k < class_positions.size(); ++k) place(k, class_positions[k], 1);
  }
  return result;
}

Options with_groups_of(const Model& model, Options options) {
  options.feature_groups = model.options.feature_groups;
  return options;
}

void check_positions(std::span<const std::size_t> positions, std::size_t present,
                     std::size_t wanted) {
  std::vector<bool> taken(wanted);
  const auto take = [&](std::size_t at) { return at < wanted && !taken[at] && (taken[at] = true); };
  if (positions.size() != present || !std::ranges::all_of(positions, take)) {
    throw OptionError("each present feature and class needs a new position of its own");
  }
}

}  // namespace

void Learner::restore(const Setup& /*setup*/, const Model& model, double /*steps*/) {
  throw OptionError(fmt::format(
      "a {} model cannot go on learning; train it anew on the old and new rows together",
      name_of(model.options.algorithm)));
}

Trainer::Trainer(const Model& model, Options options)
    : Trainer(model.features, model.classes.size(), with_groups_of(model, std::move(options))) {
  State& state = *state_;
  if (state.restore_automatic(model)) return;
  Setup& setup = state.setup;
  if (setup.only_text && setup.options.average) setup.eta_share = text_eta_share;
  state.earlier = model.statistics;
  if (!setup.uses_statistics()) state.earlier = {model.statistics.rows};
  if (!state.earlier.empty()) setup.calibrate(state.earlier, false);
  if (state.earlier.rows == 0 && model.options.average) state.earlier.rows = least_guessed_rows;
  state.readiness = {.has_weights = true, .restored = true};
  state.learner->restore(setup, model,
                         static_cast<double>(state.earlier.rows) * steps_per_row(setup.options));
}

void Trainer::State::make_resumable(Model& model) const {
  model.statistics = statistics();
  if (setup.options.average && std::holds_alternative<LinearRule>(model.rule) &&
      setup.features * setup.hyperplanes() <= most_last_weights) {
    LinearRule last = setup.to_input_units(primal("go on learning").last());
    if (all_finite(last.weights) && all_finite(last.bias)) model.last = std::move(last);
  }
}

void Trainer::extend(std::span<const std::size_t> feature_positions, std::size_t features,
                     std::span<const std::size_t> class_positions, std::size_t classes) {
  State& state = *state_;
  Primal& primal = state.primal("take new features or classes");
  const Setup& old = state.setup;
  check_positions(feature_positions, old.features, features);
  check_positions(class_positions, old.classes, classes);
  Options options = old.options;
  if (!options.class_weights.empty()) options.class_weights.assign(classes, 1);
  for (std::size_t k = 0; k < old.options.class_weights.size(); ++k)
    options.class_weights[class_positions[k]] = old.options.class_weights[k];

  if (!state.units)
    options.feature_groups = moved_groups(options.feature_groups, feature_positions, features);
  Setup setup(features, classes, std::move(options));
  if (state.units) {
    state.units->extend({setup.options, classes}, features, feature_positions, class_positions);
    state.setup = std::move(setup);
    return;
  }
  if (classes > old.classes) state.recalibration.drop_scores();
  setup.text_length = old.text_length;
  setup.eta_share = old.eta_share;
  if (setup.eta_share != 1)
    setup.margin_factor = classes > old.classes ? new_class_margin_factor : old.margin_factor;
  state.earlier =
      extended(state.statistics(), feature_positions, features, class_positions, classes);
  state.recent = {};
  state.readiness.done = false;
  if (!state.earlier.empty()) setup.calibrate(state.earlier, false);
  // The two ways round differently, so the choice must not depend on how the weights are held.
  if ((sparse_banks(old) > 0 && primal.weights.l1_applied.empty() && !setup.scales()) ||
      must_stay_sparse(primal.weights, setup)) {
    primal.move_weights(setup, {old.scaling, primal.weights.hyperplanes.front().steps,
                                feature_positions, class_positions});
  } else {
    Primal::Snapshot learned = primal.snapshot(old);
    learned.last = extended_rule(learned.last, feature_positions, class_positions, setup);
    learned.mean = extended_rule(learned.mean, feature_positions, class_positions, setup);
    primal.assign(setup, std::move(learned));
  }
  // In a long average, a new class would hardly count.
  if (setup.only_text && classes > old.classes) primal.weights.restart_average();
  state.epoch_counts.assign(setup.problems(), {});
  state.setup = std::move(setup);
}

ColumnStatistics Trainer::State::statistics() const {
  return recent.rows == 0 ? earlier : pooled(earlier, setup.summary_of(recent));
}

void Trainer::State::calibrate(const Statistics& statistics) {
  if (statistics.rows == 0) throw DataError("there are no rows to train on");
  if (recent.rows > 0) earlier = this->statistics();
  recent = {};
  const bool first = earlier.empty();
  earlier = review(statistics, true, false);
  // Looking for far values at every update is needless where there are none.
  if (first && setup.scales() && !has_far_values(statistics, setup.scaling))
    setup.transform.limit = 0;
  // Last weights answer to the latest rows alone, as in scikit-learn.
  if (!setup.options.average) {
    std::vector<double> class_rows(statistics.class_rows.begin(), statistics.class_rows.end());
    class_rows.resize(setup.classes);
    setup.balance(class_rows);
  }
  readiness.done = true;
}

void Trainer::State::calibrate_on_batch(const Examples& batch) {
  recent.class_rows.resize(setup.classes);
  bool brings_class = false;
  for (std::size_t i = 0, size = batch.size(); i < size && setup.classes > 2; ++i) {
    const auto k = static_cast<std::size_t>(batch.labels[batch.row(i)]);
    brings_class |= recent.class_rows[k] == 0 && (earlier.empty() || earlier.class_rows[k] == 0);
  }
  // A new class is learned from the sample, which must then be of this batch alone.
  if (brings_class && recent.rows >= least_rows_to_protect) {
    earlier = statistics();
    recent = {};
  }
  const bool first_look = recent.rows == 0;
  add_checked(recent, batch, setup.options.threads);
  // A review reads all weights, so it waits for an eighth more rows.
  if (!first_look && recent.rows < readiness.due) return;
  readiness.due = recent.rows + (recent.rows / 8);
  review(recent, first_look, true);
}

ColumnStatistics Trainer::State::review(const Statistics& latest, bool first_look, bool one_epoch) {
  ColumnStatistics summary = setup.summary_of(latest);
  const double per_row = one_epoch ? 1 : steps_per_row(setup.options);
  if (!readiness.has_weights || !is_online(setup.options.algorithm)) {
    ColumnStatistics all = pooled(earlier, std::move(summary));
    setup.calibrate(all, per_row == 1 && earlier.empty());
    return all;
  }
  Primal& primal = this->primal("go on learning");
  const bool stays_sparse = must_stay_sparse(primal.weights, setup);
  const double steps = primal.weights.hyperplanes.front().steps;
  Primal::Snapshot learned =
      stays_sparse ? Primal::Snapshot{.steps = steps} : primal.snapshot(setup);
  const bool restored = std::exchange(readiness.restored, false);
  if (restored && earlier.empty() && !stays_sparse) {
    earlier = guessed(summary, learned.mean, setup.options.eta);
    // The classes without weights are the new ones. The others are taken to be of one size.
    const double class_rows =
        static_cast<double>(earlier.rows) / static_cast<double>(setup.classes);
    for (std::size_t k = 0; k < setup.classes; ++k) {
      const auto weights = std::span(learned.mean.weights)
                               .subspan(setup.classes > 2 ? k * setup.features : 0, setup.features);
      const bool known = std::ranges::any_of(weights, [](double weight) { return weight != 0; });
      earlier.class_rows[k] = known ? class_rows : 0;
    }
    learned.steps = static_cast<double>(earlier.rows) * per_row;
  }
  // Rows that get one step each must not be outweighed by old rows that had many.
  if (first_look && one_epoch && !earlier.empty())
    learned.steps = std::min(steps, static_cast<double>(earlier.rows));

  ColumnStatistics all = pooled(earlier, std::move(summary));
  const Scaling before = setup.scaling;
  // A model's scaling is remade from its statistics, so no change may be put off until later.
  if (restored) setup.scaling = {};
  bool changed = setup.calibrate(all, per_row == 1 && earlier.empty());
  if (stays_sparse) {
    primal.move_weights(setup, {before, learned.steps});
    return all;
  }
  shrink_extrapolated(learned, before, setup, all);
  if (first_look && setup.options.average)
    changed |= learn_new_parameters(learned, setup, earlier, latest, per_row);
  if (changed || learned.steps != steps) primal.assign(setup, std::move(learned));
  return all;
}

}  // namespace rosenblatt
