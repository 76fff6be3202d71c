#include "bindings.hpp"

namespace rosenblatt::python {

void bind_plot(nb::module_& /*module*/) {}

}  // namespace rosenblatt::python
