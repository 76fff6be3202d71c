// Answers the three questions about several classes, using each answer to shorten the next.
#include "separability/multiclass.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace rosenblatt::hulls {
namespace {

/// A rough count of multiply-adds, for deciding whether threads pay.
std::size_t work_for(const PointSet& points, std::size_t problems) {
  return value_count(points.data()) * problems * 50;
}

Separability judge_pair(const PointSet& points, ClassId negative, ClassId positive, Detail detail,
                        const Budget& budget) {
  const PointSet rows = points.only(negative, positive, budget);
  return judge({.points = rows, .positive = positive}, detail, budget);
}

/// The hyperplanes against the rest make a joint classifier, even if one is missing: that class
/// scores 0, and so wins just where all the others are negative.
LinearRule side_by_side(std::span<const Separability> against_rest, std::size_t columns) {
  LinearRule rule;
  for (const Separability& result : against_rest) {
    rule.weights.insert(rule.weights.end(), result.weights.begin(), result.weights.end());
    rule.bias.push_back(result.bias);
    rule.weights.resize(rule.bias.size() * columns);
  }
  return rule;
}

/// Two classes that cannot be split rule out any joint classifier, and make the plainest witness.
std::optional<PairSeparability> inseparable_pair(const PointSet& points,
                                                 std::span<const ClassId> unsplit,
                                                 std::span<const PairSeparability> known,
                                                 const Budget& budget) {
  for (const PairSeparability& pair : known) {
    if (pair.result.verdict == Verdict::not_separable) return pair;
  }
  for (std::size_t first = 0; known.empty() && first < unsplit.size(); ++first) {
    for (const ClassId second : unsplit.subspan(first + 1)) {
      if (budget.out_of_time()) return std::nullopt;
      Separability result = judge_pair(points, unsplit[first], second, Detail::verdict, budget);
      if (result.verdict == Verdict::not_separable) {
        return PairSeparability{unsplit[first], second, std::move(result)};
      }
    }
  }
  return std::nullopt;
}

void check_classes(const PointSet& points, std::size_t classes) {
  std::vector<bool> present(classes);
  for (std::size_t at = 0; at < points.size(); ++at) {
    present[static_cast<std::size_t>(points.label(points.row(at)))] = true;
  }
  if (const auto empty = std::count(present.begin(), present.end(), false)) {
    throw DataError(fmt::format("{} of the {} classes have no rows to separate", empty, classes));
  }
}

}  // namespace

std::vector<Separability> judge_against_rest(const PointSet& points, std::size_t classes,
                                             Detail detail, const Budget& budget) {
  check_classes(points, classes);
  std::vector<Separability> results(classes);
  budget.for_each(classes, work_for(points, classes), [&](std::size_t id, const Budget& share) {
    results[id] = judge({.points = points, .positive = static_cast<ClassId>(id)}, detail, share);
  });
  return results;
}

std::vector<PairSeparability> judge_pairs(const PointSet& points, std::size_t classes,
                                          const Budget& budget) {
  std::vector<PairSeparability> pairs;
  for (ClassId first = 0; std::cmp_less(first, classes); ++first) {
    for (ClassId second = first + 1; std::cmp_less(second, classes); ++second) {
      pairs.push_back({first, second});
    }
  }
  budget.for_each(
      pairs.size(), work_for(points, classes), [&](std::size_t at, const Budget& share) {
        PairSeparability& pair = pairs[at];
        pair.result = judge_pair(points, pair.negative, pair.positive, Detail::everything, share);
      });
  return pairs;
}

JointSeparability judge_jointly(const PointSet& points, std::span<const Separability> against_rest,
                                std::span<const PairSeparability> pairs, const Budget& budget) {
  const Problem problem{.points = points, .hyperplanes = against_rest.size()};
  std::vector<ClassId> unsplit;
  for (std::size_t id = 0; id < against_rest.size(); ++id) {
    if (against_rest[id].verdict != Verdict::separable) unsplit.push_back(static_cast<ClassId>(id));
  }
  if (unsplit.size() <= 1) {
    LinearRule rule = side_by_side(against_rest, points.columns());
    if (check_rule(problem, rule, budget))
      return {Verdict::separable, Limit::none, std::move(rule)};
  }
  if (auto pair = inseparable_pair(points, unsplit, pairs, budget)) {
    for (WitnessRow& term : pair->result.witness) {
      term.rival = points.label(term.row) == pair->positive ? pair->negative : pair->positive;
      term.weight /= 2;
    }
    return {.verdict = Verdict::not_separable, .witness = std::move(pair->result.witness)};
  }

  Decision decision = decide(problem, budget);
  JointSeparability result{.verdict = decision.verdict};
  if (result.verdict == Verdict::separable) {
    result.rule = std::move(decision.search_result.rule);
  } else if (result.verdict == Verdict::not_separable) {
    result.witness = as_witness(decision.search_result.combination);
  } else {
    result.limit = limit_of(decision.search_result);
  }
  return result;
}

}  // namespace rosenblatt::hulls
