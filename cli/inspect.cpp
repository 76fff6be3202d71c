#include "command.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt::cli {

Command inspect_command() {
  return {.name = "inspect",
          .summary = "Not written yet",
          .examples = {"rosenblatt inspect"},
          .run = [] { throw Error("inspect is not written yet"); }};
}

}  // namespace rosenblatt::cli
