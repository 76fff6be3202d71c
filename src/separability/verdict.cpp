// Decides separability: searches, checks the result, and tries again more precisely if need be.
#include "separability/verdict.hpp"

#include <algorithm>
#include <utility>

#include "base/parallel.hpp"
#include "rosenblatt/trainer.hpp"

namespace rosenblatt::hulls {
namespace {

using Metric = Embedding::Metric;

class BudgetObserver : public Observer {
 public:
  explicit BudgetObserver(const Budget& budget) : budget_(budget) {}

  bool cancelled() override { return budget_.cancelled() || budget_.out_of_time(); }

 private:
  const Budget& budget_;
};

/// With thousands of rows and as many columns, as in text, a search takes long, while the
/// perceptron itself often separates the rows at once. This is its rule there, and otherwise empty.
LinearRule perceptron_start(const Problem& problem, const Budget& budget) {
  const PointSet& points = problem.points;
  if (problem.joint() || std::min(points.size(), points.columns()) < 2000) return {};

  std::vector<ClassId> sides(row_count(points.data()));
  for (RowIndex row = 0; row < sides.size(); ++row) sides[row] = problem.is_positive(row) ? 1 : 0;
  Options options = Options::defaults(Algorithm::plain);
  options.scale = true;
  options.epochs = 200;
  options.threads = budget.threads();
  Trainer trainer(points.columns(), 2, options);
  BudgetObserver observer(budget);
  try {
    const Examples examples{points.data(), sides, {}, points.subset()};
    if (trainer.fit(examples, &observer).converged()) {
      const Rule rule = trainer.rule();
      const auto* sparse = std::get_if<SparseRule>(&rule);
      return sparse != nullptr ? sparse->dense() : std::get<LinearRule>(rule);
    }
  } catch (const DataError&) {
    // Values that overflow the trainer are left to the search.
    return {};
  }
  budget.poll();
  return {};
}

void check_sides(const Problem& problem) {
  std::size_t positives = 0;
  for (std::size_t at = 0; at < problem.points.size(); ++at) {
    positives += problem.is_positive(problem.points.row(at)) ? 1 : 0;
  }
  if (positives == 0 || positives == problem.points.size()) {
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
                    .search_result = search(Embedding(problem, metric), precision, start, budget)};
  if (auto rule_check = check_rule(problem, decision.search_result.rule, budget)) {
    decision.verdict = Verdict::separable;
    decision.rule_check = std::move(*rule_check);
    return decision;
  }
  decision.witness_check =
      check_witness(problem, rounded(decision.search_result.combination), budget);
  // Hulls that miss each other by less than the input's rounding count as meeting, but only once
  // the search in BigFloat has shown that there is no better evidence either way.
  const bool final_attempt =
      precision == Precision::big_floats && limit_of(decision.search_result) == Limit::precision;
  if (decision.witness_check.exact || (final_attempt && decision.witness_check.within_rounding)) {
    decision.verdict = Verdict::not_separable;
  }
  return decision;
}

}  // namespace

Decision decide(const Problem& problem, const Budget& budget) {
  const ThreadPool pool;
  if (!problem.joint()) check_sides(problem);
  LinearRule early = perceptron_start(problem, budget);
  if (auto rule_check = check_rule(problem, early, budget)) {
    return {.verdict = Verdict::separable,
            .search_result = {.rule = std::move(early)},
            .rule_check = std::move(*rule_check)};
  }
  // If the columns' ranges are alike, search in the input's units, which gives the margin too.
  const bool alike = !problem.joint() && Embedding(problem, Metric::margin).range_ratio() <= 1000;
  Decision decision =
      attempt(problem, alike ? Metric::margin : Metric::range, Precision::doubles, {}, budget);
  const auto retry = [&](Metric metric, Precision precision) {
    if (decision.verdict != Verdict::undecided ||
        limit_of(decision.search_result) != Limit::precision) {
      return;
    }
    decision = attempt(problem, metric, precision, decision.search_result.combination, budget);
  };
  if (alike) retry(Metric::range, Precision::doubles);
  retry(Metric::rounding, Precision::big_floats);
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
    // The optima can take far longer than the verdict, so they get a time limit by default.
    const Budget left = detail == Detail::everything ? budget.by_default_for(60) : budget;
    return find_optima(problem, std::move(decision), detail, left);
  }
  Separability result{.verdict = decision.verdict};
  if (Combination identical = identical_rows(problem, budget); !identical.empty()) {
    result = {.verdict = Verdict::not_separable, .identical_rows = true};
    decision.witness_check = check_witness(problem, identical, budget);
    decision.search_result.combination = std::move(identical);
  }
  result.margin_upper_bound =
      (BigFloat(decision.witness_check.half_gap) + decision.witness_check.reading_error)
          .rounded_up();
  if (result.verdict == Verdict::undecided) {
    result.limit = limit_of(decision.search_result);
    return result;
  }
  result.witness = as_witness(decision.search_result.combination);
  result.common_point = std::move(decision.witness_check.midpoint);
  return result;
}

}  // namespace rosenblatt::hulls
