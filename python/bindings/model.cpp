// Models: their parts as arrays, prediction, and the model file.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <chrono>

#include "rosenblatt/model_file.hpp"
#include "rosenblatt/predict.hpp"
#include "weights.hpp"

namespace rosenblatt::python {
namespace {

using namespace nb::literals;

std::size_t hyperplanes_of(const Model& model) { return hyperplane_count(model.classes.size()); }

void apply_linear(const LinearView& rule, const DataView& data, Outputs out, unsigned threads) {
  // To give up the GIL and take it back would cost more than a few rows do.
  std::optional<nb::gil_scoped_release> released;
  if (value_count(data) * rule.bias.size() > 4096) released.emplace();
  apply(rule, data, out, threads);
}

/// A row can cost a kernel or voted model a millisecond, so it works in slices, open to Ctrl-C.
void apply_in_slices(const Model& model, const DataView& data, Outputs out, unsigned threads) {
  using Clock = std::chrono::steady_clock;
  const std::size_t rows = row_count(data);
  const std::size_t width = hyperplanes_of(model);
  std::size_t slice = 1024;
  // Checked whole, so that a fault is reported by its row in the input.
  check_values(data);
  for (std::size_t first = 0; first < rows;) {
    const std::size_t count = std::min(slice, rows - first);
    Outputs part;
    if (!out.scores.empty()) part.scores = out.scores.subspan(first * width, count * width);
    if (!out.classes.empty()) part.classes = out.classes.subspan(first, count);
    const auto start = Clock::now();
    {
      const nb::gil_scoped_release released;
      apply(model, slice_rows(data, first, count), part, threads);
    }
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (Clock::now() - start < std::chrono::milliseconds(100)) slice *= 4;
    first += count;
  }
}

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

using Margins = std::vector<std::pair<double, std::vector<RowIndex>>>;

Margins margins_of(const Model& model) {
  Margins margins;
  for (const auto& [width, rows] : model.margins) margins.emplace_back(width, rows);
  return margins;
}

void bind_prediction(nb::module_& module, nb::class_<Model>& model) {
  module.def(
      "linear_scores",
      [](const Grid& weights, const Vector<double>& bias, const Matrix& rows, unsigned threads) {
        Fresh<double> out({row_count(rows.view()), bias.size()});
        apply_linear(view_of(weights, bias), rows.view(), {.scores = out.values}, threads);
        return out.array;
      },
      "weights"_a, "bias"_a, "rows"_a, "threads"_a);
  module.def(
      "linear_classes",
      [](const Grid& weights, const Vector<double>& bias, const Matrix& rows, unsigned threads) {
        Fresh<ClassId> out({row_count(rows.view())});
        apply_linear(view_of(weights, bias), rows.view(), {.classes = out.values}, threads);
        return out.array;
      },
      "weights"_a, "bias"_a, "rows"_a, "threads"_a);
  model.def(
      "scores",
      [](const Model& self, const Matrix& rows, unsigned threads) {
        Fresh<double> out({row_count(rows.view()), hyperplanes_of(self)});
        apply_in_slices(self, rows.view(), {.scores = out.values}, threads);
        return out.array;
      },
      "rows"_a, "threads"_a);
  model.def(
      "class_ids",
      [](const Model& self, const Matrix& rows, unsigned threads) {
        Fresh<ClassId> out({row_count(rows.view())});
        apply_in_slices(self, rows.view(), {.classes = out.values}, threads);
        return out.array;
      },
      "rows"_a, "threads"_a);
}

void bind_parts(nb::class_<Model>& model) {
  model.def_ro("options", &Model::options)
      .def_ro("classes", &Model::classes)
      .def_ro("features", &Model::features)
      .def_prop_ro("label_type", [](const Model& self) { return name_of(self.schema.label_type); })
      .def("weights", [](const Model& self) { return arrays_of(std::get<LinearRule>(self.rule)); })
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
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  nb::class_<Model> model(module, "Model");
  model.def_static("linear", &linear_model, "options"_a, "classes"_a, "weights"_a, "bias"_a)
      .def("describe", &describe, "columns"_a, "label"_a, "label_type"_a)
      .def(
          "describe_like", [](Model& self, const Model& other) { self.schema = other.schema; },
          "other"_a)
      .def_static("load", &load_model, "path"_a, without_gil)
      .def("save", &save_model, "path"_a, without_gil)
      .def("__getstate__", &model_to_text)
      .def("__setstate__", [](Model& self, std::string_view text) {
        new (&self) Model(model_from_text(text, "pickle"));
      });
  bind_parts(model);
  bind_prediction(module, model);
  bind_frames(model);
}

}  // namespace rosenblatt::python
