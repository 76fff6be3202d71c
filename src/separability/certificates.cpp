// Verifies certificates, with bounds on every rounding error.
//
//   separable:      min over the rows of y (w . x + b) > 0
//   not separable:  sum of p_i x_i over one side = sum of q_j x_j over the other, for convex p and
//   q
#include "separability/certificates.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "data/rows.hpp"
#include "linalg/vectors.hpp"

namespace rosenblatt::hulls {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// Leads that differ by no more than this share are taken to be equal.
constexpr double tie = 1e-8;

/// The most by which a decimal number differs from the double that it was read as. The factor
/// covers the rounding of sums of such bounds, and of arithmetic on `BigFloat`.
double reading_error(double value) {
  return (std::abs(value) * (1.001 * roundoff<double>)) + std::numeric_limits<double>::denorm_min();
}

struct ExactLead {
  BigFloat value;
  double reading_error = 0;
  double bias_size = 0;
};

ExactLead exact_lead(const Problem& problem, const LinearRule& rule, Constraint constraint) {
  ExactLead lead{.reading_error = std::numeric_limits<double>::min()};
  problem.for_each_score(constraint, [&](std::size_t plane, double sign) {
    const double* const weights = rule.weights.data() + (plane * problem.points.columns());
    lead.value += sign * rule.bias[plane];
    lead.bias_size += std::abs(rule.bias[plane]);
    for_each_value(problem.points.data(), constraint.row, [&](std::size_t j, double value) {
      if (value == 0) return;
      lead.value += BigFloat(sign * weights[j]) * value;
      lead.reading_error += std::abs(weights[j]) * reading_error(value);
    });
  });
  return lead;
}

/// Every lead that may be the least, or may not be positive; none if one is plainly not positive.
std::vector<Lead> least_leads(const Problem& problem, const LinearRule& rule, double error,
                              const Budget& budget) {
  std::vector<Lead> leads;
  double least = infinity;
  double cutoff = infinity;
  for (std::size_t slice = 0; slice < problem.points.slices(); ++slice) {
    problem.leads_below(cutoff, rule, slice, budget, [&](const Lead& lead) {
      leads.push_back(lead);
      least = std::min(least, lead.value);
      cutoff = (least * (1 + (2 * tie))) + (3 * error);
    });
    if (least <= 0) return {};
  }
  std::erase_if(leads, [&](const Lead& lead) { return lead.value >= cutoff; });
  return leads;
}

/// One side of a witness.
struct Side {
  Combination terms;
  BigFloat total;
};

/// The sums that a witness needs in one column.
struct ColumnSums {
  std::array<BigFloat, 2> means;
  /// The weight on rows that are not zero here, and the weighted sum of |x - mean| over them.
  double weight = 0;
  double spread = 0;
  double reading_error = 0;
  bool whole_numbers = true;
};

/// Calls `visit(side, share, share as a double, column, value)` for the values that are not zero.
template <class Visit>
void for_each_share(const PointSet& points, const std::array<Side, 2>& sides, const Budget& budget,
                    Visit visit) {
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const Term& term : sides[side].terms) {
      budget.poll();
      const BigFloat share = term.weight / sides[side].total;
      const auto rounded = static_cast<double>(share);
      for_each_value(points.data(), term.constraint.row, [&](std::size_t j, double value) {
        if (value != 0) visit(side, share, rounded, j, value);
      });
    }
  }
}

void compare_means(const PointSet& points, const std::array<Side, 2>& sides, const Budget& budget,
                   WitnessCheck& witness_check) {
  // Only the columns in use get sums: the others may be millions.
  std::vector<std::uint32_t> slots(points.columns());
  std::vector<ColumnSums> columns(1);
  for_each_share(points, sides, budget,
                 [&](auto side, const BigFloat& share, auto, auto j, double value) {
                   if (slots[j] == 0) {
                     slots[j] = static_cast<std::uint32_t>(columns.size());
                     columns.emplace_back();
                   }
                   columns[slots[j]].means[side] += share * value;
                 });
  witness_check.midpoint.assign(points.columns(), 0);
  for (std::size_t j = 0; j < slots.size(); ++j) {
    const auto& means = columns[slots[j]].means;
    if (slots[j] != 0) witness_check.midpoint[j] = static_cast<double>((means[0] + means[1]) * 0.5);
  }
  for_each_share(points, sides, budget,
                 [&](auto, const BigFloat&, double share, auto j, double value) {
                   ColumnSums& column = columns[slots[j]];
                   column.weight += share;
                   column.spread += share * std::abs((value / 2) - (witness_check.midpoint[j] / 2));
                   column.reading_error += share * reading_error(value);
                   column.whole_numbers = column.whole_numbers && value == std::trunc(value);
                 });

  BigFloat square_gap;
  BigFloat square_error;
  bool whole_numbers = true;
  for (std::size_t j = 0; j < slots.size(); ++j) {
    if (slots[j] == 0) continue;
    const ColumnSums& column = columns[slots[j]];
    const BigFloat gap = abs(column.means[0] - column.means[1]);
    const double on_zeros =
        std::max(2 - column.weight, 0.0) * std::abs(witness_check.midpoint[j] / 2);
    const BigFloat weight_error = BigFloat(column.spread + on_zeros) * (8 * roundoff<double>);
    const double big_float_error = column.reading_error * 0x1p-300;
    witness_check.exact = witness_check.exact && gap <= weight_error + big_float_error;
    witness_check.within_rounding =
        witness_check.within_rounding && gap <= 8 * column.reading_error;
    whole_numbers = whole_numbers && column.whole_numbers;
    square_gap += gap * gap;
    square_error += BigFloat(column.reading_error) * column.reading_error;
  }
  // Whole numbers were not rounded, and two different rows never meet.
  if (whole_numbers || sides[0].terms.size() + sides[1].terms.size() == 2) {
    witness_check.within_rounding = witness_check.within_rounding && witness_check.exact;
  }
  witness_check.half_gap = (sqrt(square_gap) * 0.5).rounded_up();
  witness_check.reading_error = (sqrt(square_error) * 0.5).rounded_up();
}

/// The length of the sum of (x, constant) times each term's signed weight.
double mean_length(const PointSet& points, const Combination& shares, double constant) {
  std::vector<double> sums(points.columns() + 1);
  for (const Term& term : shares) {
    const auto share = static_cast<double>(term.weight);
    sums.back() += share * constant;
    for_each_value(points.data(), term.constraint.row,
                   [share, to = sums.data()](std::size_t j, double x) { to[j] += share * x; });
  }
  return std::sqrt(simd::inner_product(sums.data(), sums.data(), sums.size()));
}

/// The same in BigFloat, which only the columns in use get: the others may be millions.
BigFloat big_float_mean_length(const PointSet& points, const Combination& shares, double constant,
                               const Budget& budget) {
  std::map<std::size_t, BigFloat> sums;
  for (const Term& term : shares) {
    budget.poll();
    sums[points.columns()] += term.weight * constant;
    for_each_value(points.data(), term.constraint.row, [&](std::size_t j, double value) {
      if (value != 0) sums[j] += term.weight * value;
    });
  }
  BigFloat square;
  for (const auto& [column, sum] : sums) square += sum * sum;
  return sqrt(square);
}

}  // namespace

std::optional<RuleCheck> check_rule(const Problem& problem, const LinearRule& rule,
                                    const Budget& budget) {
  if (rule.bias.empty()) return std::nullopt;
  const double error = problem.lead_error(rule);
  if (!std::isfinite(error)) return std::nullopt;
  std::vector<Lead> leads = least_leads(problem, rule, error, budget);
  if (leads.empty()) return std::nullopt;

  RuleCheck rule_check{.least = std::ranges::min(leads).value - error};
  if (error > rule_check.least * std::min(1e-12 * static_cast<double>(leads.size()), 1e-9)) {
    // The bound for all rows at once is too coarse, so the nearest are worked out exactly.
    rule_check.least = infinity;
    for (Lead& lead : leads) {
      budget.poll();
      const ExactLead exact = exact_lead(problem, rule, lead.constraint);
      lead.value = exact.value.rounded_down();
      const double bias_error = exact.bias_size * roundoff<double>;
      if (lead.value <= exact.reading_error + (bias_error * 0x1p-250)) return std::nullopt;
      rule_check.least = std::min(rule_check.least, lead.value);
      rule_check.rounding = std::max(rule_check.rounding, exact.reading_error + bias_error);
    }
  }
  const double farthest = (std::ranges::min(leads).value * (1 + tie)) + (2 * rule_check.rounding);
  for (const Lead& lead : leads) {
    if (lead.value <= farthest) rule_check.nearest.push_back(lead.constraint.row);
  }
  std::ranges::sort(rule_check.nearest);
  return rule_check;
}

WitnessCheck check_witness(const Problem& problem, const Combination& combination,
                           const Budget& budget) {
  WitnessCheck failed{.exact = false, .within_rounding = false, .half_gap = infinity};
  if (combination.empty()) return failed;
  std::vector<std::array<Side, 2>> planes(problem.hyperplanes);
  for (const Term& term : combination) {
    if (!(term.weight > 0.0 && term.weight < infinity)) return failed;
    problem.for_each_score(term.constraint, [&](std::size_t plane, double sign) {
      Side& side = planes[plane][sign > 0 ? 0 : 1];
      side.terms.push_back(term);
      side.total += term.weight;
    });
  }
  WitnessCheck witness_check;
  for (const auto& sides : planes) {
    const BigFloat& own = sides[0].total;
    const BigFloat& rival = sides[1].total;
    if (own == 0.0 && rival == 0.0) continue;
    if (own == 0.0 || rival == 0.0) return failed;
    if (problem.joint() && abs(own - rival) > (own + rival) * (4 * roundoff<double>)) return failed;
    compare_means(problem.points, sides, budget, witness_check);
  }
  if (problem.joint()) witness_check.midpoint.clear();
  return witness_check;
}

double upper_bound(Measure measure, const Problem& problem, const Combination& combination,
                   const Budget& budget) {
  std::array<BigFloat, 2> totals;
  const auto side = [&](const Term& term) {
    return problem.is_positive(term.constraint.row) ? 1 : 0;
  };
  for (const Term& term : combination) {
    if (!(term.weight > 0.0)) return infinity;
    totals[side(term)] += term.weight;
  }
  if (totals[0] == 0.0 && totals[1] == 0.0) return infinity;
  if (measure == Measure::margin && (totals[0] == 0.0 || totals[1] == 0.0)) return infinity;

  // The shares' magnitudes add up to 1. For the margin, each side has half.
  Combination shares = combination;
  for (Term& term : shares) {
    const BigFloat total =
        measure == Measure::margin ? totals[side(term)] * 2.0 : totals[0] + totals[1];
    term.weight = term.weight / total * (side(term) == 1 ? 1.0 : -1.0);
  }
  const PointSet& points = problem.points;
  const double constant = measure == Measure::gamma ? 1 : 0;
  const double plain = mean_length(points, shares, constant);
  const double error = 2 * roundoff<double> *
                       ((static_cast<double>(shares.size() + 2) * points.radius()) +
                        (static_cast<double>(points.columns() + 4) * plain));
  if (std::isfinite(plain) && error < 1e-9 * plain) return plain + error;
  return big_float_mean_length(points, shares, constant, budget).rounded_up();
}

}  // namespace rosenblatt::hulls
