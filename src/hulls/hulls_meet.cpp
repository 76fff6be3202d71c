#include "hulls/hulls_meet.hpp"

#include <algorithm>

#include "hulls/search.hpp"

namespace rosenblatt::geometry {

bool hulls_meet(const DenseView<double>& rows, std::span<const ClassId> labels) {
  const auto positives = std::ranges::count(labels, 1);
  if (positives == 0 || positives == std::ssize(labels)) return false;
  const Budget budget({.threads = 1}, nullptr);
  const PointSet sample({rows, labels}, 2, budget);
  const Problem problem{sample};
  return reaches_origin(Embedding(problem, Embedding::Metric::range), budget);
}

}  // namespace rosenblatt::geometry
