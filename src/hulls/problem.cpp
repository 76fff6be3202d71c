// Scores the rows under a rule, and bounds the rounding error of those scores.
#include "hulls/problem.hpp"

#include <cmath>
#include <limits>

#include "rosenblatt/predict.hpp"

namespace rosenblatt::hulls {

double Problem::lead_error(const LinearRule& rule) const {
  constexpr double underflow = std::numeric_limits<double>::min();
  const std::size_t columns = points.columns();
  double worst = 0;
  for (std::size_t plane = 0; plane < hyperplanes; ++plane) {
    double size = std::abs(rule.bias[plane]) + underflow;
    double roundings = 4;
    for (std::size_t j = 0; j < columns; ++j) {
      const double weight = std::abs(rule.weights[(plane * columns) + j]);
      if (weight == 0) continue;
      size += (weight * (points.magnitude(j) + underflow)) + underflow;
      ++roundings;
    }
    if (!std::isfinite(4 * size)) return std::numeric_limits<double>::infinity();
    // A sum of n products errs by at most n u / (1 - n u) times their magnitudes (Higham, Accuracy
    // and Stability of Numerical Algorithms, 3.1). The input, the bias and a rival add to n.
    worst = std::max(worst, size * (1.01 * roundings * roundoff<double>));
  }
  return joint() ? 2 * worst : worst;
}

Buffer<double> Problem::scores(const LinearRule& rule, std::size_t slice,
                               const Budget& budget) const {
  budget.poll();
  const Matrix rows = points.slice(slice);
  Buffer<double> all(row_count(rows.view()) * hyperplanes);
  apply(LinearView{rule.weights, rule.bias}, rows.view(), {.scores = all}, budget.threads());
  return all;
}

}  // namespace rosenblatt::hulls
