// Verdicts, as the library gives them. `_separability.py` shapes them for users.

#include "rosenblatt/separability.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "signals.hpp"

namespace rosenblatt::python {
namespace {

using namespace nb::literals;

/// A property that gives a vector as a new array.
template <class Class, class T>
auto as_array(std::vector<T> Class::* member) {
  return [member](const Class& self) { return to_array(self.*member); };
}

template <class Result>
nb::class_<Result> bind_verdict(nb::module_& module, const char* name) {
  return nb::class_<Result>(module, name)
      .def_prop_ro("verdict", [](const Result& self) { return name_of(self.verdict); })
      .def_prop_ro("limit", [](const Result& self) { return name_of(self.limit); })
      .def_ro("witness", &Result::witness);
}

void bind_results(nb::module_& module) {
  constexpr auto owned = nb::rv_policy::move;
  nb::class_<WitnessRow>(module, "WitnessRow")
      .def_ro("row", &WitnessRow::row)
      .def_ro("weight", &WitnessRow::weight)
      .def_ro("rival", &WitnessRow::rival);
  bind_verdict<Separability>(module, "Separability")
      .def_ro("margin_upper_bound", &Separability::margin_upper_bound)
      .def_prop_ro("weights", as_array(&Separability::weights), owned)
      .def_ro("bias", &Separability::bias)
      .def_ro("margin", &Separability::margin)
      .def_ro("support_rows", &Separability::support_rows)
      .def_ro("radius", &Separability::radius)
      .def_ro("gamma", &Separability::gamma)
      .def_ro("novikoff_bound", &Separability::novikoff_bound)
      .def_prop_ro("unit_weights", as_array(&Separability::unit_weights), owned)
      .def_ro("unit_bias", &Separability::unit_bias)
      .def_prop_ro("common_point", as_array(&Separability::common_point), owned)
      .def_ro("identical_rows", &Separability::identical_rows);
  bind_verdict<JointSeparability>(module, "JointSeparability")
      .def_prop_ro(
          "weights", [](const JointSeparability& self) { return to_array(self.rule.weights); },
          owned)
      .def_prop_ro(
          "bias", [](const JointSeparability& self) { return to_array(self.rule.bias); }, owned);
  nb::class_<PairSeparability>(module, "PairSeparability")
      .def_ro("negative", &PairSeparability::negative)
      .def_ro("positive", &PairSeparability::positive)
      .def_ro("result", &PairSeparability::result);
  nb::class_<ClassSeparability>(module, "ClassSeparability")
      .def_ro("against_rest", &ClassSeparability::against_rest)
      .def_ro("pairs", &ClassSeparability::pairs)
      .def_ro("joint", &ClassSeparability::joint);
}

}  // namespace

void bind_separability(nb::module_& module) {
  bind_results(module);
  nb::class_<SeparabilityOptions>(module, "SeparabilityOptions")
      .def(nb::init<>())
      .def_rw("time_limit", &SeparabilityOptions::time_limit, nb::for_setter(nb::arg().none()))
      .def_rw("memory_mb", &SeparabilityOptions::memory_mb)
      .def_rw("threads", &SeparabilityOptions::threads);
  module.def(
      "separability",
      [](const Matrix& rows, const Vector<ClassId>& labels, ClassId positive,
         const SeparabilityOptions& options) {
        const Examples examples = examples_of(rows, labels);
        return interruptibly([&](Observer* observer) {
          return separability(examples, positive, options, observer);
        });
      },
      "rows"_a, "labels"_a, "positive"_a, "options"_a);
  module.def(
      "class_separability",
      [](const Matrix& rows, const Vector<ClassId>& labels, std::size_t classes, bool pairs,
         const SeparabilityOptions& options) {
        const Examples examples = examples_of(rows, labels);
        return interruptibly([&](Observer* observer) {
          return class_separability(examples, classes, pairs, options, observer);
        });
      },
      "rows"_a, "labels"_a, "classes"_a, "pairs"_a, "options"_a);
}

}  // namespace rosenblatt::python
