// The parts of the module `rosenblatt._core`, one for each file here.
#pragma once

#include <nanobind/nanobind.h>

namespace rosenblatt {
struct Model;
}

namespace rosenblatt::python {

namespace nb = nanobind;

void bind_data(nb::module_& module);
void bind_options(nb::module_& module);
void bind_model(nb::module_& module);
void bind_frame(nb::module_& module);
void bind_encoder(nb::module_& module, nb::class_<Model>& model);
void bind_prediction(nb::module_& module, nb::class_<Model>& model);
void bind_explain(nb::module_& module);
void bind_report(nb::module_& module);
void bind_trainer(nb::module_& module);
void bind_steps(nb::module_& module);
void bind_trace(nb::module_& module);
void bind_plot(nb::module_& module);
void bind_separability(nb::module_& module);

}  // namespace rosenblatt::python
