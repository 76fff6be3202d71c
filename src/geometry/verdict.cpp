#include "geometry/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "geometry/identical_rows.hpp"

namespace rosenblatt::geometry {
namespace {

using End = Finding::End;
using Metric = Frame::Metric;

/// Bounds that agree to this share pin an optimum down.
constexpr double accuracy = 1e-8;

void check_sides(const Problem& problem) {
  std::size_t positives = 0;
  for (std::size_t at = 0; at < problem.sample.size(); ++at) {
    positives += problem.is_positive(problem.sample.row(at)) ? 1 : 0;
  }
  if (positives == 0 || positives == problem.sample.size()) {
    throw DataError("the rows are all on one side; separating takes rows of at least two classes");
  }
}

/// A witness is checked as it will be shown, with doubles for weights.
Combination rounded(Combination combination) {
  for (Term& term : combination) term.weight = static_cast<double>(term.weight);
  return combination;
}

Decision attempt(const Problem& problem, Metric metric, Precision precision,
                 const Combination& start, const Budget& budget) {
  Decision decision{.metric = metric,
                    .finding = search(Frame(problem, metric), precision, start, budget)};
  if (auto clearance = check_rule(problem, decision.finding.rule, budget)) {
    decision.verdict = Verdict::separable;
    decision.clearance = std::move(*clearance);
    return decision;
  }
  decision.balance = check_balance(problem, rounded(decision.finding.combination));
  // Hulls that miss each other by less than the input's rounding count as meeting, but only once
  // the widest search has shown that there is no better evidence either way.
  const bool last_word =
      precision == Precision::wide && decision.finding.limit() == Limit::precision;
  if (decision.balance.exact || (last_word && decision.balance.within_rounding)) {
    decision.verdict = Verdict::not_separable;
  }
  return decision;
}

/// The best rule known for the widest margin or for gamma, with bounds on the optimum.
class Optimum {
 public:
  Optimum(const Problem& problem, Metric metric) : problem_(problem), metric_(metric) {}

  /// Takes a checked rule, if it is the best so far. `nearest` says that a search in this metric
  /// ran to its end there.
  void offer(const LinearRule& rule, const Clearance& checked, bool nearest) {
    Wide square = metric_ == Metric::novikoff ? Wide(rule.bias[0]) * rule.bias[0] : Wide();
    for (const double weight : rule.weights) {
      if (weight != 0) square += Wide(weight) * weight;
    }
    const Wide length = sqrt(square);
    const double attained = (checked.least / length).rounded_down();
    const double slack = nearest ? (4 * checked.rounding / length).rounded_up() : 0;
    if (!rule_.bias.empty() && attained + slack < lower_ + slack_) return;
    rule_ = rule;
    clearance_ = checked;
    length_ = length;
    lower_ = attained;
    slack_ = slack;
  }

  void bound_by(double upper) { upper_ = std::min(upper_, upper); }

  void bound_by(const Combination& combination) {
    bound_by(metric_ == Metric::novikoff ? gamma_upper_bound(problem_, combination)
                                         : check_balance(problem_, combination).half_gap);
  }

  /// Searches on from `start`, which it updates, until the bounds meet or a limit is reached.
  Limit close(Combination& start, const Budget& budget) {
    const Frame frame(problem_, metric_);
    for (const Precision precision : {Precision::plain, Precision::wide}) {
      if (found()) break;
      if (budget.out_of_time()) return Limit::time;
      const Finding finding = search(frame, precision, start, budget);
      if (const auto checked = check_rule(problem_, finding.rule, budget)) {
        offer(finding.rule, *checked, finding.end == End::nearest);
      }
      bound_by(finding.combination);
      if (finding.end != End::origin) start = finding.combination;
      if (!found() && finding.limit() != Limit::precision) return finding.limit();
    }
    return found() ? Limit::none : Limit::precision;
  }

  /// The optimum if it is found, and otherwise a lower bound. Where only the rounding of the rule
  /// keeps the bounds apart, as under a large offset, the upper one is the accurate one.
  [[nodiscard]] double value() const { return found() && !meets(lower_) ? upper_ : lower_; }
  [[nodiscard]] double upper_bound() const { return upper_; }
  [[nodiscard]] const LinearRule& rule() const { return rule_; }
  [[nodiscard]] const Clearance& clearance() const { return clearance_; }
  [[nodiscard]] double in_unit_rule(double weight) const {
    return weight == 0 ? 0 : static_cast<double>(weight / length_);
  }

 private:
  [[nodiscard]] bool meets(double lower) const { return lower >= upper_ * (1 - accuracy); }
  [[nodiscard]] bool found() const { return meets(lower_ + slack_); }

  const Problem& problem_;
  Metric metric_;
  LinearRule rule_;
  Clearance clearance_;
  Wide length_;
  double lower_ = 0;
  double slack_ = 0;
  double upper_ = std::numeric_limits<double>::infinity();
};

Separability measure(const Problem& problem, Decision decision, Detail detail,
                     const Budget& budget) {
  Separability result{.verdict = Verdict::separable};
  Combination& start = decision.finding.combination;
  Optimum margin(problem, Metric::margin);
  margin.offer(decision.finding.rule, decision.clearance,
               decision.metric == Metric::margin && decision.finding.end == End::nearest);
  margin.bound_by(start);
  if (detail != Detail::verdict) result.limit = margin.close(start, budget);
  result.weights = margin.rule().weights;
  result.bias = margin.rule().bias[0];
  result.margin = margin.value();
  result.margin_upper_bound = margin.upper_bound();
  result.support_rows = margin.clearance().nearest;
  if (detail != Detail::everything) return result;

  Optimum gamma(problem, Metric::novikoff);
  gamma.offer(margin.rule(), margin.clearance(), false);
  gamma.bound_by(result.margin_upper_bound);
  const Limit limit = gamma.close(start, budget);
  if (result.limit == Limit::none) result.limit = limit;
  result.radius = problem.sample.radius();
  result.gamma = gamma.value();
  // Rounded up, with room for the rounding of R, so that a run that meets the bound is within it.
  const Wide ratio = Wide(result.radius) / result.gamma;
  const double roundings = static_cast<double>(problem.sample.columns()) + 4;
  result.novikoff_bound = (ratio * ratio * (1 + (roundings * roundoff<double>))).rounded_up();
  for (const double weight : gamma.rule().weights) {
    result.unit_weights.push_back(gamma.in_unit_rule(weight));
  }
  result.unit_bias = gamma.in_unit_rule(gamma.rule().bias[0]);
  return result;
}

}  // namespace

Decision decide(const Problem& problem, const Budget& budget) {
  if (!problem.joint()) check_sides(problem);
  // Where the columns are much alike, the input's units serve, and give the widest margin too.
  const bool alike = !problem.joint() && Frame(problem, Metric::margin).range_ratio() <= 1000;
  Decision decision =
      attempt(problem, alike ? Metric::margin : Metric::range, Precision::plain, {}, budget);
  const auto retry = [&](Metric metric, Precision precision) {
    if (decision.verdict != Verdict::undecided || decision.finding.limit() != Limit::precision) {
      return;
    }
    decision = attempt(problem, metric, precision, decision.finding.combination, budget);
  };
  if (alike) retry(Metric::range, Precision::plain);
  retry(Metric::rounding, Precision::wide);
  return decision;
}

std::vector<WitnessRow> as_witness(const Combination& combination) {
  std::vector<WitnessRow> witness;
  for (const auto& [constraint, weight] : combination) {
    witness.push_back({constraint.row, static_cast<double>(weight), constraint.rival});
  }
  std::ranges::sort(witness, {},
                    [](const WitnessRow& term) { return std::pair(term.row, term.rival); });
  return witness;
}

Separability judge(const Problem& problem, Detail detail, const Budget& budget) {
  Decision decision = decide(problem, budget);
  if (decision.verdict == Verdict::separable) {
    return measure(problem, std::move(decision), detail, budget);
  }
  Separability result{.verdict = decision.verdict};
  if (Combination twins = identical_rows(problem, budget); !twins.empty()) {
    result = {.verdict = Verdict::not_separable, .identical_rows = true};
    decision.balance = check_balance(problem, twins);
    decision.finding.combination = std::move(twins);
  }
  result.margin_upper_bound =
      (Wide(decision.balance.half_gap) + decision.balance.reading_error).rounded_up();
  if (result.verdict == Verdict::undecided) {
    result.limit = decision.finding.limit();
    return result;
  }
  result.witness = as_witness(decision.finding.combination);
  result.common_point = std::move(decision.balance.midpoint);
  return result;
}

}  // namespace rosenblatt::geometry
