#include <exception>

#include "bindings.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt::python {
namespace {

void bind_errors(nb::module_& module) {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const IoError& error) {
      PyErr_SetString(PyExc_OSError, error.what());
    } catch (const Error& error) {
      PyErr_SetString(PyExc_ValueError, error.what());
    }
  });
  // Later translators are tried first.
  const nb::exception<DataError> data_error(module, "DataError", PyExc_ValueError);
  const nb::exception<OptionError> option_error(module, "OptionError", PyExc_ValueError);
}

}  // namespace
}  // namespace rosenblatt::python

NB_MODULE(_core, module) {
  using namespace rosenblatt::python;
  module.doc() = "The C++ library, as the package needs it. Not a public interface.";
  module.attr("version") = ROSENBLATT_VERSION;
  bind_errors(module);
  bind_data(module);
  bind_options(module);
  bind_model(module);
  bind_report(module);
  bind_trainer(module);
  bind_steps(module);
  bind_trace(module);
  bind_plot(module);
  bind_separability(module);
}
