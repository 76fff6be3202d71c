#include "bindings.hpp"

namespace rosenblatt::python {

void bind_model(nb::module_& /*module*/) {}

}  // namespace rosenblatt::python
