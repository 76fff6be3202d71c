#pragma once

#include "command.hpp"
#include "rosenblatt/read_options.hpp"

namespace rosenblatt::cli {

/// What the columns are for and how the file is written: for a command that fits its own schema.
void add_reading_flags(Command& command, ReadOptions& options);
/// Only `--label` and how the file is written: for a command that applies a model.
void add_model_reading_flags(Command& command, ReadOptions& options);

}  // namespace rosenblatt::cli
