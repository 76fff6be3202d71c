// What a run did.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "pickling.hpp"
#include "rosenblatt/train.hpp"

namespace rosenblatt::python {

void bind_report(nb::module_& module) {
  nb::class_<Pass> pass(module, "Pass", "What one epoch did.");
  pass.def_ro("steps", &Pass::steps, "One for each row that was looked at.")
      .def_ro("updates", &Pass::updates)
      .def_ro("loss", &Pass::loss, "Mean shortfall from the margin, before each update.")
      .def_ro("validation_accuracy", &Pass::validation_accuracy)
      .def("__repr__", [](const Pass& self) {
        return nb::str("Pass(steps={}, updates={}, loss={}, validation_accuracy={})")
            .format(self.steps, self.updates, self.loss, self.validation_accuracy);
      });
  pickle_members(pass, &Pass::steps, &Pass::updates, &Pass::loss, &Pass::validation_accuracy);

  nb::class_<Report>(module, "Report")
      .def_prop_ro("stop_reason", [](const Report& self) { return name_of(self.stop_reason); })
      .def_ro("epochs", &Report::epochs)
      .def_ro("steps", &Report::steps)
      .def_ro("updates", &Report::updates)
      .def_prop_ro("history", [](const Report& self) { return self.history; });
}

}  // namespace rosenblatt::python
