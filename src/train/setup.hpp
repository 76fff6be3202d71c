// The options of a run, and the values that they leave to the data.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "linalg/block.hpp"
#include "rosenblatt/model.hpp"
#include "rosenblatt/options.hpp"
#include "rosenblatt/statistics.hpp"
#include "train/learners/step_size.hpp"
#include "train/text_defaults.hpp"

namespace rosenblatt {

/// The options, and what they leave to the data.
struct Setup {
  Setup(std::size_t features, std::size_t classes, Options options);

  void set_options(Options changed);
  /// Whether the options leave anything to the data.
  [[nodiscard]] bool uses_statistics() const;
  [[nodiscard]] ColumnStatistics summary_of(const Statistics& statistics) const;
  /// Sets the scaling, the margin and the class weights. What is set already stays unless it is
  /// well off, so that small batches seldom move it. Returns whether the scaling has changed.
  bool calibrate(const ColumnStatistics& statistics, bool one_epoch);
  void balance(std::span<const double> class_rows);

  [[nodiscard]] std::size_t hyperplanes() const { return hyperplane_count(classes); }
  [[nodiscard]] bool joint() const {
    return options.multiclass == Multiclass::joint && classes > 2;
  }
  [[nodiscard]] std::size_t problems() const { return joint() ? 1 : hyperplanes(); }
  [[nodiscard]] bool scales() const;
  [[nodiscard]] double intercept_rate() const {
    return options.intercept ? options.intercept_rate * bias_share : 0;
  }
  /// The default is what one update adds to a typical row's own score.
  [[nodiscard]] double margin() const {
    return options.margin.value_or(options.eta * eta_share * margin_factor *
                                   (mean_square_norm + (options.intercept_rate * bias_share)));
  }
  [[nodiscard]] StepSize step_size() const {
    // The pocket weighs its errors by class, and has to learn by the same weights.
    return {options.eta * eta_share, options.balanced ? balanced_weights : options.class_weights,
            classes == 2 || options.algorithm == Algorithm::pocket};
  }

  [[nodiscard]] LinearRule to_input_units(LinearRule rule) const;
  [[nodiscard]] LinearRule to_scaled_units(LinearRule rule) const;

  std::size_t features;
  std::size_t classes;
  Options options;

  Scaling scaling;
  simd::Transform transform;
  /// In the kernel's feature space, if there is one.
  double mean_square_norm = 0;
  double margin_factor = 1;
  double eta_share = 1;
  /// The square of the constant feature that the bias stands for.
  double bias_share = 1;
  /// All features are terms of texts, whose length is known without statistics.
  bool only_text = false;
  /// To which scaling brings a text, beside other columns.
  double text_length = usual_text_length;
  bool has_chosen_text_length = false;
  double total_variance = 0;
  std::vector<double> balanced_weights;
};

}  // namespace rosenblatt
