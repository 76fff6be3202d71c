#include "command.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt::cli {

Command generate_command() {
  return {.name = "generate",
          .summary = "Not written yet",
          .examples = {"rosenblatt generate"},
          .run = [] { throw Error("generate is not written yet"); }};
}

}  // namespace rosenblatt::cli
