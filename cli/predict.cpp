#include "command.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt::cli {

Command predict_command() {
  return {.name = "predict",
          .summary = "Not written yet",
          .examples = {"rosenblatt predict"},
          .run = [] { throw Error("predict is not written yet"); }};
}

}  // namespace rosenblatt::cli
