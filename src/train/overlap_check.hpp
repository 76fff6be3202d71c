#pragma once

#include <cstddef>
#include <vector>

#include "train/setup.hpp"

namespace rosenblatt {

/// A look at the first rows of a pass. If no hyperplane separates even those, a run need not wait
/// for convergence. The rows are gathered across batches, so a stream gets the same answer.
struct OverlapCheck {
  /// Whether the look is cheap, and convergence all that a run would wait for.
  [[nodiscard]] static bool suits(const Setup& setup);

  void add(const Setup& setup, const Examples& examples);
  [[nodiscard]] bool finds_overlap(const Setup& setup) const;

  std::vector<double> values;
  std::vector<ClassId> labels;
};

}  // namespace rosenblatt
