#include "command.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt::cli {

Command trace_command() {
  return {
      .name = "trace", .summary = "Not written yet", .examples = {"rosenblatt trace"}, .run = [] {
        throw Error("trace is not written yet");
      }};
}

}  // namespace rosenblatt::cli
