// Completion scripts, made from the commands' own declarations.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <memory>

#include "command.hpp"
#include "rosenblatt/output.hpp"

namespace rosenblatt::cli {
namespace {

using Kind = Argument::Kind;

bool takes_path(const Argument& argument) {
  return argument.placeholder == "FILE" || argument.placeholder == "MODEL";
}

std::vector<std::string> spellings(const Argument& argument) {
  std::vector<std::string> words{"--" + argument.name};
  if (argument.letter != 0) words.push_back({'-', argument.letter});
  if (argument.negatable) words.push_back("--no-" + argument.name);
  return words;
}

/// For the inside of single quotes. Each of `special` gets a backslash.
std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) result += '\\';
    result += c == '\'' ? std::string("'\\''") : std::string(1, c);
  }
  return result;
}

std::string bash_case(const Command& command) {
  std::string values;
  std::string options = "--help";
  std::string positionals;
  for (const Argument& argument : command.arguments) {
    if (argument.kind == Kind::positional) {
      positionals += fmt::format("{}", fmt::join(argument.choices, " "));
      continue;
    }
    options += fmt::format(" {}", fmt::join(spellings(argument), " "));
    if (argument.kind == Kind::flag) continue;
    values +=
        fmt::format("        {}) {} ;;\n", fmt::join(spellings(argument), "|"),
                    takes_path(argument) ? "return"
                                         : fmt::format("compopt +o default 2>/dev/null; words='{}'",
                                                       fmt::join(argument.choices, " ")));
  }
  return fmt::format(
      "    {})\n      case $previous in\n{}"
      "        *) [[ $current == -* ]] && words='{}' || words='{}' ;;\n      esac ;;\n",
      command.name, values, options, positionals);
}

std::string bash_script(std::span<const Command> commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += command.name + ' ';
    cases += bash_case(command);
  }
  return fmt::format(R"(_rosenblatt() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD-1]}} words=
  COMPREPLY=()
  ((COMP_CWORD == 1)) && words='{}--help --version' || case ${{COMP_WORDS[1]}} in
{}  esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _rosenblatt rosenblatt
)",
                     names, cases);
}

std::string zsh_specifications(const Argument& argument) {
  std::string value = ':' + argument.name + ':';
  if (!argument.choices.empty()) {
    value += fmt::format("({})", fmt::join(argument.choices, " "));
  } else {
    value += takes_path(argument) ? "_files" : " ";
  }
  const char* const repeats = argument.repeated ? "*" : "";
  if (argument.kind == Kind::positional) return fmt::format(" \\\n      '{}{}'", repeats, value);
  std::string lines;
  for (const std::string& word : spellings(argument)) {
    lines += fmt::format(" \\\n      '{}{}[{}]{}'", repeats, word, escaped(argument.help, "[]:\\"),
                         argument.kind == Kind::flag ? "" : value);
  }
  return lines;
}

std::string zsh_script(std::span<const Command> commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format("\n    '{}:{}'", command.name, escaped(command.summary, ""));
    cases += fmt::format("    {}) _arguments '--help[Describe the command]'", command.name);
    for (const Argument& argument : command.arguments) cases += zsh_specifications(argument);
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef rosenblatt
_rosenblatt() {{
  local -a subcommands=({})
  if ((CURRENT == 2)); then
    _describe command subcommands
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _rosenblatt ]]; then _rosenblatt "$@"; else compdef _rosenblatt rosenblatt; fi
)",
                     names, cases);
}

std::string fish_lines(const std::string& start, const Argument& argument) {
  const std::string choices = fmt::format("-a '{}'", fmt::join(argument.choices, " "));
  if (argument.kind == Kind::positional) {
    return argument.choices.empty() ? "" : fmt::format("{} -f {}\n", start, choices);
  }
  std::string value;
  if (argument.kind == Kind::option) value = takes_path(argument) ? " -r" : " -x " + choices;
  std::string lines;
  for (const std::string& word : spellings(argument)) {
    const bool is_long = word.starts_with("--");
    lines += fmt::format("{} {} {}{} -d '{}'\n", start, is_long ? "-l" : "-s",
                         word.substr(is_long ? 2 : 1), value, escaped(argument.help, "\\"));
  }
  return lines;
}

std::string fish_script(std::span<const Command> commands) {
  std::string script;
  for (const Command& command : commands) {
    script += fmt::format("complete -c rosenblatt -n __fish_use_subcommand -f -a {} -d '{}'\n",
                          command.name, escaped(command.summary, "\\"));
    const std::string start =
        fmt::format("complete -c rosenblatt -n '__fish_seen_subcommand_from {}'", command.name);
    for (const Argument& argument : command.arguments) script += fish_lines(start, argument);
  }
  return script;
}

}  // namespace

Command completion_command(const std::vector<Command>& commands) {
  static constexpr std::array<std::string_view, 3> shells{"bash", "zsh", "fish"};
  static constexpr std::array scripts{bash_script, zsh_script, fish_script};
  auto shell = std::make_shared<std::string>();
  Command command{
      .name = "completion",
      .summary = "Print a completion script for bash, zsh or fish",
      .examples = {"source <(rosenblatt completion bash)", "rosenblatt completion fish | source"},
      .run = [&commands, shell] {
        write_file("-", scripts[choose("SHELL", *shell, shells)](commands));
      }};
  command.positional("SHELL", *shell, "The shell that will read the script").one_of(shells);
  return command;
}

}  // namespace rosenblatt::cli
