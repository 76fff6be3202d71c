#include "bindings.hpp"

namespace rosenblatt::python {

void bind_trace(nb::module_& /*module*/) {}

}  // namespace rosenblatt::python
