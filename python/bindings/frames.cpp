// The preprocessing that a model carries, applied to a data frame.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/table.hpp"
#include "signals.hpp"

namespace rosenblatt::python {
namespace {

using namespace nb::literals;

using Words = std::pair<Vector<std::int32_t>, std::vector<std::string>>;
using NamedCells = std::pair<std::string, std::variant<Vector<double>, Words>>;

Matrix encode(const Model& model, const std::vector<NamedCells>& columns) {
  Frame frame;
  std::vector<std::vector<std::string_view>> views;
  for (const auto& [name, cells] : columns) {
    if (const auto* words = std::get_if<Words>(&cells)) {
      views.emplace_back(words->second.begin(), words->second.end());
      frame.columns.push_back({name, CodedStrings{span_of(words->first), views.back()}});
    } else {
      frame.columns.push_back({name, span_of(std::get<Vector<double>>(cells))});
    }
  }
  const WithoutGil released;
  return read_dataset_for_model(model, frame, {}, LabelUse::ignore).features;
}

std::vector<std::string> column_names(const Model& model) {
  std::vector<std::string> names;
  names.reserve(model.schema.columns.size());
  for (const Column& column : model.schema.columns) names.push_back(column.name);
  return names;
}

}  // namespace

void bind_frames(nb::class_<Model>& model) {
  model.def_prop_ro("columns", &column_names)
      .def_prop_ro("has_columns", [](const Model& self) { return !self.schema.columns.empty(); })
      .def_prop_ro("has_header", [](const Model& self) { return self.schema.named; })
      .def_prop_ro("has_indices",
                   [](const Model& self) { return self.schema.first_index.has_value(); })
      .def("encode_frame", &encode, "columns"_a,
           "Each column is a name with either numbers, or codes and the words that they stand for.")
      .def(
          "encode_indices",
          [](const Model& self, const Matrix& rows) { return encode_indices(self, rows.view()); },
          "rows"_a, nb::call_guard<WithoutGil>());
}

}  // namespace rosenblatt::python
