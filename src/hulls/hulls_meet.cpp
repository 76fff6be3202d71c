// Tests for overlap by one search in doubles: the hulls meet if 0 is in their difference.
#include "hulls/hulls_meet.hpp"

#include <algorithm>

#include "hulls/search.hpp"

namespace rosenblatt::hulls {

bool hulls_meet(const DenseView<double>& rows, std::span<const ClassId> labels) {
  const auto positives = std::ranges::count(labels, 1);
  if (positives == 0 || positives == std::ssize(labels)) return false;
  const Budget budget({.threads = 1}, nullptr);
  const PointSet points({rows, labels}, 2, budget);
  const Problem problem{points};
  return reaches_origin(Embedding(problem, Embedding::Metric::range), budget);
}

}  // namespace rosenblatt::hulls
