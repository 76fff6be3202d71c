// The scorer of each kind of rule.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "base/buffer.hpp"
#include "model/batch_scoring.hpp"
#include "rosenblatt/predict.hpp"

namespace rosenblatt {

/// Scores chunks of rows under one kind of rule. Several threads may use one scorer.
struct Scorer {
  std::size_t hyperplanes = 0;
  /// Values from one row's scores to the next.
  std::size_t stride = 0;
  /// Multiply-adds for each stored value of the data.
  std::size_t work_per_value = 1;
  std::size_t chunk_rows = 0;
  /// Gets a chunk, room for its scores, and scratch space that its thread keeps.
  std::function<void(const DataView&, double*, Buffer<double>&)> score;
  /// Whether NaN is a blank, and so never the cause of a failure.
  bool takes_blanks = false;
  /// All the weights, if the rule is linear.
  std::span<const double> weights{};
};

/// Throws DataError unless there is one row of weights for each bias.
[[nodiscard]] std::size_t feature_count(const LinearView& rule);

[[nodiscard]] Scorer linear_scorer(const LinearView& rule, const DataView& data);
[[nodiscard]] Scorer sparse_scorer(const SparseRule& rule);
[[nodiscard]] Scorer association_scorer(const AssociationRule& rule, const DataView& data);
[[nodiscard]] Scorer kernel_scorer(const KernelRule& rule, const DataView& data);
[[nodiscard]] Scorer voted_scorer(const VotedRule& rule, const DataView& data);

/// `apply` for a rule of any kind, whose width the caller has checked.
void apply(const Rule& rule, const DataView& data, Outputs out, unsigned threads,
           const Decision& decision = {});

}  // namespace rosenblatt
