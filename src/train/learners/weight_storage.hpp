// Makes the weights for a run, if they fit in memory, and moves them to another shape or scaling.
#pragma once

#include <cstddef>
#include <span>

#include "train/learners/weights.hpp"
#include "train/setup.hpp"

namespace rosenblatt {

/// Throws DataError, with the size and a remedy, if a run would not fit in memory.
void check_room_to_train(const Setup& setup, bool dense_weights);

/// All 0, and sparse where that suits the shape.
[[nodiscard]] Weights new_weights(const Setup& setup);

/// Whether the weights are so many, and so few of them in use, that no step of going on from a
/// model may need their full matrix. It does not depend on how they are held.
[[nodiscard]] bool must_stay_sparse(const Weights& weights, const Setup& setup);

struct WeightMove {
  /// The scaling that the weights have now.
  const Scaling& from;
  /// The steps that their mean is to count for.
  double steps = 0;
  /// The new position of each, or none if they stay.
  std::span<const std::size_t> features{};
  std::span<const std::size_t> classes{};
};

/// Weights in the shape and scaling of `setup` that give the same scores. They must have had no
/// L1 penalty, and have more than two classes.
[[nodiscard]] Weights moved_weights(const Weights& weights, const Setup& setup,
                                    const WeightMove& move);

}  // namespace rosenblatt
