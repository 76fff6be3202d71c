// Picks the subcommand, and turns its errors into a message and an exit status.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <new>
#include <span>
#include <string>
#include <vector>

#include "command.hpp"
#include "console.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/output.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt::cli {
namespace {

enum ExitStatus : std::uint8_t { answered = 0, failed = 1, bad_usage = 2 };

const Command& find_command(const std::vector<Command>& commands, const std::string& name) {
  const auto found = std::ranges::find(commands, name, &Command::name);
  if (found == commands.end()) {
    throw OptionError("there is no command '" + name + "'; 'rosenblatt --help' lists them");
  }
  return *found;
}

ExitStatus dispatch(std::span<const std::string> words) {
  std::vector<Command> commands;
  for (const auto make : {train_command, predict_command, evaluate_command, inspect_command,
                          trace_command, separable_command, plot_command, generate_command}) {
    commands.push_back(make());
  }
  commands.push_back(completion_command(commands));
  commands.push_back(man_command(commands));

  if (words.empty()) {
    write_standard_error(overview(commands));
    return bad_usage;
  }
  if (words[0] == "--version") {
    write_file("-", "rosenblatt " ROSENBLATT_VERSION "\n");
    return answered;
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    write_file("-",
               words.size() > 1 ? help_text(find_command(commands, words[1])) : overview(commands));
    return answered;
  }
  const Command& command = find_command(commands, words[0]);
  try {
    if (!read_arguments(command, words.subspan(1))) {
      write_file("-", help_text(command));
      return answered;
    }
  } catch (const OptionError& error) {
    throw OptionError(error.cause() + "; see 'rosenblatt " + command.name + " --help'");
  }
  command.run();
  return answered;
}

ExitStatus run(std::span<char*> arguments) {
  try {
    return dispatch(std::vector<std::string>(arguments.begin(), arguments.end()));
  } catch (const OptionError& error) {
    notice(error.message(as_flag));
    return bad_usage;
  } catch (const Error& error) {
    const std::string message = error.message(as_flag);
    for (std::size_t start = 0; start < message.size();) {
      const std::size_t end = std::min(message.find(further_fault, start), message.size());
      notice(std::string_view(message).substr(start, end - start));
      start = end + 1;
    }
  } catch (const std::bad_alloc&) {
    notice("out of memory");
  } catch (const std::exception& error) {
    notice(error.what());
  }
  return failed;
}

}  // namespace
}  // namespace rosenblatt::cli

int main(int count, char** arguments) {
  rosenblatt::cli::catch_signals();
  const int status = rosenblatt::cli::run({arguments + 1, arguments + count});
  rosenblatt::cli::end_if_signalled();
  return status;
}
