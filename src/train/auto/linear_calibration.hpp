// Probabilities for the linear model that `auto` trains on sparse rows and on text.
#pragma once

#include <cstddef>

#include "rosenblatt/trainer.hpp"

namespace rosenblatt::association {

struct LinearCalibration {
  /// A score plus `shift`, times `slope`, is a log-odds.
  double slope = 1;
  double shift = 0;
  /// The margin of the model that these fit. Scores grow with it.
  double margin = 1;
  HeldOutScores held_out;
};

/// Trains a second model on most of the rows, and fits the calibration to its scores for the rest.
[[nodiscard]] LinearCalibration calibrate_linear(const Examples& examples, std::size_t classes,
                                                 Options options, Observer& observer);

}  // namespace rosenblatt::association
