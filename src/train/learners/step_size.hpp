// The size of an update: eta times the weights of the row and its class.
#pragma once

#include <span>

#include "rosenblatt/labels.hpp"

namespace rosenblatt {

/// +1 or -1, by arithmetic: a branch on a row's class cannot be predicted.
[[nodiscard]] inline double sign_of(bool positive) {
  return static_cast<double>((2 * static_cast<int>(positive)) - 1);
}

/// The size of an update. The primal and dual forms share it.
struct StepSize {
  double eta = 1;
  /// One for each class, or none.
  std::span<const double> class_weights;
  /// Whether the rest keep their own weights when one class stands against them. Otherwise they
  /// weigh 1, as in scikit-learn.
  bool weighs_rest = false;

  [[nodiscard]] double joint(ClassId label, double sample_weight) const {
    return eta * ((class_weights.empty() ? 1 : class_weights[label]) * sample_weight);
  }

  /// Signed.
  [[nodiscard]] double one_vs_rest(ClassId label, ClassId positive, double sample_weight) const {
    const bool weighed = !class_weights.empty() && (weighs_rest || label == positive);
    return sign_of(label == positive) *
           (weighed ? joint(label, sample_weight) : eta * sample_weight);
  }
};

}  // namespace rosenblatt
