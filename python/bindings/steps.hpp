// The record of a trace, from which its steps are made on demand.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "rosenblatt/trace.hpp"

namespace rosenblatt::python {

/// The successive states of a vector, kept as their changes: an update on a sparse row moves few
/// weights, and only one alpha.
struct VectorHistory {
  void append(std::span<const double> state);
  /// Writes the states from `first` on, end to end, until `out` is full.
  void copy_states(std::size_t first, std::span<double> out) const;

  std::vector<double> last;
  std::vector<std::uint32_t> positions;
  std::vector<double> values;
  /// Where each state's changes end.
  std::vector<std::size_t> ends;
};

/// All of a step but its vectors.
struct StepNumbers {
  std::uint64_t update = 0;
  std::uint64_t step = 0;
  std::uint64_t row = 0;
  std::uint64_t mistakes = 0;
  double bias = 0;
  double loss = 0;
  std::optional<ProofStep> proof;
};

/// Every step of a trace, from its start.
struct StepHistory {
  void append(const TraceStep& step);

  std::vector<StepNumbers> numbers;
  VectorHistory weights;
  VectorHistory alpha;
};

}  // namespace rosenblatt::python
