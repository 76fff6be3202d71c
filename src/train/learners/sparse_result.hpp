// Makes a SparseRule of the weights, where a LinearRule would be mostly zeros.
#pragma once

#include "train/learners/weights.hpp"
#include "train/setup.hpp"

namespace rosenblatt {

[[nodiscard]] bool gives_sparse_rule(const Setup& setup);

/// The mean of the weights, in the input's units. Pending L1 must have been applied.
[[nodiscard]] SparseRule sparse_rule(const Weights& weights, const Setup& setup);

}  // namespace rosenblatt
