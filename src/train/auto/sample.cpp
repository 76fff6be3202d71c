// Measures the variables of a sample, and cuts each into levels.
#include "train/auto/sample.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"
#include "model/association/scoring.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt::association {
namespace {

/// The linear part sees no number further than this many standard deviations from the mean.
constexpr double widest_deviation = 4;
constexpr std::size_t most_cuts = AssociationRule::most_cuts;

/// Sets the mean and spread of the values as they are bounded.
void take_moments(Variable& variable, std::span<const double> values) {
  // Relative to the range, so that neither an offset nor a huge value costs precision.
  const double half_range = (variable.high / 2) - (variable.low / 2);
  const double middle = variable.low + half_range;
  const double scale = 1 / half_range;
  variable.mean = middle;
  variable.spread = 0;
  if (!std::isnormal(scale)) return;
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    const double x = (bounded(variable, value) - middle) * scale;
    count += 1;
    sum += x;
    squares += x * x;
  }
  const double mean = sum / count;
  variable.mean = std::clamp(middle + (mean * half_range), variable.low, variable.high);
  variable.spread = std::sqrt(std::max(0.0, (squares / count) - (mean * mean))) * half_range;
}

/// Bounds a number at a few standard deviations from its mean, unless no value is far past that.
void measure_number(Variable& variable, std::span<const double> values) {
  double lowest = Variable::unbounded;
  double highest = -lowest;
  for (const double value : values) {
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  // Adding 0 turns -0 into 0, which is what sparse rows hold in its place.
  variable.low = lowest > highest ? 0 : lowest + 0.0;
  variable.high = lowest > highest ? 0 : highest + 0.0;
  take_moments(variable, values);
  const auto between = [&](double x) { return x > variable.low && x < variable.high; };
  // A wild value inflates the spread that is meant to bound it, so this may take a few rounds. It
  // ends before a column that is nearly constant loses all of its other values.
  for (int round = 0; round < 50 && std::ranges::any_of(values, between); ++round) {
    const double reach = widest_deviation * variable.spread;
    const double slack = round == 0 ? 1.5 : 3;
    if (std::max(variable.high - variable.mean, variable.mean - variable.low) <= slack * reach)
      break;
    variable.low = std::max(variable.low, variable.mean - reach);
    variable.high = std::min(variable.high, variable.mean + reach);
    take_moments(variable, values);
  }
}

/// Evenly spread rows' numbers, sorted. The column's two lowest and its highest are among them.
std::vector<double> sorted_numbers(std::span<const double> column) {
  const std::size_t step =
      divide_up(column.size(), std::max<std::size_t>(1500, column.size() / 16));
  std::vector<double> sorted;
  for (std::size_t i = 0; i < column.size(); i += step) {
    if (!std::isnan(column[i])) sorted.push_back(column[i]);
  }
  constexpr double infinity = std::numeric_limits<double>::infinity();
  double lowest = infinity;
  double highest = -infinity;
  double second = infinity;
  for (const double value : column) {
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  for (const double value : column) second = std::min(second, value > lowest ? value : infinity);
  if (lowest < highest) sorted.insert(sorted.end(), {lowest, second, highest});
  std::ranges::sort(sorted);
  return sorted;
}

/// Cuts at quantiles, where no value counts for more than one bin. So a common value, such as 0,
/// has a bin to itself and leaves the other cuts to the rest. The lowest value always has its own.
std::vector<double> cuts_between(std::span<const double> sorted) {
  std::vector<double> cuts;
  // For each cut, the rows of the commoner of the values on its two sides.
  std::vector<std::size_t> rows;
  std::size_t run = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (i > 0 && sorted[i] != sorted[i - 1]) {
      const double middle = std::midpoint(sorted[i - 1], sorted[i]);
      cuts.push_back((middle < sorted[i] ? middle : sorted[i - 1]) + 0.0);
      rows.push_back(std::exchange(run, 0));
    }
    ++run;
    if (!rows.empty()) rows.back() = std::max(rows.back(), run);
  }
  for (std::size_t bin_rows = divide_up(cuts.size(), most_cuts); cuts.size() > most_cuts;
       bin_rows += 1 + (bin_rows / 8)) {
    std::vector<double> kept;
    std::size_t filled = bin_rows;
    for (std::size_t c = 0; c < cuts.size(); ++c) {
      filled += rows[c];
      if (filled < bin_rows) continue;
      kept.push_back(cuts[c]);
      filled = 0;
    }
    if (kept.size() <= most_cuts) return kept;
  }
  return cuts;
}

}  // namespace

std::vector<double> class_weights(const Examples& examples, const Options& options,
                                  std::size_t classes) {
  if (!options.class_weights.empty()) return options.class_weights;
  std::vector<double> weights(classes, options.balanced ? 0 : 1);
  if (!options.balanced) return weights;
  for (std::size_t i = 0; i < examples.size(); ++i) ++weights[examples.labels[examples.row(i)]];
  for (double& weight : weights) weight = 1 / std::max(weight, 1.0);
  return weights;
}

void scale_to_mean_one(std::span<double> weights) {
  if (std::isinf(std::accumulate(weights.begin(), weights.end(), 0.0))) {
    for (double& weight : weights)
      weight = std::min(weight, std::numeric_limits<double>::max()) * 0x1p-64;
  }
  const double mean =
      std::accumulate(weights.begin(), weights.end(), 0.0) / static_cast<double>(weights.size());
  for (double& weight : weights) weight /= mean;
}

std::vector<RowIndex> shuffled_rows(const Examples& examples, const Options& options,
                                    std::size_t classes, std::uint64_t stream) {
  const std::vector<double> weights = class_weights(examples, options, classes);
  std::vector<RowIndex> rows;
  rows.reserve(examples.size());
  for (std::size_t i = 0; i < examples.size(); ++i) {
    const RowIndex row = examples.row(i);
    if (examples.sample_weight(row) * weights[examples.labels[row]] > 0) rows.push_back(row);
  }
  Random(options.seed, ~stream).shuffle(std::span(rows));
  return rows;
}

TrainingRows::TrainingRows(const Examples& examples, std::span<const RowIndex> rows,
                           std::span<const double> class_weights, std::vector<Variable> variables)
    : features(column_count(examples.data)),
      classes(class_weights.size()),
      hyperplanes(hyperplane_count(classes)),
      variables(std::move(variables)) {
  CellReader(this->variables).read(examples.data, rows, cells);
  for (const RowIndex row : rows) {
    labels.push_back(examples.labels[row]);
    weights.push_back(examples.sample_weight(row) * class_weights[labels.back()]);
  }
  scale_to_mean_one(weights);
}

void TrainingRows::measure(unsigned threads) {
  parallel_for(variables.size(), threads, [&](std::size_t v, unsigned /*worker*/) {
    if (variables[v].kind == Kind::number) measure_number(variables[v], cells.column(v));
  });
}

void TrainingRows::standardise(unsigned threads) {
  for (std::uint32_t v = 0; v < variables.size(); ++v) {
    if (std::isnormal(1 / variables[v].spread)) {
      varying.push_back(v);
    }
  }
  const std::size_t width = varying.size();
  numbers.resize(size() * width);
  constexpr std::size_t block = 128;
  parallel_for(divide_up(size(), block), threads, [&](std::size_t task, unsigned /*worker*/) {
    for (std::size_t j = 0; j < width; ++j) {
      const Variable variable = variables[varying[j]];
      const std::span<const double> column = cells.column(varying[j]);
      const double scale = 1 / variable.spread;
      for (std::size_t i = task * block; i < std::min(size(), (task + 1) * block); ++i) {
        // Only rows that come after the spread was measured can reach this limit.
        constexpr double limit = 100;
        numbers[(i * width) + j] =
            std::clamp((bounded(variable, column[i]) - variable.mean) * scale, -limit, limit);
      }
    }
  });
}

std::uint64_t TrainingRows::hash(RowIndex row) const {
  std::uint64_t hash = 0;
  for (std::size_t v = 0; v < variables.size(); ++v) {
    const double value = cells.column(v)[row];
    hash = Random(hash, std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value + 0.0)).next();
  }
  for (const Cells::Entry& entry : cells.entries_of(row)) hash = Random(hash, entry.feature).next();
  return hash;
}

void measure_effects(AssociationRule& rule, const TrainingRows& sample, const Levels& levels,
                     double share, unsigned threads) {
  const std::size_t count =
      std::min(sample.size(), std::clamp<std::size_t>(sample.size() / 16, 256, 1024));
  const std::size_t variables = rule.variables.size();
  rule.effect_means.resize(sample.hyperplanes * variables);
  rule.effect_variances.resize(sample.hyperplanes * variables);
  std::vector<RowIndex> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  parallel_for(sample.hyperplanes, threads, [&](std::size_t k, unsigned /*worker*/) {
    const std::vector<double> effects = variable_effects(rule, sample.cells, levels, rows, k);
    for (std::size_t v = 0; v < variables; ++v) {
      const auto own = std::span(effects).subspan(v * count, count);
      const double mean = std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(count);
      double variance = 0;
      for (const double effect : own)
        variance += (effect - mean) * (effect - mean) / static_cast<double>(count);
      const std::size_t at = (k * variables) + v;
      rule.effect_means[at] += share * (mean - rule.effect_means[at]);
      rule.effect_variances[at] += share * (variance - rule.effect_variances[at]);
    }
  });
}

std::vector<Binning> bin_numbers(const TrainingRows& sample, std::uint32_t variable) {
  const std::span<const double> column = sample.cells.column(variable);
  const std::vector<double> values = sorted_numbers(column);
  const double median = values.empty() ? 0 : values[values.size() / 2];
  Binning binning{variable, cuts_between(values)};
  const std::size_t cuts = binning.cuts.size();
  if (std::ranges::any_of(column, [](double value) { return std::isnan(value); })) {
    Binning blanks_above = binning;
    blanks_above.blank = static_cast<std::uint8_t>(cuts + 2);
    return {binning, blanks_above};
  }
  binning.blank = static_cast<std::uint8_t>(std::ranges::lower_bound(binning.cuts, median) -
                                            binning.cuts.begin() + 1);
  if (cuts == 0) return {};
  return {binning};
}

std::vector<Binning> order_categories(const TrainingRows& sample, std::uint32_t variable,
                                      std::span<const RowIndex> rows, Random& random) {
  // Blanks are one more category.
  const std::size_t blank = sample.variables[variable].count;
  const std::span<const double> column = sample.cells.column(variable);
  const auto category = [&](RowIndex i) {
    return std::isnan(column[i]) ? blank : static_cast<std::size_t>(column[i]);
  };
  std::vector<double> counts(blank + 1);
  for (const RowIndex i : rows) ++counts[category(i)];
  std::vector<std::size_t> order;
  for (std::size_t c = 0; c <= blank; ++c) {
    if (counts[c] > 0) order.push_back(c);
  }
  if (order.size() < 2) return {};
  const auto commonest =
      static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin());

  const std::size_t by_class = order.size() == 2 ? 0 : std::min<std::size_t>(sample.hyperplanes, 4);
  const std::size_t at_random = order.size() == 2 ? 1 : (order.size() > 32 ? 1 : 2);
  std::vector<Binning> binnings;
  for (std::size_t way = 0; way < by_class + at_random; ++way) {
    random.shuffle(std::span(order));
    if (way < by_class) {
      const ClassId positive = sample.hyperplanes <= 4
                                   ? positive_class(way, sample.hyperplanes)
                                   : sample.labels[rows[random.below(rows.size())]];
      std::vector<double> rates(blank + 1);
      for (const RowIndex i : rows) rates[category(i)] += sample.labels[i] == positive ? 1 : 0;
      // As if each category had this many more rows at the overall rate.
      constexpr double prior_rows = 20;
      const double overall =
          std::accumulate(rates.begin(), rates.end(), 0.0) / static_cast<double>(rows.size());
      for (const std::size_t c : order)
        rates[c] = (rates[c] + (prior_rows * overall)) / (counts[c] + prior_rows);
      std::ranges::stable_sort(order, {}, [&](std::size_t c) { return rates[c]; });
    }
    std::vector<std::uint8_t> levels(blank + 1);
    for (std::size_t at = 0; at < order.size(); ++at) {
      levels[order[at]] =
          static_cast<std::uint8_t>(1 + (at * std::min(order.size(), most_cuts) / order.size()));
    }
    // A category without rows is taken for the commonest.
    std::ranges::replace(levels, 0, std::uint8_t{levels[commonest]});
    binnings.push_back({variable, {}, {levels.begin(), levels.end() - 1}, levels.back()});
  }
  return binnings;
}

}  // namespace rosenblatt::association
