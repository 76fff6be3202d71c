// The steps of the perceptron with a random margin. Its header has the rule.
#include "train/auto/perceptron.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/elementary.hpp"
#include "data/checks.hpp"
#include "linalg/vectors.hpp"

namespace rosenblatt::association {
namespace {

constexpr std::size_t margin_count = 4096;

/// Evenly spaced quantiles of the margins' distribution, shuffled.
std::array<double, margin_count> margins(bool logistic) {
  std::array<double, margin_count> table;
  for (std::size_t i = 0; i < margin_count; ++i) {
    const double p = (static_cast<double>(i) + 0.5) / margin_count;
    table[i] = logistic ? logarithm(p / (1 - p)) : -logarithm(-logarithm(p));
  }
  Random(0).shuffle(std::span<double>(table));
  return table;
}

/// The class with the highest score once each has its random margin.
ClassId noisy_answer(std::span<const double> scores, Random& random) {
  static const auto logistic = margins(true);
  static const auto gumbel = margins(false);
  const std::uint64_t draw = random.next();
  if (scores.size() == 1) return scores[0] >= logistic[draw % margin_count] ? 1 : 0;
  const std::uint64_t step = (draw >> 32U) | 1U;
  std::size_t best = 0;
  double highest = -HUGE_VAL;
  for (std::size_t k = 0; k < scores.size(); ++k) {
    const double score = scores[k] + gumbel[(draw + (k * step)) % margin_count];
    best = score > highest ? k : best;
    highest = std::max(highest, score);
  }
  return static_cast<ClassId>(best);
}

/// `steps` of the rows in a random order, each as often as its weight says, to within one.
std::vector<RowIndex> draw_rows(std::span<const RowIndex> rows, std::span<const double> weights,
                                std::size_t steps, Random& random) {
  double total = 0;
  for (const RowIndex row : rows) total += weights[row];
  const double steps_per_weight = static_cast<double>(steps) / total;
  std::vector<RowIndex> drawn;
  drawn.reserve(steps + 1);
  double due = random.uniform();
  for (const RowIndex row : rows) {
    due += weights[row] * steps_per_weight;
    while (static_cast<double>(drawn.size() + 1) <= due) drawn.push_back(row);
  }
  random.shuffle(std::span(drawn));
  return drawn;
}

}  // namespace

Perceptron::Perceptron(const TrainingRows& sample, const Levels& levels, Scope scope,
                       std::vector<double> base)
    : sample_(sample),
      scope_(std::move(scope)),
      base_(std::move(base)),
      layout_(scope_.groups, sample.hyperplanes),
      rate_layout_(scope_.groups, 1),
      numbers_(scope_.linear && scope_.only_features.empty() ? sample.varying.size() : 0),
      width_(scope_.linear ? 1 + numbers_ + sample.features : 1) {
  square_length_ = std::max(1.0, prepare_units(levels) + (scope_.linear ? prepare_features() : 0));
  bias_rate_ = scope_.only_features.empty() ? square_length_ / 64 : 0;
  square_length_ += bias_rate_;
  present_.linear.assign(sample.hyperplanes * width_, 0);
  present_.units.assign(layout_.size(), 0);
  kept_ = average_ = present_;
}

double Perceptron::prepare_units(const Levels& levels) {
  std::vector<Group>& groups = scope_.groups;
  units_.resize(sample_.size() * groups.size());
  fire_by_row(groups, levels, units_.data());

  // As if every unit had this many more rows, so that no single row swings a weight far.
  constexpr double further_rows = 15;
  const double least_share =
      further_rows / static_cast<double>(sample_.size() + scope_.earlier_rows);
  const std::size_t counted_rows =
      std::min<std::size_t>(sample_.size(), std::max<std::size_t>(1024, sample_.size() / 16));
  Buffer<std::uint8_t> fired(round_up(counted_rows, row_padding));
  unit_rates_.resize(rate_layout_.size());
  unit_changes_.resize(rate_layout_.size());
  double square_length = 0;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    std::vector<std::uint32_t>& rows = groups[g].rows;
    if (rows.empty()) {
      rows.resize(std::size_t{1} << groups[g].tests.size());
      fire(groups[g].tests, levels, 0, counted_rows, fired.data());
      for (std::size_t i = 0; i < counted_rows; ++i) ++rows[fired[i]];
    }
    const double share_of_row =
        1 / static_cast<double>(std::max<std::uint64_t>(
                1, std::accumulate(rows.begin(), rows.end(), std::uint64_t{0})));
    for (std::size_t unit = 0; unit < rows.size(); ++unit) {
      const double share = rows[unit] * share_of_row;
      const double rate = 1 / (share + least_share);
      unit_rates_[rate_layout_.at(g, unit, 0)] = static_cast<float>(rate);
      square_length += share * rate;
    }
  }
  return square_length;
}

double Perceptron::prepare_features() {
  entry_rates_.resize(sample_.features);
  const auto entries = std::span(sample_.cells.entries).first(sample_.cells.starts.back());
  if (!scope_.only_features.empty()) {
    // These learn at a high rate, which a feature with a row or two must not.
    constexpr double enough_rows = 30;
    std::vector<double> rows(sample_.features);
    for (const Cells::Entry& entry : entries) ++rows[entry.feature];
    for (const std::uint32_t j : scope_.only_features)
      entry_rates_[j] = std::min(1.0, rows[j] / enough_rows);
  }
  for (const Variable& variable : sample_.variables) {
    // A text is a vector of length 1, but says more than all the other variables together.
    const double rate =
        variable.kind == Kind::text ? 8 * static_cast<double>(sample_.variables.size()) : 2;
    if (scope_.only_features.empty())
      std::fill_n(&entry_rates_[variable.first], variable.count, rate);
  }
  double squares = 0;
  for (const Cells::Entry& entry : entries) {
    squares += entry.value * entry.value * entry_rates_[entry.feature];
  }
  squares += simd::inner_product(sample_.numbers.data(), sample_.numbers.data(),
                                 numbers_ * sample_.size());
  if (!std::isfinite(squares)) throw NotFinite{};
  return (squares / static_cast<double>(sample_.size()));
}

void Perceptron::score(const Weights& weights, RowIndex row, std::int32_t* sums,
                       double* scores) const {
  const std::size_t hyperplanes = sample_.hyperplanes;
  if (layout_.groups > 0) {
    sum_units(layout_, weights.units.data(), &units_[row * layout_.groups], sums);
  }
  const double* base = &base_[base_.size() == hyperplanes ? 0 : row * hyperplanes];
  for (std::size_t k = 0; k < hyperplanes; ++k) {
    scores[k] = base[k] + weights.linear[k * width_] + (sums[k] * resolution);
  }
  const double* x = sample_.numbers.data() + (row * numbers_);
  // A call to the vector kernel costs more than a short loop.
  constexpr std::size_t few_numbers = 16;
  for (std::size_t k = 0; k < hyperplanes && scope_.linear; ++k) {
    const double* own = &weights.linear[(k * width_) + 1];
    double sum = numbers_ < few_numbers ? std::inner_product(own, own + numbers_, x, 0.0)
                                        : simd::inner_product(own, x, numbers_);
    for (const Cells::Entry& entry : sample_.cells.entries_of(row))
      sum += own[numbers_ + entry.feature] * entry.value;
    scores[k] += sum;
  }
}

void Perceptron::update(RowIndex row, std::size_t k, double eta) {
  if (!scope_.only_hyperplanes.empty() && !scope_.only_hyperplanes[k]) return;
  double* own = &present_.linear[k * width_];
  *own++ += eta * bias_rate_;
  if (scope_.linear) {
    simd::add_multiple(own, eta, sample_.numbers.data() + (row * numbers_), numbers_);
    for (const Cells::Entry& entry : sample_.cells.entries_of(row)) {
      own[numbers_ + entry.feature] += eta * entry.value * entry_rates_[entry.feature];
    }
  }
  // Copies, since the stores below might otherwise be taken to change them.
  const UnitLayout layout = layout_;
  const UnitLayout rate_layout = rate_layout_;
  const std::int32_t sign = eta > 0 ? 1 : -1;
  const std::uint8_t* units = units_.data() + (row * layout.groups);
  const std::int32_t* changes = unit_changes_.data();
  std::int32_t* weights = present_.units.data();
  for (std::size_t g = 0; g < layout.groups; ++g) {
    weights[layout.at(g, units[g], k)] += sign * changes[(g * rate_layout.group_stride) + units[g]];
  }
}

void Perceptron::add_to_average(float share) {
  for (std::size_t j = 0; j < average_.linear.size(); ++j) {
    average_.linear[j] += share * (present_.linear[j] - average_.linear[j]);
  }
  for (std::size_t g = 0; g < layout_.groups; ++g) {
    const std::size_t first = layout_.at(g, 0, 0);
    move_towards(&average_.units[first], &present_.units[first],
                 layout_.unit_stride << scope_.groups[g].tests.size(), share);
  }
}

Perceptron::Counts Perceptron::epoch(std::span<const RowIndex> rows, double rate, Random& random) {
  // Few rows are each taken several times in smaller steps, so that their margins even out.
  const auto steps = std::max<std::size_t>(rows.size(), 500);
  const std::vector<RowIndex> order = draw_rows(rows, sample_.weights, steps, random);
  const double eta =
      rate / square_length_ * static_cast<double>(rows.size()) / static_cast<double>(steps);
  for (std::size_t j = 0; j < unit_rates_.size(); ++j) {
    constexpr float most = 1 / resolution;
    unit_changes_[j] = static_cast<std::int32_t>(
        std::min(unit_rates_[j] * static_cast<float>(eta / resolution), most));
  }
  std::vector<std::int32_t> sums(layout_.unit_stride);
  std::vector<double> scores(sample_.hyperplanes);
  Counts counts{order.size()};

  // The average is of a few snapshots, so that an update writes to one table and not two. Each
  // epoch halves the share of the earlier ones, whose weights were further from the goal.
  const std::size_t snapshots = std::clamp<std::size_t>(steps / 1000, 4, 64);
  for (std::size_t snapshot = 0; snapshot < snapshots; ++snapshot) {
    const std::size_t end = order.size() * (snapshot + 1) / snapshots;
    for (std::size_t at = order.size() * snapshot / snapshots; at < end; ++at) {
      prefetch_row(order[std::min(at + 4, end - 1)]);
      const RowIndex row = order[at];
      score(present_, row, sums.data(), scores.data());
      const ClassId label = sample_.labels[row];
      const ClassId answer = noisy_answer(scores, random);
      if (answer == label) continue;
      ++counts.updates;
      if (scores.size() == 1) {
        update(row, 0, label == 1 ? eta : -eta);
      } else {
        update(row, label, eta);
        update(row, answer, -eta);
      }
    }
    add_to_average(1 / static_cast<float>(snapshot + 1 + (averaging_ ? snapshots : 0)));
  }
  averaging_ = true;
  return counts;
}

void Perceptron::prefetch_row(RowIndex row) const {
  for (std::size_t g = 0; g < layout_.groups; g += cache_line) {
    __builtin_prefetch(&units_[(row * layout_.groups) + g]);
  }
  for (std::size_t j = 0; j < numbers_; j += cache_line / sizeof(double)) {
    __builtin_prefetch(&sample_.numbers[(row * numbers_) + j]);
  }
}

std::vector<double> Perceptron::scores(std::span<const RowIndex> rows) const {
  std::vector<std::int32_t> sums(layout_.unit_stride);
  std::vector<double> all(rows.size() * sample_.hyperplanes);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    prefetch_row(rows[std::min(i + 4, rows.size() - 1)]);
    score(average_, rows[i], sums.data(), &all[i * sample_.hyperplanes]);
  }
  return all;
}

void Perceptron::finish() {
  units_ = Buffer<std::uint8_t>();
  present_ = {};
  average_ = {};
}

void Perceptron::add_linear_part(double factor, AssociationRule& rule) const {
  for (std::size_t k = 0; k < sample_.hyperplanes; ++k) {
    const double* own = &kept_.linear[k * width_];
    double* weights = &rule.weights[k * sample_.features];
    rule.bias[k] += factor * *own++;
    if (!scope_.linear) continue;
    for (std::size_t j = 0; j < numbers_; ++j) {
      const Variable& variable = sample_.variables[sample_.varying[j]];
      const double weight = factor * own[j] / variable.spread;
      weights[variable.first] += weight;
      rule.bias[k] -= weight * variable.mean;
    }
    for (std::size_t j = 0; j < sample_.features; ++j) weights[j] += factor * own[numbers_ + j];
  }
}

std::vector<Group> Perceptron::groups(double factor) const {
  std::vector<Group> all = scope_.groups;
  const double scale = factor * resolution / AssociationRule::resolution;
  for (std::size_t g = 0; g < all.size(); ++g) {
    Group& group = all[g];
    group.weights.resize(group.rows.size() * sample_.hyperplanes);
    auto weight = group.weights.begin();
    for (std::size_t unit = 0; unit < group.rows.size(); ++unit) {
      for (std::size_t k = 0; k < sample_.hyperplanes; ++k) {
        *weight++ = nearest_whole(scale * kept_.units[layout_.at(g, unit, k)]);
      }
    }
  }
  return all;
}

}  // namespace rosenblatt::association
