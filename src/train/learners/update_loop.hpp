// The inner loop of the primal form: the steps of one block.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "linalg/block.hpp"
#include "train/learners/epoch_counts.hpp"
#include "train/learners/step_size.hpp"
#include "train/learners/weights.hpp"

namespace rosenblatt::simd {

/// What stays the same throughout an epoch.
struct UpdateParams {
  Weights& weights;
  const Regularizer& regularizer;
  std::span<EpochCounts> epoch_counts;
  StepSize step;
  double margin = 0;
  /// 0 if there is no bias to learn.
  double intercept_rate = 1;
  bool joint = false;
  /// Take the loss from the plain loop's scores, because a decision to stop will rest on it.
  bool exact_loss = false;
  /// Return after the first step that updates.
  bool pause = false;
  UpdateLog* log = nullptr;
};

/// The most hyperplanes that dense rows score in one sweep, with all sums in registers.
inline constexpr std::size_t max_group = 5;

/// Makes the steps `[from, to)` of a block for some hyperplanes, with exactly the plain loop's
/// decisions. Returns the position after the last step made. Throws NotFinite.
///
/// The `compact` form takes neither joint training nor a penalty.
std::size_t learn(const UpdateParams& params, std::span<const std::uint32_t> hyperplanes,
                  const Block& block, std::size_t from, std::size_t to);

}  // namespace rosenblatt::simd
