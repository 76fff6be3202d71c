// `--help` and the man page, made from the commands' own declarations.
#include <algorithm>
#include <array>

#include "command.hpp"
#include "rosenblatt/output.hpp"
#include "rosenblatt/text_table.hpp"

namespace rosenblatt::cli {
namespace {

constexpr std::string_view purpose = "train perceptrons, trace them, and test separability";
constexpr std::string_view conventions =
    "A path of - is standard input or output. Rows and columns count from 1. Results go to "
    "standard output; notices and progress go to standard error.";
constexpr std::array<std::array<std::string_view, 2>, 3> exit_statuses{{
    {"0", "Any answer, also \"not converged\" and \"not separable\""},
    {"1", "Bad data, or a failed read or write"},
    {"2", "Bad usage"},
}};

bool is_positional(const Argument& argument) { return argument.kind == Argument::Kind::positional; }

std::string signature(const Argument& argument) {
  if (is_positional(argument))
    return argument.choices.empty() ? argument.name : argument.placeholder;
  std::string text = argument.letter != 0 ? std::string{'-', argument.letter} + ", " : "";
  text += "--" + argument.name;
  if (argument.negatable) text += ", --no-" + argument.name;
  return argument.kind == Argument::Kind::flag ? text : text + ' ' + argument.placeholder;
}

std::string usage(const Command& command) {
  std::string text = "rosenblatt " + command.name;
  for (const Argument& argument : command.arguments) {
    if (is_positional(argument)) {
      const std::string word = signature(argument) + (argument.repeated ? "..." : "");
      text += ' ' + (argument.required ? word : '[' + word + ']');
    } else if (argument.required) {
      text += " --" + argument.name + ' ' + argument.placeholder;
    }
  }
  return std::ranges::all_of(command.arguments, is_positional) ? text : text + " [options]";
}

/// Breaks lines at spaces. The caller has already filled `indent` columns of the first line.
std::string wrapped(std::string_view text, std::size_t indent) {
  const std::size_t room = 100 - indent;
  std::string lines;
  while (text.size() > room) {
    const std::size_t space = text.rfind(' ', room);
    if (space == std::string_view::npos) break;
    lines.append(text.substr(0, space)).append(1, '\n').append(indent, ' ');
    text.remove_prefix(space + 1);
  }
  return lines.append(text) + '\n';
}

std::string_view heading(const Argument& argument) {
  return is_positional(argument) ? "Arguments" : std::string_view(argument.group);
}

std::vector<std::string_view> headings(const Command& command) {
  std::vector<std::string_view> found;
  if (std::ranges::any_of(command.arguments, is_positional)) found.emplace_back("Arguments");
  for (const Argument& argument : command.arguments) {
    if (std::ranges::find(found, heading(argument)) == found.end()) {
      found.push_back(heading(argument));
    }
  }
  return found;
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    if (c == '\\') {
      escaped += "\\e";
    } else if (c == '\'') {
      escaped += "\\(aq";
    } else {
      escaped += c == '-' ? std::string("\\-") : std::string(1, c);
    }
  }
  return escaped + '\n';
}

std::string man_section(const Command& command) {
  std::string page = ".SS " + roff(usage(command)) + roff(command.summary + '.');
  if (!command.description.empty()) page += roff(command.description);
  for (const Argument& argument : command.arguments) {
    page += ".TP\n.B " + roff(signature(argument)) + roff(argument.help);
  }
  page += ".PP\n.EX\n";
  for (const std::string& example : command.examples) page += roff(example);
  return page + ".EE\n";
}

/// Roff source for rosenblatt(1).
std::string man_page(std::span<const Command> commands) {
  std::string page = ".TH ROSENBLATT 1 \"\" \"rosenblatt " ROSENBLATT_VERSION "\"\n.nh\n.ad l\n";
  page += ".SH NAME\nrosenblatt \\- " + std::string(purpose) + "\n.SH SYNOPSIS\n.nf\n";
  for (const Command& command : commands) page += roff(usage(command));
  page += ".fi\n.SH DESCRIPTION\n" + roff(conventions) + ".SH COMMANDS\n";
  for (const Command& command : commands) page += man_section(command);
  page += ".SH ENVIRONMENT\n.TP\n.B TMPDIR\nWhere streamed training keeps its cache of rows\n";
  page += ".SH EXIT STATUS\n";
  for (const auto& [status, meaning] : exit_statuses)
    page += ".TP\n.B " + roff(status) + roff(meaning);
  return page;
}

}  // namespace

std::string overview(std::span<const Command> commands) {
  TextTable table("l", 2);
  for (const Command& command : commands) table.add({command.name, command.summary});
  return "rosenblatt: " + std::string(purpose) +
         "\n\nUsage: rosenblatt COMMAND [options]\n\nCommands:\n" + table.take_text() +
         "\nExample:\n  " + commands.front().examples.front() +
         "\n\n'rosenblatt COMMAND --help' describes a command; 'rosenblatt --version' gives the "
         "version.\n";
}

std::string help_text(const Command& command) {
  constexpr std::size_t help_column = 30;
  std::string text = "Usage: " + usage(command) + "\n\n";
  text += wrapped(
      command.summary + (command.description.empty() ? "." : ". ") + command.description, 0);
  text += command.examples.size() == 1 ? "\nExample:\n" : "\nExamples:\n";
  for (const std::string& example : command.examples) text += "  " + example + '\n';
  for (const std::string_view group : headings(command)) {
    text += '\n' + std::string(group) + ":\n";
    for (const Argument& argument : command.arguments) {
      if (heading(argument) != group) continue;
      const std::string left = "  " + signature(argument);
      const bool fits = left.size() + 2 <= help_column;
      text += left + (fits ? "" : "\n") + std::string(help_column - (fits ? left.size() : 0), ' ');
      text += wrapped(argument.help, help_column);
    }
  }
  return text;
}

Command man_command(const std::vector<Command>& commands) {
  return {.name = "man",
          .summary = "Print the manual page",
          .examples = {"rosenblatt man | man -l -"},
          .run = [&commands] { write_file("-", man_page(commands)); }};
}

}  // namespace rosenblatt::cli
