// The widest margin and Novikoff's bound of separable rows, closed in on from both sides.
//
//   margin = max over (w, b) of min y (w . x + b) / |w|
//   gamma  = max over (w, b) of min y (w . x + b) / |(w, b)|
//   updates <= (R / gamma)^2, with R = max |(x, 1)|
//
// Any rule gives a lower bound, and any convex combination of rows an upper one.
#include <algorithm>
#include <cmath>
#include <limits>

#include "base/parallel.hpp"
#include "separability/verdict.hpp"

namespace rosenblatt::hulls {
namespace {

using End = SearchResult::End;
using Metric = Embedding::Metric;

/// Bounds that agree to this share pin an optimum down.
constexpr double accuracy = 1e-8;

BigFloat length_of(std::span<const double> weights, double bias) {
  BigFloat square = BigFloat(bias) * bias;
  // BigFloat is slow, so weights of ordinary size are summed in two doubles, of which the
  // second gathers the rounding errors of the first (Ogita, Rump and Oishi's Dot2).
  double sum = 0;
  double errors = 0;
  for (const double weight : weights) {
    if (weight == 0) continue;
    if (std::abs(weight) < 1e-100 || std::abs(weight) > 1e100) {
      square += BigFloat(weight) * weight;
      continue;
    }
    const double product = weight * weight;
    const double next = sum + product;
    const double taken = next - sum;
    errors += std::fma(weight, weight, -product) + ((sum - (next - taken)) + (product - taken));
    sum = next;
  }
  return sqrt(square + sum + errors);
}

/// The best rule known for the widest margin or for gamma, with bounds on the optimum.
class Optimum {
 public:
  Optimum(const Problem& problem, Metric metric) : problem_(problem), metric_(metric) {}

  /// Takes a checked rule, if it is the best so far. `nearest` says that a search in this metric
  /// ran to its end there.
  void offer(const LinearRule& rule, const RuleCheck& checked, bool nearest) {
    const BigFloat length = length_of(rule.weights, metric_ == Metric::novikoff ? rule.bias[0] : 0);
    const double attained = (checked.least / length).rounded_down();
    const double slack = nearest ? (4 * checked.rounding / length).rounded_up() : 0;
    if (!rule_.bias.empty() && attained + slack < lower_ + slack_) return;
    rule_ = rule;
    rule_check_ = checked;
    length_ = length;
    lower_ = attained;
    slack_ = slack;
  }

  void bound_by(double upper) { upper_ = std::min(upper_, upper); }

  void bound_by(const Combination& combination, const Budget& budget) {
    const Measure measure = metric_ == Metric::novikoff ? Measure::gamma : Measure::margin;
    bound_by(hulls::upper_bound(measure, problem_, combination, budget));
  }

  /// Searches on from `start`, which it updates, until the bounds meet or a limit is reached.
  Limit close(Combination& start, const Budget& budget) {
    const Embedding embedding(problem_, metric_);
    Limit limit = Limit::precision;
    const auto go_on = [&] { return !found() && limit == Limit::precision; };
    if (go_on()) limit = improve(embedding, Precision::doubles, true, start, budget);
    // BigFloat is slow, so doubles first get as near as they can with wide columns capped.
    for (double before = 0; go_on() && lower_ > 2 * before;) {
      before = lower_;
      const Embedding capped(problem_, metric_, 16 * embedding.range_weighted_norm(rule_) * lower_);
      limit = improve(capped, Precision::doubles, false, start, budget);
    }
    if (go_on()) limit = improve(embedding, Precision::big_floats, true, start, budget);
    return found() ? Limit::none : limit;
  }

  /// The optimum if it is found, and otherwise a lower bound. Where only the rounding of the rule
  /// keeps the bounds apart, as under a large offset, the upper one is the accurate one.
  [[nodiscard]] double value() const { return found() && !meets(lower_) ? upper_ : lower_; }
  [[nodiscard]] double upper_bound() const { return upper_; }
  [[nodiscard]] const LinearRule& rule() const { return rule_; }
  [[nodiscard]] const RuleCheck& rule_check() const { return rule_check_; }
  /// The rule at length 1.
  [[nodiscard]] LinearRule unit_rule() const {
    const auto rounded = static_cast<double>(length_);
    const auto shorten = [&](double& weight) {
      weight =
          std::isnormal(rounded) ? (weight / rounded) + 0.0 : static_cast<double>(weight / length_);
    };
    LinearRule unit = rule_;
    std::ranges::for_each(unit.weights, shorten);
    shorten(unit.bias[0]);
    return unit;
  }

 private:
  Limit improve(const Embedding& embedding, Precision precision, bool true_metric,
                Combination& start, const Budget& budget) {
    if (budget.out_of_time()) return Limit::time;
    const SearchResult search_result = search(embedding, precision, start, budget);
    if (const auto checked = check_rule(problem_, search_result.rule, budget)) {
      offer(search_result.rule, *checked, true_metric && search_result.end == End::nearest);
      start = search_result.combination;
    }
    bound_by(search_result.combination, budget);
    return limit_of(search_result);
  }

  [[nodiscard]] bool meets(double lower) const { return lower >= upper_ * (1 - accuracy); }
  [[nodiscard]] bool found() const { return meets(lower_ + slack_); }

  const Problem& problem_;
  Metric metric_;
  LinearRule rule_;
  RuleCheck rule_check_;
  BigFloat length_;
  double lower_ = 0;
  double slack_ = 0;
  double upper_ = std::numeric_limits<double>::infinity();
};

}  // namespace

Separability find_optima(const Problem& problem, Decision decision, Detail detail,
                         const Budget& budget) {
  const ThreadPool pool;
  Separability result{.verdict = Verdict::separable};
  Combination& start = decision.search_result.combination;
  Optimum margin(problem, Metric::margin);
  margin.offer(decision.search_result.rule, decision.rule_check,
               decision.metric == Metric::margin && decision.search_result.end == End::nearest);
  margin.bound_by(start, budget);
  if (detail != Detail::verdict) result.limit = margin.close(start, budget);
  result.weights = margin.rule().weights;
  result.bias = margin.rule().bias[0];
  result.margin = margin.value();
  result.margin_upper_bound = margin.upper_bound();
  result.support_rows = margin.rule_check().nearest;
  if (detail != Detail::everything) return result;

  Optimum gamma(problem, Metric::novikoff);
  gamma.offer(margin.rule(), margin.rule_check(), false);
  gamma.bound_by(result.margin_upper_bound);
  const Limit limit = gamma.close(start, budget);
  if (result.limit == Limit::none) result.limit = limit;
  result.radius = problem.points.radius();
  result.gamma = gamma.value();
  // Rounded up, with room for the rounding of R, so that a run that meets the bound is within it.
  const BigFloat ratio = BigFloat(result.radius) / result.gamma;
  const double roundings = static_cast<double>(problem.points.columns()) + 4;
  result.novikoff_bound = (ratio * ratio * (1 + (roundings * roundoff<double>))).rounded_up();
  LinearRule unit = gamma.unit_rule();
  result.unit_weights = std::move(unit.weights);
  result.unit_bias = unit.bias[0];
  return result;
}

}  // namespace rosenblatt::hulls
