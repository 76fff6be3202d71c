// Takes `auto` through batches of rows. Its header has the plan.
#include "train/auto/unit_trainer.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "data/rows.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt::association {
namespace {

/// Fewer where the rows are wide or the classes many, so that the sample's memory is bounded.
std::size_t most_design_rows(std::size_t variables, std::size_t classes) {
  constexpr std::size_t most_values = std::size_t{1} << 25U;
  return std::clamp<std::size_t>(most_values / (variables + (2 * classes)), 4096, 131'072);
}

bool has_every_class(std::span<const ClassId> labels, std::span<const RowIndex> rows,
                     std::size_t classes) {
  std::vector<bool> seen(classes);
  for (const RowIndex row : rows) seen[labels[row]] = true;
  return std::ranges::count(seen, false) == 0;
}

/// The groups in `options`, and a number for every other feature.
std::vector<FeatureGroup> all_groups(const Options& options, std::size_t features) {
  std::vector<FeatureGroup> groups;
  auto given = options.feature_groups.begin();
  for (std::uint32_t j = 0; j < features; j += groups.back().count) {
    const bool starts = given != options.feature_groups.end() && given->first == j;
    groups.push_back(starts ? *given++ : FeatureGroup{.first = j});
    if (groups.back().count == 0 || groups.back().count > features - j) break;
  }
  if (given != options.feature_groups.end() ||
      groups.back().first + groups.back().count != features) {
    throw OptionError("feature_groups must rise, and lie within the features");
  }
  return groups;
}

}  // namespace

bool suits_units(const Examples& examples, const Options& options, std::size_t classes) {
  const std::size_t features = column_count(examples.data);
  std::size_t numbers = features;
  std::size_t words = 0;
  for (const FeatureGroup& group : options.feature_groups) {
    numbers -= group.kind == Kind::number ? 0 : group.count;
    words += group.kind == Kind::text ? group.count : 0;
  }
  // Beside other columns, words get a weight for every class, which must fit in memory.
  constexpr std::size_t most_weights = std::size_t{1} << 21U;
  if (words > 0) return words < features && words * hyperplane_count(classes) <= most_weights;
  constexpr std::size_t always_few = 256;
  if (numbers <= always_few) return true;

  constexpr std::size_t most_rows = 256;
  const std::size_t step = divide_up(examples.size(), most_rows);
  std::size_t nonzeros = 0;
  for (std::size_t i = 0; i < examples.size(); i += step) {
    for_each_value(examples.data, examples.row(i),
                   [&](std::size_t /*column*/, double value) { nonzeros += value != 0 ? 1 : 0; });
  }
  return 20 * nonzeros >= numbers * divide_up(examples.size(), step);
}

void KeptRows::add(const Examples& examples, std::span<const RowIndex> rows) {
  for (const RowIndex row : rows) {
    for_each_value(examples.data, row, [&](std::size_t j, double value) {
      if (value == 0) return;
      indices.push_back(static_cast<std::int64_t>(j));
      values.push_back(value);
    });
    starts.push_back(std::ssize(values));
    labels.push_back(examples.labels[row]);
    weights.push_back(examples.sample_weight(row));
  }
}

Examples KeptRows::examples(std::size_t features) const {
  return {CsrView<double, std::int64_t>{values.data(), indices.data(), starts.data(), labels.size(),
                                        features},
          labels, weights};
}

UnitTrainer::UnitTrainer(const Options& options, std::size_t features) {
  for (const FeatureGroup& group : all_groups(options, features))
    design.rule.variables.push_back({group});
}

void UnitTrainer::learn(const Examples& examples, const Run& run, bool last) {
  const ThreadPool pool;
  const std::size_t features = column_count(examples.data);
  const std::vector<RowIndex> all =
      shuffled_rows(examples, run.options, run.classes, design.rule.rows);
  if (all.empty())
    throw DataError("every row has a weight of 0, so there is nothing to learn from");
  const std::size_t most = most_design_rows(design.rule.variables.size(), run.classes);
  std::span<const RowIndex> rest = all;

  if (!fixed) {
    const auto taken = rest.first(std::min(rest.size(), most - std::min(most, kept.labels.size())));
    const bool direct = kept.labels.empty() && (last || taken.size() == most);
    if (!direct) kept.add(examples, taken);
    const Examples from = direct ? examples : kept.examples(features);
    const std::vector<RowIndex> kept_rows =
        direct ? std::vector<RowIndex>() : shuffled_rows(from, run.options, run.classes, 0);
    const std::span<const RowIndex> rows = direct ? taken : kept_rows;
    fixed = rows.size() >= most;
    const bool grown = fixed || 4 * rows.size() >= 5 * designed_rows;
    // A saved model's own units serve until the new rows could make better ones.
    if (grown && (!earlier || (rows.size() >= earlier->rows &&
                               has_every_class(from.labels, rows, run.classes)))) {
      draw_units(from, rows, run, rows.size() > taken.size());
      rest = rest.subspan(taken.size());
    }
  }
  go_on(examples, rest, run);
  if (last || fixed) finish();
}

void UnitTrainer::finish() {
  kept = {};
  designed_rows = 0;
  earlier = fixed ? std::nullopt : std::optional(design.rule);
}

void UnitTrainer::draw_units(const Examples& examples, std::span<const RowIndex> rows,
                             const Run& run, bool repeats) {
  std::vector<Variable> variables;
  variables.reserve(design.rule.variables.size());
  for (const FeatureGroup& group : design.rule.variables) variables.push_back({group});
  TrainingRows sample(examples, rows, class_weights(examples, run.options, run.classes),
                      std::move(variables));
  design =
      association::design(sample, {run.options.seed, run.options.threads, repeats, run.on_epoch});
  if (earlier) design.rule = mean_of(std::move(design.rule), *earlier);
  designed_rows = rows.size();
  new_features.clear();
  new_classes.clear();
}

void UnitTrainer::learn_new(const Examples& examples, std::span<const RowIndex> rows,
                            const Run& run) {
  TrainingRows sample(examples, rows, class_weights(examples, run.options, run.classes),
                      design.rule.variables);
  Random random(run.options.seed, design.rule.rows);
  std::vector<bool> is_new(run.classes);
  for (const ClassId k : new_classes) is_new[k] = std::ranges::count(sample.labels, k) > 0;
  if (std::erase_if(new_classes, [&](ClassId k) { return is_new[k]; }) > 0)
    learn_classes(design.rule, sample, is_new, random);
  if (!new_features.empty())
    learn_features(design.rule, sample, std::exchange(new_features, {}), random);
}

Change UnitTrainer::change(const Examples& examples, std::span<const RowIndex> rows, const Run& run,
                           std::uint64_t stream) const {
  // Slices of a fixed size, each from the same weights, so that threads cannot change the result.
  constexpr std::size_t most_rows = 16'384;
  const std::size_t slices = divide_up(rows.size(), most_rows);
  const std::vector<double> weights = class_weights(examples, run.options, run.classes);
  const unsigned threads = thread_limit(run.options.threads);
  Change total;
  for (std::size_t first = 0; first < slices; first += threads) {
    std::vector<Change> changes(std::min<std::size_t>(threads, slices - first));
    parallel_for(changes.size(), threads, [&](std::size_t task, unsigned /*worker*/) {
      const std::size_t slice = first + task;
      const std::size_t start = rows.size() * slice / slices;
      const auto own = rows.subspan(start, (rows.size() * (slice + 1) / slices) - start);
      TrainingRows sample(examples, own, weights, design.rule.variables);
      Random random(run.options.seed + design.rule.rows, (stream << 32U) + slice);
      changes[task] = find_change(design.rule, sample, random);
    });
    for (const Change& one : changes) total += one;
  }
  return total;
}

Change UnitTrainer::change(const Examples& examples, const Run& run, std::uint64_t stream) const {
  return change(examples, shuffled_rows(examples, run.options, run.classes, stream), run, stream);
}

void UnitTrainer::go_on(const Examples& examples, std::span<const RowIndex> rows, const Run& run) {
  constexpr std::size_t most_rows = 65'536;
  for (std::size_t rounds = divide_up(rows.size(), most_rows); rounds > 0; --rounds) {
    const auto own = rows.first(rows.size() / rounds);
    rows = rows.subspan(own.size());
    if (!new_features.empty() || !new_classes.empty()) learn_new(examples, own, run);
    const Change found = change(examples, own, run, 0);
    apply_change(found, design.rule);
    run.on_epoch({.steps = own.size(), .updates = static_cast<std::uint64_t>(found.sums[1])});
  }
}

void UnitTrainer::extend(const Run& run, std::size_t features,
                         std::span<const std::size_t> feature_places,
                         std::span<const std::size_t> class_places) {
  if (earlier) widen(*earlier, feature_places, features, class_places, run.classes);
  widen(design.rule, feature_places, features, class_places, run.classes);
  design.held_out = {};

  const auto move_and_add = []<class Place>(std::vector<Place>& list,
                                            std::span<const std::size_t> places,
                                            std::size_t count) {
    std::vector<bool> known(count);
    for (const std::size_t place : places) known[place] = true;
    for (Place& place : list) place = static_cast<Place>(places[place]);
    for (std::size_t place = 0; place < count; ++place) {
      if (!known[place]) list.push_back(static_cast<Place>(place));
    }
  };
  move_and_add(new_features, feature_places, features);
  move_and_add(new_classes, class_places, run.classes);
  // `TrainingRows` does not need the indices of a row to rise.
  for (std::int64_t& index : kept.indices) index = static_cast<std::int64_t>(feature_places[index]);
  for (ClassId& label : kept.labels) label = static_cast<ClassId>(class_places[label]);
  // A new class deserves units of its own.
  if (run.classes > class_places.size()) designed_rows = 0;
}

}  // namespace rosenblatt::association
