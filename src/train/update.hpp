#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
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

  [[nodiscard]] double joint(ClassId label, double sample_weight) const {
    return eta * ((class_weights.empty() ? 1 : class_weights[label]) * sample_weight);
  }

  /// Signed. With more than two classes, the rest are weighed as 1.
  [[nodiscard]] double one_vs_rest(ClassId label, ClassId positive, double sample_weight) const {
    const bool weighed = class_weights.size() == 2 || (!class_weights.empty() && label == positive);
    return sign_of(label == positive) *
           (weighed ? joint(label, sample_weight) : eta * sample_weight);
  }
};

/// The classes other than the true one that score highest. Of tied classes the first leads.
struct Rivals {
  Rivals(std::span<const double> scores, std::size_t truth) {
    for (std::size_t k = 0; k < scores.size(); ++k) {
      const double score = k == truth ? none : scores[k];
      second_score = std::max(second_score, std::min(score, first_score));
      first += (k - first) & -static_cast<std::size_t>(score > first_score);
      first_score = std::max(first_score, score);
      poison += 0 * scores[k];
    }
  }

  static constexpr double none = -std::numeric_limits<double>::infinity();
  std::size_t first = 0;
  double first_score = none;
  double second_score = none;
  /// NaN if any score is not finite, and otherwise 0.
  double poison = 0;
};

}  // namespace rosenblatt
