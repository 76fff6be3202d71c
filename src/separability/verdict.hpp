// The stages that lead from a problem to a verdict and its figures.
#pragma once

#include <optional>
#include <vector>

#include "hulls/search.hpp"
#include "rosenblatt/separability.hpp"
#include "separability/certificates.hpp"

namespace rosenblatt::hulls {

/// What kept a search from settling its question, if it did not.
[[nodiscard]] inline Limit limit_of(const SearchResult& result) {
  if (result.end == SearchResult::End::out_of_time) return Limit::time;
  return result.end == SearchResult::End::out_of_memory ? Limit::size : Limit::precision;
}

/// A verdict, with its evidence.
struct Decision {
  Verdict verdict = Verdict::undecided;
  Embedding::Metric metric = Embedding::Metric::range;
  SearchResult search_result;
  /// Separable: the check of the search's rule.
  RuleCheck rule_check;
  /// Otherwise: that of its combination.
  WitnessCheck witness_check;
};

/// Searches until some evidence passes its check, in BigFloat if doubles do not suffice.
/// Throws DataError if a side has no rows.
[[nodiscard]] Decision decide(const Problem& problem, const Budget& budget);

/// The terms in the order of their rows.
[[nodiscard]] std::vector<WitnessRow> as_witness(const Combination& combination);

enum class Detail : std::uint8_t { verdict, margin, everything };

/// Goes on from a separable verdict to the widest margin and gamma, as far as `detail` asks.
[[nodiscard]] Separability find_optima(const Problem& problem, Decision decision, Detail detail,
                                       const Budget& budget);

/// The first two equal rows on opposite sides, each with weight 1; or nothing.
[[nodiscard]] Combination identical_rows(const Problem& problem, const Budget& budget);

/// Answers a problem with one hyperplane, as far as `detail` asks.
[[nodiscard]] Separability judge(const Problem& problem, Detail detail, const Budget& budget);

}  // namespace rosenblatt::hulls
