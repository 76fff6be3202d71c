#include "command.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt::cli {

Command plot_command() {
  return {.name = "plot", .summary = "Not written yet", .examples = {"rosenblatt plot"}, .run = [] {
            throw Error("plot is not written yet");
          }};
}

}  // namespace rosenblatt::cli
