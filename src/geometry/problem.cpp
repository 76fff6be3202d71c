#include "geometry/problem.hpp"

#include <cmath>
#include <limits>

#include "core/buffer.hpp"
#include "rosenblatt/predict.hpp"

namespace rosenblatt::geometry {

double Problem::lead_error(const LinearRule& rule) const {
  constexpr double underflow = std::numeric_limits<double>::min();
  const std::size_t columns = sample.columns();
  double worst = 0;
  for (std::size_t plane = 0; plane < hyperplanes; ++plane) {
    double size = std::abs(rule.bias[plane]) + underflow;
    double roundings = 4;
    for (std::size_t j = 0; j < columns; ++j) {
      const double weight = std::abs(rule.weights[(plane * columns) + j]);
      if (weight == 0) continue;
      size += (weight * (sample.magnitude(j) + underflow)) + underflow;
      ++roundings;
    }
    if (!std::isfinite(4 * size)) return std::numeric_limits<double>::infinity();
    // A sum of n products errs by at most n u / (1 - n u) times their magnitudes (Higham, Accuracy
    // and Stability of Numerical Algorithms, 3.1). The input, the bias and a rival add to n.
    worst = std::max(worst, size * (1.01 * roundings * roundoff<double>));
  }
  return joint() ? 2 * worst : worst;
}

void Problem::leads_below(double cutoff, const LinearRule& rule, std::size_t slice,
                          const Budget& budget, std::vector<Lead>& leads) const {
  budget.poll();
  const std::size_t first = sample.slice_start(slice);
  const std::size_t count = sample.slice_start(slice + 1) - first;
  Buffer<double> scores(count * hyperplanes);
  apply(LinearView{rule.weights, rule.bias}, sample.slice(slice).view(), {.scores = scores},
        budget.threads());

  for (std::size_t at = 0; at < count; ++at) {
    const RowIndex row = sample.row(first + at);
    const double* score = &scores[at * hyperplanes];
    if (!joint()) {
      const double lead = *score * ((2.0 * static_cast<double>(is_positive(row))) - 1);
      if (lead < cutoff) leads.push_back({lead, {row}});
      continue;
    }
    const ClassId own = sample.label(row);
    for (ClassId rival = 0; rival < static_cast<ClassId>(hyperplanes); ++rival) {
      const double lead = score[own] - score[rival];
      if (rival != own && lead < cutoff) leads.push_back({lead, {row, rival}});
    }
  }
}

}  // namespace rosenblatt::geometry
