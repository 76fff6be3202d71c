// A model's scores, split among its columns.

#include "rosenblatt/explain.hpp"

#include <nanobind/stl/optional.h>

#include <optional>

#include "arrays.hpp"
#include "signals.hpp"

namespace rosenblatt::python {
namespace {

using namespace nb::literals;

Array<double> contributions(const Explainer& self, const Matrix& rows, ClassId id,
                            unsigned threads) {
  std::vector<double> values;
  {
    const WithoutGil released;
    values = self.explain(rows.view(), {&id, 1}, threads);
  }
  return to_array(std::move(values), {row_count(rows.view()), self.columns().size()});
}

std::optional<Array<double>> importances_in_order(const Explainer& self) {
  const std::vector<Importance> ranked = self.importances();
  if (ranked.empty()) return std::nullopt;
  std::vector<double> values(ranked.size());
  for (const Importance& each : ranked) values[each.index] = each.importance;
  return to_array(std::move(values));
}

}  // namespace

void bind_explain(nb::module_& module) {
  nb::class_<Explainer>(module, "Explainer")
      .def(nb::init<const Model&>(), "model"_a, nb::keep_alive<1, 2>())
      .def("base_score", &Explainer::base_score, "id"_a)
      .def("contributions", &contributions, "rows"_a, "id"_a, "threads"_a)
      .def("importances", &importances_in_order, "In the order of the columns, if they are known.");
}

}  // namespace rosenblatt::python
