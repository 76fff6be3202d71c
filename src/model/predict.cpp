// Picks the scorer for a model's kind of rule, and offers the results in their usual shapes.
#include "rosenblatt/predict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "data/rows.hpp"
#include "model/association/cells.hpp"
#include "model/batch_scoring.hpp"
#include "model/scorer.hpp"
#include "model/unsorted_scoring.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/sorted_copy.hpp"

namespace rosenblatt {
namespace {

void run(const Scorer& scorer, const DataView& data, Outputs out, unsigned threads,
         const Decision& decision) {
  const std::size_t rows = row_count(data);
  // A bound takes a sweep of all weights, so a few rows are sooner sorted.
  UnsortedScorer unsorted(scorer, out.scores.empty() && decision.calibration == nullptr &&
                                      8 * value_count(data) > scorer.weights.size());
  const auto score = [&](std::size_t first, std::size_t count, double* scores,
                         Buffer<double>& scratch) {
    const DataView chunk = slice_rows(data, first, count);
    const std::optional<IndexOrder> order = index_order(chunk);
    if (!order) check_structure(data, 1);
    if (order != IndexOrder::rising) return unsorted.score(chunk, scores, scratch);
    scorer.score(chunk, scores, scratch);
  };
  try {
    score_in_chunks({rows, scorer.hyperplanes, scorer.stride, scorer.chunk_rows}, std::ref(score),
                    out, threads_for((value_count(data) + rows) * scorer.work_per_value, threads),
                    decision);
  } catch (const NotFinite&) {
    if (scorer.takes_blanks) association::explain_infinity(data);
    explain_not_finite(data);
  }
}

void apply_linear(const LinearView& rule, const DataView& data, Outputs out, unsigned threads,
                  const Decision& decision) {
  check_width(data, feature_count(rule));
  check_row_starts(data);
  if (row_count(data) > 0) run(linear_scorer(rule, data), data, out, threads, decision);
}

}  // namespace

void apply(const LinearView& rule, const DataView& data, Outputs out, unsigned threads) {
  apply_linear(rule, data, out, threads, {});
}

void apply(const Rule& rule, const DataView& data, Outputs out, unsigned threads,
           const Decision& decision) {
  if (const auto* linear = std::get_if<LinearRule>(&rule)) {
    apply_linear({linear->weights, linear->bias}, data, out, threads, decision);
    return;
  }
  if (const auto* sparse = std::get_if<SparseRule>(&rule)) {
    check_width(data, sparse->features());
    check_row_starts(data);
    if (row_count(data) > 0) run(sparse_scorer(*sparse), data, out, threads, decision);
    return;
  }
  if (const auto* units = std::get_if<AssociationRule>(&rule)) {
    check_width(data, units->features());
    check_row_starts(data);
    if (row_count(data) > 0) run(association_scorer(*units, data), data, out, threads, decision);
    return;
  }
  if (const std::optional<Matrix> sorted = sorted_copy(data, threads))
    return apply(rule, sorted->view(), out, threads, decision);
  // A kernel or a vote can turn an infinity into a finite score, so it would go unnoticed.
  check_values(data);
  if (row_count(data) == 0) return;
  const auto* kernel = std::get_if<KernelRule>(&rule);
  run(kernel != nullptr ? kernel_scorer(*kernel, data)
                        : voted_scorer(std::get<VotedRule>(rule), data),
      data, out, threads, decision);
}

void apply(const Model& model, const DataView& data, Outputs out, unsigned threads) {
  check_width(data, model.features);
  if (!out.probabilities.empty()) check_probabilities(model);
  const Decision decision{model.calibration ? &*model.calibration : nullptr, model.threshold};
  try {
    apply(model.rule, data, out, threads, decision);
  } catch (const DataError&) {
    // Blanks are looked for only now, so that rows without any are read once.
    if (model.options.algorithm != Algorithm::automatic) throw;
    const std::optional<Matrix> filled = association::blanks_as_zeros(data);
    if (!filled) throw;
    apply(model.rule, filled->view(), out, threads, decision);
  }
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

std::vector<double> probabilities(const Model& model, const DataView& data, unsigned threads) {
  check_probabilities(model);
  std::vector<double> values(row_count(data) * model.classes.size());
  apply(model, data, {.probabilities = values}, threads);
  return values;
}

void check_probabilities(const Model& model) {
  if (model.calibration) return;
  throw OptionError(fmt::format("this {} model has scores but no probabilities; train one with {}",
                                name_of(model.options.algorithm),
                                option_with("algorithm", "auto")));
}

void set_threshold(Model& model, double probability) {
  check_threshold(probability, model.classes.size());
  check_probabilities(model);
  model.threshold = probability;
}

void check_threshold(double probability, std::size_t classes) {
  if (!(probability > 0 && probability < 1)) {
    throw OptionError(fmt::format("{} must be a probability between 0 and 1, such as 0.3, not {}",
                                  option_name("threshold"), probability));
  }
  if (classes != 2) {
    throw OptionError(fmt::format(
        "{} chooses between two classes, and there are {}; train one against the rest with {}",
        option_name("threshold"), classes, option_with("positive", "CLASS")));
  }
}

std::optional<LinearRule> linear_form(const Model& model) {
  if (const auto* linear = std::get_if<LinearRule>(&model.rule)) return *linear;
  if (const auto* sparse = std::get_if<SparseRule>(&model.rule)) return sparse->dense();
  if (const auto* units = std::get_if<AssociationRule>(&model.rule)) {
    using Variable = AssociationRule::Variable;
    const auto free = [](const Variable& v) {
      return v.low == -Variable::unbounded && v.high == Variable::unbounded;
    };
    if (units->groups.empty() && std::ranges::all_of(units->variables, free))
      return LinearRule{units->weights, units->bias};
  }
  const auto* dual = std::get_if<KernelRule>(&model.rule);
  if (dual == nullptr || dual->kernel != Kernel::linear) return std::nullopt;
  LinearRule rule{std::vector<double>(dual->bias.size() * model.features), dual->bias};
  const std::size_t rows = dual->support_rows.size();
  for (std::size_t k = 0; k < rule.bias.size(); ++k) {
    double* const weights = rule.weights.data() + (k * model.features);
    for (std::size_t row = 0; row < rows; ++row) {
      const double coefficient = dual->coefficients[(k * rows) + row];
      for_each_value(dual->support.view(), row,
                     [&](std::size_t j, double x) { weights[j] += coefficient * x; });
    }
    for (std::size_t j = 0; j < dual->scaling.factor.size(); ++j) {
      weights[j] *= dual->scaling.factor[j];
      rule.bias[k] -= weights[j] * dual->scaling.shift[j];
    }
  }
  return rule;
}

std::vector<double> distances(const Model& model, const DataView& data) {
  const auto* sparse = std::get_if<SparseRule>(&model.rule);
  const auto* linear = std::get_if<LinearRule>(&model.rule);
  if (linear == nullptr && sparse == nullptr)
    throw OptionError("only a linear model has a hyperplane to measure from");
  std::vector<double> values = scores(model, data);
  std::vector<double> norms(hyperplane_count(model.classes.size()));
  const auto add = [&](std::size_t k, double weight) { norms[k] = std::hypot(norms[k], weight); };
  for (std::size_t j = 0; j < model.features && sparse != nullptr; ++j) sparse->for_each(j, add);
  for (std::size_t at = 0; linear != nullptr && at < linear->weights.size(); ++at)
    add(at / model.features, linear->weights[at]);
  if (std::ranges::count(norms, 0.0) > 0)
    throw DataError("all weights are 0, so there is no hyperplane to measure from");
  for (std::size_t at = 0; at < values.size(); ++at) values[at] /= norms[at % norms.size()];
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
