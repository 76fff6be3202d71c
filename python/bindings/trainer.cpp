#include "bindings.hpp"

namespace rosenblatt::python {

void bind_trainer(nb::module_& /*module*/) {}

}  // namespace rosenblatt::python
