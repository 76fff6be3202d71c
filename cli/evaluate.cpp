#include "command.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt::cli {

Command evaluate_command() {
  return {.name = "evaluate",
          .summary = "Not written yet",
          .examples = {"rosenblatt evaluate"},
          .run = [] { throw Error("evaluate is not written yet"); }};
}

}  // namespace rosenblatt::cli
