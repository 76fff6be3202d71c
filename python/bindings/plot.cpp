// Figures, as layers of shapes that `_drawing.py` puts on matplotlib axes.

#include "rosenblatt/plot.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "rosenblatt/html_report.hpp"
#include "rosenblatt/separability.hpp"
#include "signals.hpp"

namespace rosenblatt::python {
namespace {

using Axes = std::optional<std::array<std::size_t, 2>>;

Array<double> coordinates(const Path& path) {
  std::vector<double> values;
  for (const Point point : path) values.insert(values.end(), {point.x, point.y});
  return to_array(std::move(values), {path.size(), 2});
}

void bind_figure(nb::module_& module) {
  nb::class_<Paint>(module, "Paint")
      .def_ro("fill", &Paint::fill)
      .def_ro("fill_opacity", &Paint::fill_opacity)
      .def_ro("stroke", &Paint::stroke)
      .def_ro("stroke_width", &Paint::stroke_width)
      .def_ro("dashed", &Paint::dashed);

  nb::enum_<Layer::Kind>(module, "LayerKind")
      .value("areas", Layer::Kind::areas)
      .value("lines", Layer::Kind::lines)
      .value("markers", Layer::Kind::markers)
      .value("texts", Layer::Kind::texts);
  nb::enum_<Layer::Anchor>(module, "TextAnchor")
      .value("above_right", Layer::Anchor::above_right)
      .value("centre", Layer::Anchor::centre)
      .value("right", Layer::Anchor::right);
  nb::class_<Layer>(module, "Layer")
      .def_ro("kind", &Layer::kind)
      .def_ro("role", &Layer::role)
      .def_ro("label", &Layer::label)
      .def_ro("paint", &Layer::paint)
      .def_ro("texts", &Layer::texts)
      .def_ro("anchor", &Layer::anchor)
      .def("marker", [](const Layer& layer) { return coordinates(layer.marker); })
      .def("paths", [](const Layer& layer) {
        std::vector<Array<double>> paths;
        paths.reserve(layer.paths.size());
        for (const Path& path : layer.paths) paths.push_back(coordinates(path));
        return paths;
      });

  nb::class_<Tick>(module, "Tick").def_ro("value", &Tick::value).def_ro("text", &Tick::text);
  nb::class_<Axis>(module, "Axis")
      .def_ro("label", &Axis::label)
      .def_ro("low", &Axis::low)
      .def_ro("high", &Axis::high)
      .def_ro("ticks", &Axis::ticks)
      .def_ro("grid", &Axis::grid);
  nb::class_<Figure>(module, "Figure")
      .def_ro("title", &Figure::title)
      .def_ro("notes", &Figure::notes)
      .def_ro("x", &Figure::x)
      .def_ro("y", &Figure::y)
      .def_ro("layers", &Figure::layers)
      .def_ro("width", &Figure::width)
      .def_ro("height", &Figure::height);
}

/// A row can cost a kernel or voted model a millisecond, so those go in slices, open to Ctrl-C.
Metrics measure(const Model& model, const OwnedRows& rows) {
  const NamedRows named = rows.named();
  const std::size_t total = named.labels.size();
  if (total != row_count(named.data)) throw DataError("X and y must have the same number of rows");
  const bool is_slow = std::holds_alternative<KernelRule>(model.rule) ||
                       std::holds_alternative<VotedRule>(model.rule);
  const std::size_t slice = is_slow ? 960 : total;
  return interruptibly([&](Observer* observer) {
    // Checked whole, so that a fault is reported by its row in the input.
    if (total > slice) check_values(named.data);
    Metrics metrics;
    for (std::size_t first = 0; first < total && !observer->cancelled(); first += slice) {
      const std::size_t count = std::min(slice, total - first);
      metrics.add(model,
                  {slice_rows(named.data, first, count), named.labels.subspan(first, count)});
    }
    return metrics;
  });
}

void bind_result_figures(nb::module_& module) {
  module.def("confusion_figure", [](const Model& model, const OwnedRows& rows) {
    return confusion_figure(measure(model, rows), rows.named().classes);
  });
  for (const auto& [name, curve] : {std::pair{"roc_figure", &roc_figure},
                                    {"precision_recall_figure", &precision_recall_figure},
                                    {"calibration_figure", &calibration_figure}}) {
    module.def(name, [draw = curve](const Model& model, const OwnedRows& rows,
                                    std::optional<ClassId> only) {
      return draw(measure(model, rows), rows.named().classes, only);
    });
  }
  module.def("html_report", [](const Model& model, const OwnedRows& rows) {
    return html_report(model, measure(model, rows), {.classes = rows.named().classes});
  });
  module.def("importance_figure", &importance_figure);
  module.def("model_columns", [](const Model& model) { return Explainer(model).columns(); });
  module.def("effect_figures", [](const Model& model, const std::vector<std::size_t>& columns) {
    return effect_figures(model, columns);
  });
}

}  // namespace

void bind_plot(nb::module_& module) {
  bind_figure(module);
  bind_result_figures(module);
  module.def("model_figure", [](const Model& model, const OwnedRows& rows, Axes features) {
    return interruptibly([&](Observer* observer) {
      return model_figure(model, rows.named(), {.features = features}, observer);
    });
  });
  module.def("verdict_figure", [](const OwnedRows& rows, Axes features) {
    const NamedRows named = rows.named();
    return interruptibly([&](Observer* observer) {
      const Separability verdict = separability({named.data, named.labels}, 1, {}, observer);
      return verdict_figure(verdict, named, {.features = features});
    });
  });
  module.def("learning_curve",
             [](const std::vector<Pass>& history) { return learning_curve(history); });
}

}  // namespace rosenblatt::python
