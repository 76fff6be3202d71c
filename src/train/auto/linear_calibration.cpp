// Platt's scaling for two classes, and one common temperature for more.
#include "train/auto/linear_calibration.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "model/scorer.hpp"
#include "train/auto/blend.hpp"
#include "train/auto/sample.hpp"

namespace rosenblatt::association {

LinearCalibration calibrate_linear(const Examples& examples, std::size_t classes, Options options,
                                   Observer& observer) {
  const std::vector<double> weights = class_weights(examples, options, classes);
  std::vector<RowIndex> rows = shuffled_rows(examples, options, classes, 0);
  if (rows.empty()) return {};
  // Every fifth row of each class, and at most so many.
  constexpr std::size_t most_held_out = 10'000;
  std::vector<std::size_t> turns(classes);
  Split split;
  for (const RowIndex row : rows) {
    const bool spared =
        ++turns[examples.labels[row]] % 5 == 0 && split.held_out.size() < most_held_out;
    (spared ? split.held_out : split.training).push_back(row);
  }
  const bool spares_rows = !split.held_out.empty();
  std::ranges::sort(split.training);
  if (!spares_rows) split.held_out = split.training;

  options.algorithm = Algorithm::averaged;
  options.threads = 1;
  Trainer trainer(column_count(examples.data), classes, options);
  trainer.fit({examples.data, examples.labels, examples.sample_weights, split.training}, &observer);
  const std::size_t hyperplanes = hyperplane_count(classes);
  std::vector<double> scores(split.held_out.size() * hyperplanes);
  apply(trainer.rule(), take_rows(examples.data, split.held_out).view(), {.scores = scores}, 1);

  HeldOut held_out;
  for (const RowIndex row : split.held_out) {
    held_out.labels.push_back(examples.labels[row]);
    held_out.weights.push_back(examples.sample_weight(row) * weights[examples.labels[row]]);
  }
  const double mean = std::accumulate(held_out.weights.begin(), held_out.weights.end(), 0.0) /
                      static_cast<double>(held_out.weights.size());
  for (double& weight : held_out.weights) weight /= mean;
  // A score at the margin is about as sure as odds of 7 to 1, which is where the search starts.
  const double unit = 2 / std::max(trainer.report().margin, 1e-100);
  for (double& score : scores) score *= unit;
  const Blend blend({&scores, 1}, held_out, std::vector<double>(hyperplanes),
                    hyperplanes == 1 ? std::optional(1.0) : std::nullopt);

  const double slope = std::max(blend.factors[0], 1e-3) * unit;
  LinearCalibration found{slope, blend.offsets[0] / slope, 2 / unit};
  if (spares_rows) found.held_out = {std::move(held_out.labels), blend.scores({&scores, 1})};
  return found;
}

}  // namespace rosenblatt::association

namespace rosenblatt {

std::optional<Metrics> held_out_metrics(const Trained& trained) {
  const auto& [labels, scores] = trained.report.held_out;
  if (labels.empty()) return std::nullopt;
  const std::size_t classes = trained.model.classes.size();
  const std::size_t hyperplanes = hyperplane_count(classes);
  std::vector<double> chances(labels.size() * classes);
  to_probabilities({1, std::vector<double>(hyperplanes)}, scores, chances);
  std::vector<ClassId> predicted;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const auto own = std::span(chances).subspan(i * classes, classes);
    predicted.push_back(classes == 2
                            ? ClassId{own[1] >= trained.model.threshold.value_or(0.5)}
                            : static_cast<ClassId>(std::ranges::max_element(own) - own.begin()));
  }
  Metrics metrics;
  metrics.add({labels, predicted, scores, chances});
  return metrics;
}

}  // namespace rosenblatt
