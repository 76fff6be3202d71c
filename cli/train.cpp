#include "command.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt::cli {

Command train_command() {
  return {
      .name = "train", .summary = "Not written yet", .examples = {"rosenblatt train"}, .run = [] {
        throw Error("train is not written yet");
      }};
}

}  // namespace rosenblatt::cli
