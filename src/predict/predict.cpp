#include "rosenblatt/predict.hpp"

#include <algorithm>
#include <cmath>

#include "core/checks.hpp"
#include "core/leaders.hpp"
#include "core/parallel.hpp"
#include "predict/scorer.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

void write_signs(const double* scores, std::span<ClassId> classes) {
  for (std::size_t i = 0; i < classes.size(); ++i) classes[i] = scores[i] >= 0 ? 1 : 0;
}

/// A NaN or an infinity in a row shows in its scores, so the values need no check of their own.
void deliver(const Scorer& scorer, const double* scores, std::size_t first, std::size_t rows,
             Outputs out) {
  const std::size_t count = scorer.hyperplanes;
  if (scorer.stride == 1) {
    if (!all_finite({scores, rows})) throw NotFinite{};
    if (!out.scores.empty()) std::copy_n(scores, rows, out.scores.data() + first);
    if (!out.classes.empty()) write_signs(scores, out.classes.subspan(first, rows));
    return;
  }
  for (std::size_t i = 0; i < rows; ++i) {
    const std::span<const double> row(scores + (i * scorer.stride), count);
    const Leaders leaders(row);
    if (leaders.poison != 0) throw NotFinite{};
    if (!out.scores.empty()) std::ranges::copy(row, out.scores.data() + ((first + i) * count));
    if (!out.classes.empty()) out.classes[first + i] = static_cast<ClassId>(leaders.first);
  }
}

void run(const Scorer& scorer, const DataView& data, Outputs out, unsigned threads) {
  const std::size_t rows = row_count(data);
  if ((!out.scores.empty() && out.scores.size() != rows * scorer.hyperplanes) ||
      (!out.classes.empty() && out.classes.size() != rows)) {
    throw OptionError("the outputs do not have the size that the rows and the model call for");
  }
  struct Workspace {
    Buffer<double> scores;
    Buffer<double> scratch;
  };
  const unsigned workers = threads_for((value_count(data) + rows) * scorer.work_per_value, threads);
  std::vector<Workspace> workspaces(workers);
  try {
    parallel_for(divide_up(rows, scorer.chunk_rows), workers,
                 [&](std::size_t task, unsigned worker) {
                   const std::size_t first = task * scorer.chunk_rows;
                   const std::size_t count = std::min(scorer.chunk_rows, rows - first);
                   Workspace& space = workspaces[worker];
                   space.scores.resize(count * scorer.stride);
                   const DataView chunk = slice_rows(data, first, count);
                   if (!has_valid_indices(chunk)) check_structure(data, 1);
                   scorer.score(chunk, space.scores.data(), space.scratch);
                   deliver(scorer, space.scores.data(), first, count, out);
                 });
  } catch (const NotFinite&) {
    explain_not_finite(data);
  }
}

}  // namespace

void apply(const LinearView& rule, const DataView& data, Outputs out, unsigned threads) {
  if (rule.bias.empty() || rule.weights.size() % rule.bias.size() != 0) {
    throw DataError("a linear rule needs one row of weights for each bias");
  }
  check_width(data, rule.weights.size() / rule.bias.size());
  check_row_starts(data);
  if (row_count(data) > 0) run(linear_scorer(rule, data), data, out, threads);
}

void apply(const Rule& rule, const DataView& data, Outputs out, unsigned threads) {
  if (const auto* linear = std::get_if<LinearRule>(&rule)) {
    apply(LinearView{linear->weights, linear->bias}, data, out, threads);
    return;
  }
  // A kernel or a vote can turn an infinity into a finite score, so it would go unnoticed.
  check_values(data);
  if (row_count(data) == 0) return;
  const auto* kernel = std::get_if<KernelRule>(&rule);
  run(kernel != nullptr ? kernel_scorer(*kernel, data)
                        : voted_scorer(std::get<VotedRule>(rule), data),
      data, out, threads);
}

void apply(const Model& model, const DataView& data, Outputs out, unsigned threads) {
  check_width(data, model.features);
  apply(model.rule, data, out, threads);
}

std::vector<ClassId> predict(const Model& model, const DataView& data, unsigned threads) {
  std::vector<ClassId> classes(row_count(data));
  apply(model, data, {.classes = classes}, threads);
  return classes;
}

std::vector<double> scores(const Model& model, const DataView& data, unsigned threads) {
  std::vector<double> values(row_count(data) * hyperplane_count(model.classes.size()));
  apply(model, data, {.scores = values}, threads);
  return values;
}

std::vector<double> distances(const Model& model, const DataView& data) {
  const auto* linear = std::get_if<LinearRule>(&model.rule);
  if (linear == nullptr) throw OptionError("only a linear model has a hyperplane to measure from");
  std::vector<double> values = scores(model, data);
  const std::size_t count = linear->bias.size();
  for (std::size_t k = 0; k < count; ++k) {
    double norm = 0;
    for (std::size_t j = 0; j < model.features; ++j) {
      norm = std::hypot(norm, linear->weights[(k * model.features) + j]);
    }
    if (norm == 0) throw DataError("all weights are 0, so there is no hyperplane to measure from");
    for (std::size_t at = k; at < values.size(); at += count) values[at] /= norm;
  }
  return values;
}

double perceptron_loss(std::span<const double> scores, std::span<const ClassId> labels) {
  if (labels.empty()) return 0;
  const std::size_t count = scores.size() / labels.size();
  double loss = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    for (std::size_t k = 0; k < count; ++k) {
      const double y = labels[i] == positive_class(k, count) ? 1 : -1;
      loss += std::max(0.0, -y * scores[(i * count) + k]);
    }
  }
  return loss;
}

}  // namespace rosenblatt
