// The perceptron as a plain loop, which the tests compare with.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "train/problems.hpp"
#include "train/schedule/row_order.hpp"

namespace rosenblatt::test {

inline std::vector<RowIndex> rows_of_epoch(const Problem& problem, const Options& options,
                                           std::uint64_t epoch) {
  const RowOrder row_order(problem.examples(), options.order, options.seed, epoch, 0);
  std::vector<RowIndex> rows(row_order.slots());
  rows.resize(row_order.fill(0, row_order.slots(), rows.data()));
  return rows;
}

/// What a step adds to each hyperplane, as a multiple of the row, straight from the definitions.
inline std::vector<double> reference_steps(const Problem& problem, const Options& options,
                                           RowIndex row, const std::vector<double>& scores) {
  const auto label = static_cast<std::size_t>(problem.labels[row]);
  const double sample = problem.sample_weights.empty() ? 1 : problem.sample_weights[row];
  const double own = options.class_weights.empty() ? 1 : options.class_weights[label];
  std::vector<double> steps(scores.size());
  if (options.multiclass == Multiclass::joint && scores.size() > 1) {
    std::size_t rival = label == 0 ? 1 : 0;
    for (std::size_t k = 0; k < scores.size(); ++k) {
      if (k != label && scores[k] > scores[rival]) rival = k;
    }
    if (scores[label] - scores[rival] <= *options.margin) {
      steps[label] = options.eta * (own * sample);
      steps[rival] = -steps[label];
    }
    return steps;
  }
  for (std::size_t k = 0; k < scores.size(); ++k) {
    const double y = label == (scores.size() == 1 ? 1 : k) ? 1 : -1;
    const double weight = y > 0 || scores.size() == 1 ? own : 1;
    if (y * scores[k] <= *options.margin) steps[k] = options.eta * y * (weight * sample);
  }
  return steps;
}

/// The plain loop: no laziness, no vectors, no blocks.
struct Reference {
  Reference(const Problem& problem, const Options& options, std::uint64_t epochs) {
    const std::size_t lines = hyperplane_count(problem.classes);
    last = {std::vector<double>(lines * problem.columns), std::vector<double>(lines)};
    mean = last;
    paid_ = last.weights;
    for (std::uint64_t epoch = 0; epoch < epochs; ++epoch) {
      for (const RowIndex row : rows_of_epoch(problem, options, epoch)) step(problem, options, row);
    }
    for (auto* sums : {&mean.weights, &mean.bias}) {
      for (double& sum : *sums) sum /= static_cast<double>(epochs * problem.rows);
    }
  }

  LinearRule last;
  LinearRule mean;

 private:
  void step(const Problem& problem, const Options& options, RowIndex row) {
    const std::size_t d = problem.columns;
    std::vector<double> scores = last.bias;
    for (std::size_t k = 0; k < scores.size(); ++k) {
      scores[k] += problem.dot(row, &last.weights[k * d]);
    }
    const std::vector<double> steps = reference_steps(problem, options, row, scores);
    const double strength = options.penalty == Penalty::none ? 0 : options.eta * options.alpha;
    double l1 = options.penalty == Penalty::l1 ? 1 : 0;
    if (options.penalty == Penalty::elasticnet) l1 = options.l1_ratio;
    debt_ += l1 * strength;
    const double decay = std::max(0.0, 1 - ((1 - l1) * strength));
    for (std::size_t k = 0; k < steps.size(); ++k) {
      double* w = &last.weights[k * d];
      double* sum = &mean.weights[k * d];
      const double* x = &problem.values[row * d];
      const double step = steps[k];
      for (std::size_t j = 0; j < d; ++j) {
        w[j] = (w[j] * decay) + (step * x[j]);
        if (l1 > 0) clip(w[j], paid_[(k * d) + j]);
        sum[j] += w[j];
      }
      if (options.intercept) last.bias[k] += step;
      mean.bias[k] += last.bias[k];
    }
  }

  void clip(double& weight, double& paid) const {
    const double before = weight;
    if (before > 0) weight = std::max(0.0, before - (debt_ + paid));
    if (before < 0) weight = std::min(0.0, before + (debt_ - paid));
    paid += weight - before;
  }

  std::vector<double> paid_;
  double debt_ = 0;
};

}  // namespace rosenblatt::test
