// Scores sparse rows whose indices come in any order.
#pragma once

#include <mutex>

#include "model/scorer.hpp"

namespace rosenblatt {

/// Several threads may use one.
class UnsortedScorer {
 public:
  /// With `only_classes`, a score need only lead to the class that the exact one would.
  UnsortedScorer(const Scorer& scorer, bool only_classes)
      : scorer_(scorer), only_classes_(only_classes && !scorer.weights.empty()) {}

  /// As `Scorer::score`. The indices must be in range.
  void score(const DataView& rows, double* out, Buffer<double>& scratch);

 private:
  void score_sorted(const DataView& rows, double* out, Buffer<double>& scratch) const;
  [[nodiscard]] bool is_settled(const double* scores, double tolerance) const;

  const Scorer& scorer_;
  bool only_classes_;
  std::once_flag measured_;
  double largest_weight_ = 0;
};

}  // namespace rosenblatt
