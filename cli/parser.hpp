#pragma once

#include <span>
#include <string>

#include "command.hpp"

namespace rosenblatt::cli {

/// Hands `words`, which follow the subcommand's name, to its arguments. Returns false if they ask
/// for help instead. Throws OptionError.
[[nodiscard]] bool read_arguments(const Command& command, std::span<const std::string> words);

}  // namespace rosenblatt::cli
