// Checks the options against the data's shape, and converts weights between units.
#include "train/setup.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>

#include "rosenblatt/error.hpp"
#include "train/scaling.hpp"

namespace rosenblatt {
namespace {

void check_options(const Options& options, std::size_t classes) {
  options.check();
  if (!options.class_weights.empty() && options.class_weights.size() != classes) {
    throw OptionError(fmt::format("there are {} class weights for {} classes",
                                  options.class_weights.size(), classes));
  }
}

/// Takes over the entries of `wanted` that differ by over a quarter. Returns whether any did.
bool approach(Scaling& scaling, Scaling wanted) {
  if (scaling.empty()) {
    scaling = std::move(wanted);
    return true;
  }
  bool changed = false;
  for (std::size_t j = 0; j < wanted.factor.size(); ++j) {
    const double factor = wanted.factor[j];
    if (std::abs(scaling.factor[j] - factor) <= factor / 4 &&
        std::abs(scaling.shift[j] - wanted.shift[j]) * factor <= 0.25)
      continue;
    scaling.factor[j] = factor;
    scaling.shift[j] = wanted.shift[j];
    changed = true;
  }
  return changed;
}

}  // namespace

Setup::Setup(std::size_t features, std::size_t classes, Options options)
    : features(features), classes(classes), options(std::move(options)) {
  if (classes < 2) {
    throw DataError(
        fmt::format("training needs two classes or more, but the labels have {} class{}", classes,
                    classes == 1 ? "" : "es"));
  }
  if (features == 0 || std::cmp_greater(features, std::numeric_limits<std::int32_t>::max())) {
    throw DataError(fmt::format("training needs between 1 and 2^31 features, not {}", features));
  }
  check_options(this->options, classes);
  only_text =
      has_only_text(this->options, features) && this->options.algorithm != Algorithm::kernel;
  if (!only_text) return;
  mean_square_norm = static_cast<double>(text_columns(this->options));
  margin_factor = text_margin_factor;
  if (this->options.scale) bias_share = text_bias_share;
}

void Setup::set_options(Options changed) {
  check_options(changed, classes);
  if (changed.algorithm != options.algorithm || changed.scale != options.scale ||
      changed.average != options.average || changed.multiclass != options.multiclass) {
    throw OptionError(
        "algorithm, scale, average and multiclass cannot change once training has begun");
  }
  if (options.intercept && !changed.intercept && !transform.centred.empty()) {
    throw OptionError("a model trained on centred features cannot give up its intercept");
  }
  if (changed.feature_groups.empty()) changed.feature_groups = options.feature_groups;
  options = std::move(changed);
}

bool Setup::scales() const {
  return options.scale && !only_text &&
         !(options.algorithm == Algorithm::kernel && options.kernel == Kernel::precomputed);
}

bool Setup::uses_statistics() const {
  if (scales() || options.balanced) return true;
  if (options.algorithm != Algorithm::kernel) return !options.margin && !only_text;
  return !options.gamma && (options.kernel == Kernel::poly || options.kernel == Kernel::rbf);
}

ColumnStatistics Setup::summary_of(const Statistics& statistics) const {
  if (statistics.features.size() != features || statistics.class_rows.size() > classes) {
    throw DataError("the statistics come from data with other features or classes");
  }
  // The dual form does not shorten updates, so it can bear far values only under a bounded kernel.
  const bool bears_far_values =
      options.algorithm != Algorithm::kernel || options.kernel == Kernel::rbf;
  return summarise(statistics, classes, scales() && bears_far_values);
}

bool Setup::calibrate(const ColumnStatistics& statistics, bool one_epoch) {
  const bool rescaled =
      scales() &&
      approach(scaling, with_text_scaled(scaling_for(statistics, options.intercept), *this));
  if (rescaled) transform = simd::Transform(scaling);
  if (scales()) transform.limit = scaled_value_limit;
  // Documents are nearly always separable, and a wide margin then generalises better. A single
  // epoch, though, is too short for a rare class to reach it.
  if (text_columns(options) > 0 && options.algorithm != Algorithm::kernel) {
    if (!only_text) margin_factor = text_margin_factor;
  } else if (scales() && options.algorithm != Algorithm::kernel && has_weighted_words(statistics)) {
    margin_factor = one_epoch ? 0.25 : 3;
  } else {
    margin_factor = 1;
  }
  const double norm = mean_square_norm_of(statistics, scaling);
  if (!(std::abs(norm - mean_square_norm) < norm / 20)) mean_square_norm = norm;
  if (options.algorithm == Algorithm::kernel)
    total_variance = total_variance_of(statistics, scaling);
  balance(statistics.class_rows);
  return rescaled;
}

void Setup::balance(std::span<const double> class_rows) {
  const double rows = std::accumulate(class_rows.begin(), class_rows.end(), 0.0);
  balanced_weights.assign(classes, 1.0);
  for (std::size_t k = 0; k < classes; ++k) {
    if (class_rows[k] > 0)
      balanced_weights[k] = rows / (static_cast<double>(classes) * class_rows[k]);
  }
}

LinearRule Setup::to_input_units(LinearRule rule) const {
  for (std::size_t k = 0; k < rule.bias.size() && !scaling.empty(); ++k) {
    double* weights = rule.weights.data() + (k * features);
    for (std::size_t j = 0; j < features; ++j) weights[j] *= scaling.factor[j];
    for (const std::size_t j : transform.centred) rule.bias[k] -= weights[j] * scaling.shift[j];
  }
  return rule;
}

LinearRule Setup::to_scaled_units(LinearRule rule) const {
  for (std::size_t k = 0; k < rule.bias.size() && !scaling.empty(); ++k) {
    double* weights = rule.weights.data() + (k * features);
    for (const std::size_t j : transform.centred) rule.bias[k] += weights[j] * scaling.shift[j];
    for (std::size_t j = 0; j < features; ++j) weights[j] /= scaling.factor[j];
  }
  return rule;
}

}  // namespace rosenblatt
