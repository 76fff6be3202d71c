// Parses a command line. It is the only file that includes CLI11, which is slow to compile.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "command.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt::cli {
namespace {

std::string parser_names(const Argument& argument) {
  if (argument.kind == Argument::Kind::positional) return argument.name;
  std::string text = "--" + argument.name;
  if (argument.letter != 0) text += std::string(",-") + argument.letter;
  if (argument.negatable) text += ",!--no-" + argument.name;
  return text;
}

void declare(CLI::App& app, const Argument& argument) {
  if (argument.kind == Argument::Kind::flag) {
    app.add_flag_function(parser_names(argument), [&argument](std::int64_t balance) {
      argument.take(balance > 0 ? "true" : "false");
    });
    return;
  }
  const CLI::callback_t take_all = [&argument](const CLI::results_t& values) {
    const bool positional = argument.kind == Argument::Kind::positional;
    const std::vector<std::string_view> choices(argument.choices.begin(), argument.choices.end());
    for (const std::string& value : values) {
      if (!choices.empty()) choose((positional ? "" : "--") + argument.name, value, choices);
      argument.take(value);
    }
    return true;
  };
  CLI::Option* option =
      app.add_option(parser_names(argument), take_all)->required(argument.required);
  if (argument.kind != Argument::Kind::positional) {
    option->multi_option_policy(argument.repeated ? CLI::MultiOptionPolicy::TakeAll
                                                  : CLI::MultiOptionPolicy::TakeLast);
  } else if (argument.repeated) {
    option->expected(1, -1)->allow_extra_args();
  }
}

}  // namespace

bool read_arguments(const Command& command, std::span<const std::string> words) {
  // Help comes first, even after a value that would be refused.
  const auto options_end = std::ranges::find(words, "--");
  const auto asks_for_help = [](const std::string& word) {
    return word == "-h" || word == "--help";
  };
  if (std::any_of(words.begin(), options_end, asks_for_help)) return false;

  CLI::App app;
  app.set_help_flag();
  for (const Argument& argument : command.arguments) declare(app, argument);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::ExtrasError&) {
    const std::string extra = app.remaining().front();
    throw OptionError(extra.starts_with('-') ? "there is no option " + extra
                                             : "'" + extra + "' is one argument too many");
  } catch (const CLI::ParseError& error) {
    throw OptionError(error.what());
  }
  return true;
}

}  // namespace rosenblatt::cli
