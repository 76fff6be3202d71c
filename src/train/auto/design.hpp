// Builds an association rule from a sample: its units, their weights, and their calibration.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "rosenblatt/trainer.hpp"
#include "train/auto/sample.hpp"

namespace rosenblatt::association {

struct Design {
  AssociationRule rule;
  HeldOutScores held_out;
};

struct DesignOptions {
  std::uint64_t seed = 0;
  unsigned threads = 0;
  /// Whether some rows may be the same row given again, which must not be held out from itself.
  bool repeats = false;
  /// Called after each epoch, with the held-out log loss. It may throw.
  std::function<void(const Pass&)> on_epoch = [](const Pass& /*epoch*/) {};
};

/// The sample's rows must be in random order.
[[nodiscard]] Design design(TrainingRows& sample, const DesignOptions& options);

}  // namespace rosenblatt::association
