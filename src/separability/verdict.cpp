#include "separability/verdict.hpp"

#include <algorithm>
#include <utility>

#include "base/parallel.hpp"
#include "separability/identical_rows.hpp"
#include "separability/optima.hpp"
#include "separability/perceptron_start.hpp"

namespace rosenblatt::geometry {
namespace {

using Metric = Embedding::Metric;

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
                    .finding = search(Embedding(problem, metric), precision, start, budget)};
  if (auto clearance = check_rule(problem, decision.finding.rule, budget)) {
    decision.verdict = Verdict::separable;
    decision.clearance = std::move(*clearance);
    return decision;
  }
  decision.balance = check_balance(problem, rounded(decision.finding.combination), budget);
  // Hulls that miss each other by less than the input's rounding count as meeting, but only once
  // the widest search has shown that there is no better evidence either way.
  const bool last_word =
      precision == Precision::wide && decision.finding.limit() == Limit::precision;
  if (decision.balance.exact || (last_word && decision.balance.within_rounding)) {
    decision.verdict = Verdict::not_separable;
  }
  return decision;
}

}  // namespace

Decision decide(const Problem& problem, const Budget& budget) {
  const ThreadPool pool;
  if (!problem.joint()) check_sides(problem);
  LinearRule early = perceptron_start(problem, budget);
  if (auto clearance = check_rule(problem, early, budget)) {
    return {.verdict = Verdict::separable,
            .finding = {.rule = std::move(early)},
            .clearance = std::move(*clearance)};
  }
  // Where the columns are much alike, the input's units serve, and give the widest margin too.
  const bool alike = !problem.joint() && Embedding(problem, Metric::margin).range_ratio() <= 1000;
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
    // A verdict in hand should not wait for ever on the figures that go with it.
    const Budget left = detail == Detail::everything ? budget.by_default_for(60) : budget;
    return find_optima(problem, std::move(decision), detail, left);
  }
  Separability result{.verdict = decision.verdict};
  if (Combination twins = identical_rows(problem, budget); !twins.empty()) {
    result = {.verdict = Verdict::not_separable, .identical_rows = true};
    decision.balance = check_balance(problem, twins, budget);
    decision.finding.combination = std::move(twins);
  }
  result.margin_upper_bound =
      (BigFloat(decision.balance.half_gap) + decision.balance.reading_error).rounded_up();
  if (result.verdict == Verdict::undecided) {
    result.limit = decision.finding.limit();
    return result;
  }
  result.witness = as_witness(decision.finding.combination);
  result.common_point = std::move(decision.balance.midpoint);
  return result;
}

}  // namespace rosenblatt::geometry
