// Platt's scaling for two classes, and one common temperature for more.
#include "train/auto/linear_calibration.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "data/rows.hpp"
#include "model/scorer.hpp"
#include "train/auto/sample.hpp"

namespace rosenblatt::association {
namespace {

/// A score at the margin is about as sure as odds of 7 to 1, which is where the search starts.
double score_unit(double margin) { return 2 / std::max(margin, 1e-100); }

/// `scores` are the model's own, times `unit`.
LinearCalibration fit_scores(HeldOut rows, const std::vector<double>& scores, double unit) {
  const std::size_t hyperplanes = scores.size() / rows.labels.size();
  scale_to_mean_one(rows.weights);
  const Blend blend({&scores, 1}, rows, std::vector<double>(hyperplanes),
                    hyperplanes == 1 ? std::optional(1.0) : std::nullopt);
  // The shift joins the bias, which a slope near 0 would make too large to go on learning from.
  constexpr double least_factor = 0.05;
  const double slope = std::max(blend.factors[0], least_factor) * unit;
  return {slope,
          blend.offsets[0] / slope,
          2 / unit,
          {std::move(rows.labels), blend.scores({&scores, 1})}};
}

/// The same for a row however it is stored.
std::uint64_t hash_of_row(const DataView& data, RowIndex row) {
  std::uint64_t sum = 0;
  for_each_value(data, row, [&](std::size_t j, double value) {
    if (value == 0) return;
    const std::uint64_t mixed = (std::bit_cast<std::uint64_t>(value) + j) * 0x9E3779B97F4A7C15;
    sum += (mixed ^ (mixed >> 32U)) * 0xBF58476D1CE4E5B9;
  });
  return Random(sum).next();
}

}  // namespace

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
  const double unit = score_unit(trainer.report().margin);
  for (double& score : scores) score *= unit;
  LinearCalibration found = fit_scores(std::move(held_out), scores, unit);
  if (!spares_rows) found.held_out = {};
  return found;
}

std::vector<RowIndex> Recalibration::note_rows(const Examples& examples) {
  constexpr std::size_t most_hashes = 16'384;
  std::vector<std::pair<std::uint64_t, RowIndex>> fresh;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    const std::uint64_t hash = hash_of_row(examples.data, examples.row(i));
    if (hashes.size() == most_hashes && hash > hashes.back()) continue;
    if (!std::ranges::binary_search(hashes, hash)) fresh.emplace_back(hash, examples.row(i));
  }
  std::ranges::sort(fresh);
  const auto known = std::ssize(hashes);
  for (const auto& [hash, row] : fresh) {
    if (std::ssize(hashes) == known || hashes.back() != hash) hashes.push_back(hash);
  }
  std::ranges::inplace_merge(hashes, hashes.begin() + known);
  hashes.resize(std::min(hashes.size(), most_hashes));

  std::vector<RowIndex> sample;
  for (const auto& [hash, row] : fresh) {
    if (hash <= hashes.back() && rows >= doubtful) sample.push_back(row);
  }
  rows += examples.size();
  return sample;
}

void Recalibration::score_unseen(const Examples& examples, const Setup& setup,
                                 const Learner& learner) {
  const std::vector<double> weights = class_weights(examples, setup.options, setup.classes);
  const auto weight_of = [&](RowIndex row) {
    return examples.sample_weight(row) * weights[examples.labels[row]];
  };
  std::vector<RowIndex> sample = note_rows(examples);
  std::erase_if(sample, [&](RowIndex row) { return weight_of(row) == 0; });
  if (sample.empty()) return;
  std::vector<double> own(sample.size() * setup.hyperplanes());
  apply(learner.rule(setup), take_rows(examples.data, sample).view(), {.scores = own}, 1);
  const double unit = score_unit(setup.margin());
  for (const double score : own) scores.push_back(score * unit);
  for (const RowIndex row : sample) {
    unseen.labels.push_back(examples.labels[row]);
    unseen.weights.push_back(weight_of(row));
  }
}

std::optional<LinearCalibration> Recalibration::refit(double margin) {
  constexpr std::ptrdiff_t fewest_rows = 30;
  constexpr std::ptrdiff_t fewest_of_a_side = 5;
  const std::ptrdiff_t count = std::ssize(unseen.labels);
  if (rows < due || count < fewest_rows) return std::nullopt;
  // Rows of nearly one class would only teach that it is always the answer.
  std::vector<std::ptrdiff_t> class_rows(std::ranges::max(unseen.labels) + 1);
  for (const ClassId label : unseen.labels) ++class_rows[label];
  if (count - std::ranges::max(class_rows) < fewest_of_a_side) return std::nullopt;
  LinearCalibration found = fit_scores(std::move(unseen), scores, score_unit(margin));
  found.held_out = {};
  restart();
  return found;
}

void Recalibration::restart() {
  due = rows + (rows / 4);
  drop_scores();
}

void Recalibration::drop_scores() {
  unseen = {};
  scores.clear();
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
