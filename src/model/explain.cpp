// Contributions, importances and effects by column, for any rule that is additive.
#include "rosenblatt/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "model/additive_rule.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/predict.hpp"

namespace rosenblatt {
namespace {

std::unique_ptr<AdditiveRule> additive_rule(const Model& model) {
  if (!can_explain(model)) {
    throw OptionError(
        fmt::format("a {} model's score cannot be split among the columns; train one with {}",
                    name_of(model.options.algorithm), option_with("algorithm", "auto")));
  }
  if (std::holds_alternative<AssociationRule>(model.rule)) return association_contributions(model);
  return linear_contributions(model);
}

std::vector<std::string> column_names(const Model& model) {
  if (model.schema.columns.empty()) return feature_names(model.schema, model.features);
  std::vector<std::string> names;
  names.reserve(model.schema.columns.size());
  for (const Column& column : model.schema.columns) names.push_back(column.name);
  return names;
}

}  // namespace

bool can_explain(const Model& model) {
  if (const auto* dual = std::get_if<KernelRule>(&model.rule))
    return dual->kernel == Kernel::linear;
  return !std::holds_alternative<VotedRule>(model.rule);
}

std::vector<std::size_t> column_starts(const Model& model) {
  std::vector<std::size_t> starts{0};
  if (model.schema.columns.empty()) {
    starts.resize(model.features + 1);
    std::iota(starts.begin(), starts.end(), 0);
  }
  for (const Column& column : model.schema.columns) {
    starts.push_back(starts.back() + feature_count(column));
  }
  return starts;
}

Explainer::Explainer(const Model& model)
    : model_(&model), columns_(column_names(model)), rule_(additive_rule(model)) {}

std::size_t Explainer::hyperplane_of(ClassId id) const {
  const std::size_t classes = model_->classes.size();
  if (static_cast<std::size_t>(id) >= classes) {
    throw OptionError(fmt::format("there is no class {} among the model's {}", id, classes));
  }
  return classes == 2 ? 0 : static_cast<std::size_t>(id);
}

double Explainer::base_score(ClassId id) const { return rule_->base_score(hyperplane_of(id)); }

std::vector<double> Explainer::explain(const DataView& data, std::span<const ClassId> classes,
                                       unsigned threads) const {
  const std::size_t rows = row_count(data);
  if (classes.size() > 1 && classes.size() != rows) {
    throw OptionError("name one class to explain for all rows, or one for each row");
  }
  // Predicting also checks the rows, by the rules of this kind of model.
  const std::vector<ClassId> predicted = predict(*model_, data, threads);
  if (classes.empty()) classes = predicted;
  const std::size_t width = columns_.size();
  std::vector<double> values(rows * width);
  constexpr std::size_t chunk_rows = 256;
  parallel_for(
      divide_up(rows, chunk_rows), threads_for(4 * (value_count(data) + values.size()), threads),
      [&](std::size_t chunk, unsigned /*worker*/) {
        const std::size_t first = chunk * chunk_rows;
        std::vector<std::size_t> hyperplanes(std::min(chunk_rows, rows - first));
        for (std::size_t i = 0; i < hyperplanes.size(); ++i)
          hyperplanes[i] = hyperplane_of(classes[(first + i) % classes.size()]);
        rule_->contributions(slice_rows(data, first, hyperplanes.size()), hyperplanes,
                             std::span(values).subspan(first * width, hyperplanes.size() * width));
      });
  return values;
}

std::vector<Importance> Explainer::importances() const {
  const std::size_t hyperplanes = hyperplane_count(model_->classes.size());
  const std::vector<double> total = rule_->variances();
  std::vector<Importance> ranked;
  ranked.reserve(total.size());
  for (std::size_t c = 0; c < total.size(); ++c) {
    ranked.push_back({columns_[c], std::sqrt(total[c] / static_cast<double>(hyperplanes)), c});
  }
  std::ranges::stable_sort(ranked, std::greater{}, &Importance::importance);
  return ranked;
}

Effect Explainer::effect(std::size_t column, ClassId id) const {
  if (column >= columns_.size()) {
    throw OptionError(
        fmt::format("there is no column {} among the model's {}", column, columns_.size()));
  }
  return rule_->effect(column, hyperplane_of(id));
}

std::vector<Importance> importances(const Model& model) {
  return can_explain(model) ? Explainer(model).importances() : std::vector<Importance>();
}

}  // namespace rosenblatt
