// Collects trained weights into a SparseRule. Those of text are rounded to about eta / 1000, which
// moves a score by a ten-thousandth of the margin, and makes the model file a third as long.
#include <algorithm>
#include <cmath>
#include <vector>

#include "data/checks.hpp"
#include "train/learners/sparse_steps.hpp"
#include "train/text_defaults.hpp"

namespace rosenblatt {
namespace {

/// A power of ten, so that the rounded weights have few digits.
double steps_per_unit(double eta) {
  double steps = 1;
  while (steps * eta < 1000 && steps < 1e300) steps *= 10;
  return steps;
}

}  // namespace

bool gives_sparse_rule(const Weights& weights, const Setup& setup) {
  if (text_columns(setup.options) > 0) return true;
  const std::size_t count = setup.features * setup.hyperplanes();
  if (count <= SparseRule::largest_dense || sparse_banks(setup) == 0) return false;
  return count > 8 * SparseRule::largest_dense || weights.are_mostly_zero();
}

SparseRule sparse_rule(const Weights& weights, const Setup& setup) {
  const Scaling& scaling = setup.scaling;
  const double steps = steps_per_unit(setup.options.eta);
  SparseRule rule(weights.mean_bias());
  if (weights.sparse) rule.reserve(weights.sparse->capacity());
  const std::vector<bool> text_features = text_mask(setup.options, weights.features);
  std::vector<SparseRule::Entry> entries;
  for (std::size_t j = 0; j < weights.features; ++j) {
    const bool text = text_features[j];
    weights.mean_of_feature(j, entries);
    for (auto& [k, weight] : entries) {
      if (!scaling.empty()) weight *= scaling.factor[j];
      if (!scaling.empty() && scaling.shift[j] != 0) rule.bias[k] -= weight * scaling.shift[j];
      if (text) weight = std::nearbyint(weight * steps) / steps;
    }
    rule.add_feature(entries);
  }
  if (!all_finite(rule.weights()) || !all_finite(rule.bias)) explain_not_finite({});
  return rule;
}

}  // namespace rosenblatt
