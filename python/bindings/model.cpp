// Models: their parts as arrays, prediction, and the model file.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "pickling.hpp"
#include "rosenblatt/model_file.hpp"
#include "signals.hpp"
#include "weights.hpp"

namespace rosenblatt::python {
namespace {

using namespace nb::literals;

Model linear_model(const Options& options, std::vector<std::string> classes, const Grid& weights,
                   const Vector<double>& bias) {
  return {options, std::move(classes), weights.shape(1), rule_of(weights, bias), {}, {}};
}

/// Whether the scores of rows without blanks are `w . x + b`.
bool is_linear(const Model& model) {
  const auto* rule = std::get_if<AssociationRule>(&model.rule);
  if (rule == nullptr) {
    return std::holds_alternative<LinearRule>(model.rule) ||
           std::holds_alternative<SparseRule>(model.rule);
  }
  using Variable = AssociationRule::Variable;
  return rule->groups.empty() && std::ranges::all_of(rule->variables, [](const Variable& each) {
           return each.low == -Variable::unbounded && each.high == Variable::unbounded;
         });
}

std::pair<Array<double>, Array<double>> weights_of(Model& model) {
  if (const auto* rule = std::get_if<AssociationRule>(&model.rule)) {
    return arrays_of({rule->weights, rule->bias});
  }
  if (const auto* sparse = std::get_if<SparseRule>(&model.rule)) return arrays_of(sparse->dense());
  auto& [weights, bias] = std::get<LinearRule>(model.rule);
  const nb::object owner = nb::find(model);
  return {Array<double>(weights.data(), {bias.size(), model.features}, owner),
          Array<double>(bias.data(), {bias.size()}, owner)};
}

using Margins = std::vector<std::pair<double, std::vector<RowIndex>>>;

Margins margins_of(const Model& model) {
  Margins margins;
  for (const auto& [width, rows] : model.margins) margins.emplace_back(width, rows);
  return margins;
}

void bind_parts(nb::class_<Model>& model) {
  model.def_ro("options", &Model::options)
      .def_ro("classes", &Model::classes)
      .def_ro("features", &Model::features)
      .def_prop_ro("label_type", [](const Model& self) { return name_of(self.schema.label_type); })
      .def_prop_ro("is_sparse",
                   [](const Model& self) { return std::holds_alternative<SparseRule>(self.rule); })
      .def_prop_ro("is_linear", &is_linear)
      .def("weights", &weights_of, "A linear model's weights and bias, as views where it can.")
      .def(
          "dual_form",
          [](const Model& self) {
            const auto& rule = std::get<KernelRule>(self.rule);
            return std::tuple(
                to_array(
                    std::vector<std::int64_t>(rule.support_rows.begin(), rule.support_rows.end())),
                to_array(rule.coefficients, {rule.bias.size(), rule.support_rows.size()}),
                to_array(rule.bias), rule.gamma);
          },
          "The support rows' positions, their coefficients, the bias, and gamma.")
      .def_prop_rw("margins", &margins_of, [](Model& self, const Margins& margins) {
        self.margins.clear();
        for (const auto& [width, rows] : margins) self.margins.push_back({width, rows});
      });
}

}  // namespace

void bind_model(nb::module_& module) {
  const nb::call_guard<WithoutGil> without_gil;
  nb::class_<Model> model(module, "Model");
  model.def_static("linear", &linear_model, "options"_a, "classes"_a, "weights"_a, "bias"_a)
      .def_static("load", &load_model, "path"_a, without_gil)
      .def("save", &save_model, "path"_a, without_gil)
      .def("json", &model_to_text, "The text of the model file.");
  pickle_with(model, &model_to_text, [](Model& self, std::string_view text) {
    new (&self) Model(model_from_text(text, "pickle"));
  });
  bind_parts(model);
  bind_prediction(module, model);
  bind_encoder(module, model);
}

}  // namespace rosenblatt::python
