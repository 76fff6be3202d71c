#pragma once

#include <span>
#include <string>
#include <string_view>

#include "command.hpp"

namespace rosenblatt::cli {

/// Hands `words`, which follow the subcommand's name, to its arguments. Returns false if they ask
/// for help instead. Throws OptionError.
[[nodiscard]] bool read_arguments(const Command& command, std::span<const std::string> words);

/// The library names options as its own members: `max_updates must be at least 1`. This puts the
/// command's flags in their place.
[[nodiscard]] std::string with_flags(const Command& command, std::string_view message);

}  // namespace rosenblatt::cli
