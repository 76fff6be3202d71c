#include "train/setup.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <limits>
#include <utility>

#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

void check_options(const Options& options, std::size_t classes) {
  options.check();
  if (!options.class_weights.empty() && options.class_weights.size() != classes) {
    throw OptionError(fmt::format("there are {} class weights for {} classes",
                                  options.class_weights.size(), classes));
  }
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
  options = std::move(changed);
}

bool Setup::scales() const {
  return options.scale &&
         !(options.algorithm == Algorithm::kernel && options.kernel == Kernel::precomputed);
}

bool Setup::needs_statistics() const {
  if (calibrated) return false;
  if (scales() || options.balanced) return true;
  if (options.algorithm != Algorithm::kernel) return !options.margin;
  return !options.gamma && (options.kernel == Kernel::poly || options.kernel == Kernel::rbf);
}

void Setup::calibrate(const Statistics& statistics) {
  if (statistics.features.size() != features || statistics.class_rows.size() > classes) {
    throw DataError("the statistics come from data with other features or classes");
  }
  // Weights that were learned under one scaling mean nothing under another.
  if (scales() && scaling.empty()) {
    scaling = statistics.scaling(options.intercept);
    transform = simd::Transform(scaling);
  }
  mean_square_norm = statistics.mean_square_norm(scaling);
  if (options.algorithm == Algorithm::kernel) total_variance = statistics.total_variance(scaling);
  balanced_weights.assign(classes, 1.0);
  for (std::size_t k = 0; k < statistics.class_rows.size(); ++k) {
    if (statistics.class_rows[k] == 0) continue;
    balanced_weights[k] = static_cast<double>(statistics.rows) /
                          static_cast<double>(classes * statistics.class_rows[k]);
  }
  calibrated = true;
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
