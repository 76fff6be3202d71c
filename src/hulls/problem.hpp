// Separability as a set of constraints: find a linear rule under which every lead is positive.
//
// A lead is a row's functional margin: y (w . x + b) for two classes, and for more, the score of
// the row's own class less that of a rival class.
#pragma once

#include <cstddef>
#include <vector>

#include "base/buffer.hpp"
#include "hulls/big_float.hpp"
#include "hulls/budget.hpp"
#include "hulls/point_set.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt::hulls {

/// The demand that a row be on its own side or, in a joint problem, that it outscore a rival.
struct Constraint {
  RowIndex row = 0;
  ClassId rival = 0;

  auto operator<=>(const Constraint&) const = default;
};

/// By how much a rule meets a constraint: y times the score, or the score less the rival's.
struct Lead {
  double value = 0;
  Constraint constraint;

  auto operator<=>(const Lead&) const = default;
};

/// One term of a convex combination of constraints.
struct Term {
  Constraint constraint;
  BigFloat weight;
};

using Combination = std::vector<Term>;

/// Asks for a linear rule under which every lead is positive.
struct Problem {
  const PointSet& points;
  /// 1 for the class `positive` against the rest, and otherwise one for each class.
  std::size_t hyperplanes = 1;
  ClassId positive = 1;

  [[nodiscard]] bool joint() const { return hyperplanes > 1; }
  [[nodiscard]] bool is_positive(RowIndex row) const { return points.label(row) == positive; }

  /// Calls `visit(hyperplane, sign)` for the one or two scores that add up to a lead.
  template <class Visit>
  void for_each_score(Constraint constraint, Visit visit) const {
    if (!joint()) return visit(std::size_t{0}, is_positive(constraint.row) ? 1.0 : -1.0);
    visit(static_cast<std::size_t>(points.label(constraint.row)), 1.0);
    visit(static_cast<std::size_t>(constraint.rival), -1.0);
  }

  /// A rigorous bound on the error of any lead from `leads_below`, the rounding of decimal input
  /// included. It is not finite if the rule could overflow.
  [[nodiscard]] double lead_error(const LinearRule& rule) const;
  /// The rule's scores on one slice, row by row.
  [[nodiscard]] Buffer<double> scores(const LinearRule& rule, std::size_t slice,
                                      const Budget& budget) const;

  /// Calls `visit(lead)` for the leads in one slice that are less than `cutoff`, which it may
  /// lower.
  template <class Visit>
  void leads_below(const double& cutoff, const LinearRule& rule, std::size_t slice,
                   const Budget& budget, Visit visit) const {
    const Buffer<double> all = scores(rule, slice, budget);
    const double* score = all.data();
    const std::size_t end = points.slice_start(slice + 1);
    for (std::size_t at = points.slice_start(slice); at < end; ++at, score += hyperplanes) {
      const RowIndex row = points.row(at);
      if (!joint()) {
        // Arithmetic, since a branch on the label could not be predicted.
        const double lead = *score * ((2 * static_cast<int>(is_positive(row))) - 1);
        if (lead < cutoff) visit(Lead{lead, {row}});
        continue;
      }
      const ClassId own = points.label(row);
      for (ClassId rival = 0; rival < static_cast<ClassId>(hyperplanes); ++rival) {
        const double lead = score[own] - score[rival];
        if (rival != own && lead < cutoff) visit(Lead{lead, {row, rival}});
      }
    }
  }
};

}  // namespace rosenblatt::hulls
