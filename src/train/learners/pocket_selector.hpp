// Chooses the pocket perceptron's weights: the first with the fewest errors.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// One hyperplane's pocket: of all the weights that it is shown, it keeps the first that make the
/// fewest errors.
class PocketSelector {
 public:
  /// Each row's signed cost has the sign of its y, and the size of what an error on it costs. The
  /// pocket starts with weights of zero. A run's `selectors` share one allowance of memory.
  PocketSelector(std::size_t features, std::span<const double> signed_costs, std::size_t selectors);

  /// Each batch is a row of weights and a bias for each of several candidates.
  void consider(std::vector<LinearRule> batches, const DataView& data,
                std::span<const double> signed_costs, unsigned threads);
  [[nodiscard]] const LinearRule& best() const { return best_; }

 private:
  void arrange_trial(std::span<const LinearRule> batches, const DataView& data,
                     std::span<const double> signed_costs);

  LinearRule best_;
  double fewest_errors_ = 0;
  std::size_t most_copied_values_;
  /// A copy of the rows with the likeliest errors first, on which most candidates lose early.
  std::optional<Matrix> trial_;
  std::vector<double> trial_costs_;
  std::size_t considered_ = 0;
  std::size_t next_arrangement_ = 200;
};

}  // namespace rosenblatt
