// A quick look at whether the plain perceptron can converge, before it gives up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "train/learners/epoch_counts.hpp"
#include "train/setup.hpp"

namespace rosenblatt {

/// The rows are gathered over one epoch, across batches, so that a stream gets the same answers.
struct SeparabilityCheck {
  /// Whether the first rows alone are cheap to test: two classes and few features.
  [[nodiscard]] static bool suits_first_rows(const Setup& setup);

  /// Comes after each epoch, of so many steps. The first time that a check is `near`, the next
  /// epoch's rows are gathered: all of them if they are few, or else the first ones.
  void after_epoch(const Setup& setup, std::uint64_t steps, bool near);
  void gather(const Setup& setup, const Examples& examples);

  /// Whether the convex hulls of the first rows meet, so that no hyperplane separates the classes.
  [[nodiscard]] bool first_rows_overlap(const Setup& setup) const;
  /// Whether all rows are here, and each problem that is still active has a solution.
  [[nodiscard]] bool separable(const Setup& setup, std::span<const EpochCounts> problems) const;

  enum class Phase : std::uint8_t { waiting, gathering, gathered } phase = Phase::waiting;
  std::uint64_t most_rows = 0;
  bool complete = false;
  std::vector<double> values;
  std::vector<ClassId> labels;
};

}  // namespace rosenblatt
