#include "command.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt::cli {

Command separable_command() {
  return {.name = "separable",
          .summary = "Not written yet",
          .examples = {"rosenblatt separable"},
          .run = [] { throw Error("separable is not written yet"); }};
}

}  // namespace rosenblatt::cli
