// Checks of what a search found: a separating rule, or a witness that there is none.
//
// They read the input itself and trust nothing else, so a fault in the search can make a verdict
// `undecided`, but not wrong.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "hulls/problem.hpp"

namespace rosenblatt::hulls {

/// A rule that has been proved to separate.
struct RuleCheck {
  /// At most the least lead of any row.
  double least = 0;
  /// How much rounding the rule to doubles may have moved that lead.
  double rounding = 0;
  /// The rows that have the least lead, rising.
  std::vector<RowIndex> nearest;
};

/// Proves that every lead is positive: as `predict` sums it, in exact arithmetic, and also for any
/// decimal numbers that round to the stored values.
[[nodiscard]] std::optional<RuleCheck> check_rule(const Problem& problem, const LinearRule& rule,
                                                  const Budget& budget);

/// What a combination shows about the two weighted means that it forms, one on each side. A joint
/// problem has two for each class: of its own rows, and of those that name it as rival.
struct WitnessCheck {
  /// The means are equal in every column, but for the rounding of the weights.
  bool exact = true;
  /// They are equal but for the rounding of the input.
  bool within_rounding = true;
  /// Half their distance: no margin on the stored values is wider.
  double half_gap = 0;
  /// What the rounding of decimal input may add to that.
  double reading_error = 0;
  /// The point half way between them; empty for a joint problem.
  std::vector<double> midpoint;
};

[[nodiscard]] WitnessCheck check_witness(const Problem& problem, const Combination& combination,
                                         const Budget& budget);

enum class Measure : std::uint8_t { margin, gamma };

/// What no hyperplane can exceed on the stored values: half the distance between the two sides'
/// weighted means, or the length of the weighted mean of y (x, 1).
[[nodiscard]] double upper_bound(Measure measure, const Problem& problem,
                                 const Combination& combination, const Budget& budget);

}  // namespace rosenblatt::hulls
