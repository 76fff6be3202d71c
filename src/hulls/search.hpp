#pragma once

#include <cstdint>

#include "hulls/embedding.hpp"

namespace rosenblatt::geometry {

enum class Precision : std::uint8_t { plain, wide };

/// Where a search ended. None of it is evidence until evidence.hpp has checked it.
struct Finding {
  enum class End : std::uint8_t { nearest, origin, stalled, out_of_time, out_of_memory };

  End end = End::stalled;
  /// Makes the point that was reached.
  Combination combination;
  /// The rule at right angles to that point; empty at the origin.
  LinearRule rule;

  [[nodiscard]] Limit limit() const {
    if (end == End::out_of_time) return Limit::time;
    return end == End::out_of_memory ? Limit::size : Limit::precision;
  }
};

/// Whether a search in doubles ends at the origin.
[[nodiscard]] bool reaches_origin(const Embedding& embedding, const Budget& budget);

/// Seeks the nearest point in a frame, from `start` or, if that is empty, from the first rows.
[[nodiscard]] Finding search(const Embedding& embedding, Precision precision,
                             const Combination& start, const Budget& budget);

}  // namespace rosenblatt::geometry
