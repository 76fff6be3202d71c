// The update rules for weights that are held sparsely.
#pragma once

#include <cstdint>

#include "train/learners/learner.hpp"
#include "train/learners/weights.hpp"

namespace rosenblatt {

/// Whether weights of this shape start out sparse.
[[nodiscard]] bool suits_sparse_weights(const Setup& setup);
/// Whether these steps can be made on sparse weights.
[[nodiscard]] bool suits_sparse_weights(const Setup& setup, const StepRange& range);

/// `Learner::run` on `weights.sparse`, with the decisions and the bits that dense weights give.
std::uint64_t run_sparsely(Weights& weights, const Setup& setup, const StepRange& range);

}  // namespace rosenblatt
