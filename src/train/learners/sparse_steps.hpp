// Weights that are held sparsely: their update rules, and the SparseRule that they end in.
#pragma once

#include <cstddef>
#include <cstdint>

#include "train/learners/learner.hpp"
#include "train/learners/weights.hpp"
#include "train/setup.hpp"

namespace rosenblatt {

/// The banks in which weights of this shape start out sparse, or 0 if they start out dense.
[[nodiscard]] std::size_t sparse_banks(const Setup& setup);
/// Whether these steps can be made on sparse weights.
[[nodiscard]] bool suits_sparse_weights(const Setup& setup, const StepRange& range);

/// `Learner::run` on `weights.sparse`, with the decisions and the bits that dense weights give.
std::uint64_t run_sparsely(SparseWeights& sparse, Weights& weights, const Setup& setup,
                           const StepRange& range, UpdateLog* log);

/// It depends on the values of the weights, and not on how they are held.
[[nodiscard]] bool gives_sparse_rule(const Weights& weights, const Setup& setup);

/// The mean of the weights, in the input's units. Pending L1 must have been applied.
[[nodiscard]] SparseRule sparse_rule(const Weights& weights, const Setup& setup);

}  // namespace rosenblatt
