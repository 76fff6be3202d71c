#pragma once

#include <optional>
#include <vector>

#include "hulls/search.hpp"
#include "separability/certificates.hpp"

namespace rosenblatt::geometry {

/// A verdict, with the finding that bears it out.
struct Decision {
  Verdict verdict = Verdict::undecided;
  Embedding::Metric metric = Embedding::Metric::range;
  Finding finding;
  /// Separable: the check of the finding's rule.
  Clearance clearance;
  /// Otherwise: that of its combination.
  Balance balance;
};

/// Searches until some evidence passes its check, in wide arithmetic if doubles do not suffice.
/// Throws DataError if a side has no rows.
[[nodiscard]] Decision decide(const Problem& problem, const Budget& budget);

/// The terms in the order of their rows.
[[nodiscard]] std::vector<WitnessRow> as_witness(const Combination& combination);

enum class Detail : std::uint8_t { verdict, margin, everything };

/// Answers a problem with one hyperplane, as far as `detail` asks.
[[nodiscard]] Separability judge(const Problem& problem, Detail detail, const Budget& budget);

}  // namespace rosenblatt::geometry
