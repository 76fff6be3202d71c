// A rule whose score is a base plus a contribution from each column.
//
// To explain another kind of rule, implement this, and name it in `can_explain` and
// `additive_rule` in explain.cpp.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "rosenblatt/explain.hpp"

namespace rosenblatt {

/// `k` is a hyperplane. Several threads may use one at a time.
class AdditiveRule {
 public:
  virtual ~AdditiveRule() = default;

  [[nodiscard]] virtual double base_score(std::size_t k) const = 0;
  /// Writes each column's contribution to the score of each row, which has been checked, under that
  /// row's one of the `hyperplanes`.
  virtual void contributions(const DataView& data, std::span<const std::size_t> hyperplanes,
                             std::span<double> out) const = 0;
  /// Of each column's contribution over the training rows, summed over the hyperplanes. Empty if
  /// that is not known.
  [[nodiscard]] virtual std::vector<double> variances() const = 0;
  [[nodiscard]] virtual Effect effect(std::size_t column, std::size_t k) const = 0;
};

/// Where each column's features begin, and then where the last ends.
[[nodiscard]] std::vector<std::size_t> column_starts(const Model& model);

/// For a model that has a `linear_form`, which must outlive the result.
[[nodiscard]] std::unique_ptr<AdditiveRule> linear_contributions(const Model& model);

[[nodiscard]] std::unique_ptr<AdditiveRule> association_contributions(const Model& model);

}  // namespace rosenblatt
