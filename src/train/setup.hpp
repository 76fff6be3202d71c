#pragma once

#include <cstddef>
#include <vector>

#include "linalg/block.hpp"
#include "rosenblatt/model.hpp"
#include "rosenblatt/options.hpp"
#include "rosenblatt/statistics.hpp"
#include "train/learners/step_size.hpp"

namespace rosenblatt {

/// The options, and what they leave to the data.
struct Setup {
  Setup(std::size_t features, std::size_t classes, Options options);

  void set_options(Options changed);
  [[nodiscard]] bool needs_statistics() const;
  void calibrate(const Statistics& statistics);

  [[nodiscard]] std::size_t hyperplanes() const { return hyperplane_count(classes); }
  [[nodiscard]] bool joint() const {
    return options.multiclass == Multiclass::joint && classes > 2;
  }
  [[nodiscard]] std::size_t problems() const { return joint() ? 1 : hyperplanes(); }
  [[nodiscard]] bool scales() const;
  [[nodiscard]] double intercept_rate() const {
    return options.intercept ? options.intercept_rate : 0;
  }
  /// The default is what one update adds to a typical row's own score.
  [[nodiscard]] double margin() const {
    return options.margin.value_or(options.eta * (mean_square_norm + options.intercept_rate));
  }
  [[nodiscard]] StepSize step_size() const {
    // The pocket weighs its errors by class, and has to learn by the same weights.
    return {options.eta, options.balanced ? balanced_weights : options.class_weights,
            classes == 2 || options.algorithm == Algorithm::pocket};
  }

  [[nodiscard]] LinearRule to_input_units(LinearRule rule) const;
  [[nodiscard]] LinearRule to_scaled_units(LinearRule rule) const;

  std::size_t features;
  std::size_t classes;
  Options options;

  bool calibrated = false;
  Scaling scaling;
  simd::Transform transform;
  /// In the kernel's feature space, if there is one.
  double mean_square_norm = 0;
  double total_variance = 0;
  std::vector<double> balanced_weights;
};

}  // namespace rosenblatt
