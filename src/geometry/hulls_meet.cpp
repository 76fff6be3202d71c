#include "geometry/hulls_meet.hpp"

#include <algorithm>

#include "geometry/search.hpp"

namespace rosenblatt::geometry {

bool hulls_meet(const DenseView<double>& rows, std::span<const ClassId> labels) {
  const auto positives = std::ranges::count(labels, 1);
  if (positives == 0 || positives == std::ssize(labels)) return false;
  const Budget budget({.threads = 1}, nullptr);
  const Sample sample({rows, labels}, 2, budget);
  const Problem problem{sample};
  return reaches_origin(Frame(problem, Frame::Metric::range), budget);
}

}  // namespace rosenblatt::geometry
