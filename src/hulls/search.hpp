// The search for the point of a convex hull that is nearest the origin.
#pragma once

#include <cstdint>
#include <span>

#include "hulls/embedding.hpp"

namespace rosenblatt::hulls {

enum class Precision : std::uint8_t { doubles, big_floats };

/// Where a search ended. None of it is evidence until separability/certificates.hpp has checked it.
struct SearchResult {
  enum class End : std::uint8_t { nearest, origin, stalled, out_of_time, out_of_memory };

  End end = End::stalled;
  /// Makes the point that was reached.
  Combination combination;
  /// The rule at right angles to that point; empty at the origin.
  LinearRule rule;
};

/// Seeks the nearest point in an embedding, from `start` or, if that is empty, from the first rows.
[[nodiscard]] SearchResult search(const Embedding& embedding, Precision precision,
                                  const Combination& start, const Budget& budget);

/// Quick, but with no certificate: true if the convex hulls of the classes 0 and 1 meet, to
/// within the rounding of doubles. The values must be finite. It is the same on every machine.
[[nodiscard]] bool hulls_meet(const DenseView<double>& rows, std::span<const ClassId> labels);

}  // namespace rosenblatt::hulls
