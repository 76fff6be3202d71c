// Counts each candidate's errors, and drops it as soon as it cannot beat the best so far.
#include "train/learners/pocket_selector.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "linalg/dot_products.hpp"
#include "linalg/vectors.hpp"
#include "model/mistakes.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t copied_values_in_all = 16'000'000;

/// The candidates that could still have the fewest errors, in their first order.
struct Candidates {
  /// Drops those whose errors on these rows reach `limit`, as soon as they do.
  void run(const DataView& data, std::span<const double> signed_costs, double limit) {
    constexpr std::size_t chunk = 64;
    if (rule.bias.empty()) return;
    simd::Hyperplanes hyperplanes;
    hyperplanes.assign({rule.weights, rule.bias});
    errors.assign(hyperplanes.biases.size(), 0.0);
    std::vector<double> losses(errors.size());
    for (std::size_t first = 0; first < signed_costs.size(); first += chunk) {
      const std::size_t count = std::min(chunk, signed_costs.size() - first);
      add_mistakes(hyperplanes, slice_rows(data, first, count), signed_costs.subspan(first, count),
                   simd::ZeroScore::positive, errors.data(), losses.data());
      const auto alive = std::ranges::count_if(std::span(errors).first(rule.bias.size()),
                                               [=](double made) { return made < limit; });
      if (alive == 0) break;
      if (round_up(alive, simd::max_lanes) < hyperplanes.biases.size()) {
        keep_below(limit);
        hyperplanes.assign({rule.weights, rule.bias});
        errors.resize(hyperplanes.biases.size());
      }
    }
    keep_below(limit);
  }

  void keep_below(double limit) {
    const std::size_t features = rule.weights.size() / rule.bias.size();
    std::size_t kept = 0;
    for (std::size_t c = 0; c < rule.bias.size(); ++c) {
      if (errors[c] >= limit) continue;
      if (kept < c)
        std::copy_n(&rule.weights[c * features], features, &rule.weights[kept * features]);
      rule.bias[kept] = rule.bias[c];
      errors[kept++] = errors[c];
    }
    rule.weights.resize(kept * features);
    rule.bias.resize(kept);
    errors.resize(kept);
  }

  LinearRule rule;
  std::vector<double> errors;
};

/// Positions by rising value, to within a bucket.
std::vector<RowIndex> roughly_sorted(std::span<const double> values) {
  constexpr std::size_t buckets = 256;
  double size = std::numeric_limits<double>::min();
  for (const double value : values) size += std::abs(value) / static_cast<double>(values.size());
  const auto bucket_of = [=](double value) {
    return static_cast<std::size_t>(
        std::clamp((1 + (value / size)) * buckets / 4, 0.0, buckets - 1.0));
  };
  std::array<RowIndex, buckets + 1> starts{};
  for (const double value : values) ++starts[bucket_of(value) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<RowIndex> order(values.size());
  for (RowIndex at = 0; at < values.size(); ++at) order[starts[bucket_of(values[at])]++] = at;
  return order;
}

}  // namespace

PocketSelector::PocketSelector(std::size_t features, std::span<const double> signed_costs,
                               std::size_t selectors)
    : best_{std::vector<double>(features), {0.0}},
      most_copied_values_(copied_values_in_all / selectors) {
  // Weights of zero call every row positive.
  for (const double cost : signed_costs) fewest_errors_ += std::max(0.0, -cost);
}

void PocketSelector::consider(std::vector<LinearRule> batches, const DataView& data,
                              std::span<const double> signed_costs, unsigned threads) {
  for (const LinearRule& batch : batches) considered_ += batch.bias.size();
  if (considered_ >= next_arrangement_ && value_count(data) <= most_copied_values_) {
    arrange_trial(batches, data, signed_costs);
    next_arrangement_ = 16 * considered_;
  }
  std::vector<Candidates> remaining(batches.size());
  parallel_for(remaining.size(), threads, [&](std::size_t b, unsigned /*worker*/) {
    Candidates& candidates = remaining[b];
    candidates.rule = std::move(batches[b]);
    // The trial adds the costs in another order, so it leaves room for their rounding.
    if (trial_) candidates.run(trial_->view(), trial_costs_, fewest_errors_ * (1 + 1e-6));
    candidates.run(data, signed_costs, fewest_errors_);
  });
  for (const auto& [rule, errors] : remaining) {
    const auto fewest = std::ranges::min_element(errors);
    if (fewest == errors.end() || *fewest >= fewest_errors_) continue;
    const auto winner = static_cast<std::size_t>(fewest - errors.begin());
    const std::size_t features = best_.weights.size();
    fewest_errors_ = *fewest;
    best_.bias[0] = rule.bias[winner];
    std::copy_n(&rule.weights[winner * features], features, best_.weights.begin());
  }
}

/// The candidates scatter about their mean, so a row's margin under it tells how many will err.
void PocketSelector::arrange_trial(std::span<const LinearRule> batches, const DataView& data,
                                   std::span<const double> signed_costs) {
  std::vector<double> weights(best_.weights.size());
  double bias = 0;
  for (const LinearRule& batch : batches) {
    for (std::size_t c = 0; c < batch.bias.size(); ++c) {
      simd::add_multiple(weights.data(), 1, &batch.weights[c * weights.size()], weights.size());
      bias += batch.bias[c];
    }
  }
  std::vector<double> margins(signed_costs.size());
  simd::dot_rows(data, weights.data(), margins.data(), 1);
  for (std::size_t row = 0; row < margins.size(); ++row) {
    margins[row] = std::copysign(1.0, signed_costs[row]) * (margins[row] + bias);
  }
  if (!all_finite(margins)) return;

  const std::vector<RowIndex> rows = roughly_sorted(margins);
  trial_ = take_rows(data, rows);
  trial_costs_.clear();
  for (const RowIndex row : rows) trial_costs_.push_back(signed_costs[row]);
}

}  // namespace rosenblatt
