// Weights that are held sparsely: their update rules, and the SparseRule that they end in.
#pragma once

#include <cstdint>
#include "train/setup.hpp"

#include "train/learners/learner.hpp"
#include "train/learners/weights.hpp"

namespace rosenblatt {

/// Whether weights of this shape start out sparse.
[[nodiscard]] bool suits_sparse_weights(const Setup& setup);
/// Whether these steps can be made on sparse weights.
[[nodiscard]] bool suits_sparse_weights(const Setup& setup, const StepRange& range);

/// `Learner::run` on `weights.sparse`, with the decisions and the bits that dense weights give.
std::uint64_t run_sparsely(Weights& weights, const Setup& setup, const StepRange& range);

[[nodiscard]] bool gives_sparse_rule(const Setup& setup);

/// The mean of the weights, in the input's units. Pending L1 must have been applied.
[[nodiscard]] SparseRule sparse_rule(const Weights& weights, const Setup& setup);

}  // namespace rosenblatt
