#pragma once

#include <span>
#include <string>
#include <vector>

#include "command.hpp"

namespace rosenblatt::cli {

[[nodiscard]] std::string overview(std::span<const Command> commands);
[[nodiscard]] std::string help_text(const Command& command);
/// Roff source for rosenblatt(1).
[[nodiscard]] std::string man_page(std::span<const Command> commands);

/// `man` and `completion`, which describe the other commands. `commands` must outlive them.
Command man_command(const std::vector<Command>& commands);
Command completion_command(const std::vector<Command>& commands);

}  // namespace rosenblatt::cli
