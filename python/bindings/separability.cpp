#include "bindings.hpp"

namespace rosenblatt::python {

void bind_separability(nb::module_& /*module*/) {}

}  // namespace rosenblatt::python
