// Models: their parts as arrays, prediction, and the model file.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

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

void describe(Model& model, const std::vector<std::string>& columns, std::string label,
              std::string_view label_type) {
  model.schema = Schema::of_numbers(columns);
  model.schema.label = std::move(label);
  model.schema.label_type = from_name<LabelType>("label_type", label_type);
}

std::pair<Array<double>, Array<double>> weights_of(Model& model) {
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
      .def("weights", &weights_of, "Views of a linear model's weights and bias.")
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
      .def("describe", &describe, "columns"_a, "label"_a, "label_type"_a)
      .def(
          "describe_like", [](Model& self, const Model& other) { self.schema = other.schema; },
          "other"_a)
      .def_static("load", &load_model, "path"_a, without_gil)
      .def("save", &save_model, "path"_a, without_gil);
  pickle_with(model, &model_to_text, [](Model& self, std::string_view text) {
    new (&self) Model(model_from_text(text, "pickle"));
  });
  bind_parts(model);
  bind_prediction(module, model);
  bind_frames(model);
}

}  // namespace rosenblatt::python
