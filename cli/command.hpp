// A subcommand and its arguments, declared once for parsing, help and completion.
#pragma once

#include <concepts>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "rosenblatt/options.hpp"

namespace rosenblatt::cli {

/// Reads the text given for `option` into `target`, or throws OptionError.
void parse(std::string_view option, std::string_view text, std::string& target);
void parse(std::string_view option, std::string_view text, bool& target);
void parse(std::string_view option, std::string_view text, double& target);
void parse(std::string_view option, std::string_view text, unsigned& target);
// On macOS, `size_t` is the first of these and `uint64_t` the second.
void parse(std::string_view option, std::string_view text, unsigned long& target);
void parse(std::string_view option, std::string_view text, unsigned long long& target);
[[nodiscard]] std::vector<std::string_view> split_at_commas(std::string_view text);

template <class Enum>
  requires std::is_enum_v<Enum>
void parse(std::string_view option, std::string_view text, Enum& target) {
  target = static_cast<Enum>(choose(option, text, names(Enum{})));
}

/// Items are separated by commas, and a repeated option adds to them.
template <class T>
void parse(std::string_view option, std::string_view text, std::vector<T>& target) {
  for (const auto item : split_at_commas(text)) parse(option, item, target.emplace_back());
}

template <class T>
void parse(std::string_view option, std::string_view text, std::optional<T>& target) {
  parse(option, text, target.emplace());
}

/// One thing that may stand on the command line. Parsing, `--help`, the man page and shell
/// completion are all made from these.
struct Argument {
  enum class Kind : std::uint8_t { positional, option, flag };

  Kind kind = Kind::option;
  /// `DATA` for a positional argument, and otherwise what follows the two dashes.
  std::string name;
  std::string help;
  std::string group;
  /// Stands for the value in help. Shells complete `FILE` with paths.
  std::string placeholder;
  std::vector<std::string> choices;
  char letter = 0;
  bool required = false;
  bool repeated = false;
  /// A flag that also has the form `--no-NAME`.
  bool negatable = false;
  /// Called with each value given; a flag gives `true` or `false`.
  std::function<void(const std::string&)> take;

  Argument& shown_as(std::string text);
  Argument& with_letter(char short_name);
  Argument& require(bool needed = true);
  Argument& one_of(std::span<const std::string_view> allowed);
};

/// A subcommand. Targets must live as long as `run`, so keep them in a struct that it owns:
///
///     auto settings = std::make_shared<Settings>();
///     Command command{.name = "plot", .summary = "...", .run = [settings] { plot(*settings); }};
///     command.positional("DATA", settings->data, "A table or LIBSVM file");
///
/// `run` returns for any answer, and otherwise throws: OptionError is exit status 2, the rest 1.
struct Command {
  std::string name;
  std::string summary;
  std::string description;
  /// Whole command lines.
  std::vector<std::string> examples;
  std::function<void()> run;
  std::deque<Argument> arguments;
  /// The heading of the options that are added from now on.
  std::string group = "Options";

  /// Required, unless `require(false)` follows.
  Argument& positional(std::string placeholder, std::string& target, std::string help);
  /// One or more; it must be the last.
  Argument& positional(std::string placeholder, std::vector<std::string>& target, std::string help);

  /// `--name VALUE` for anything that `parse` reads; a `bool` makes a flag, and an optional one
  /// a flag that can be negated. Underscores in the name become dashes.
  template <class T>
  Argument& option(std::string_view option_name, T& target, std::string help) {
    Argument& argument = add(option_name, std::move(help));
    describe(argument, static_cast<const T*>(nullptr));
    argument.take = [spelt = "--" + argument.name, &target](const std::string& text) {
      parse(spelt, text, target);
    };
    return argument;
  }

  /// `-o, --output FILE`.
  Argument& output(std::string& target, std::string help);
  /// `--json`.
  Argument& json(bool& target);
  /// `--threads N`.
  Argument& threads(unsigned& target);

 private:
  Argument& add(std::string_view option_name, std::string help);

  template <class T>
  static void describe(Argument& argument, const T* /*type*/) {
    if constexpr (std::same_as<T, bool>) {
      argument.kind = Argument::Kind::flag;
    } else if constexpr (std::is_enum_v<T>) {
      argument.one_of(names(T{}));
    } else {
      argument.placeholder = std::integral<T> ? "N" : std::floating_point<T> ? "X" : "TEXT";
    }
  }
  template <class T>
  static void describe(Argument& argument, const std::vector<T>* /*type*/) {
    describe(argument, static_cast<const T*>(nullptr));
    argument.placeholder += ",...";
    argument.repeated = true;
  }
  template <class T>
  static void describe(Argument& argument, const std::optional<T>* /*type*/) {
    describe(argument, static_cast<const T*>(nullptr));
    argument.negatable = std::same_as<T, bool>;
  }
};

/// Hands `words`, which follow the subcommand's name, to its arguments. Returns false if they ask
/// for help instead. Throws OptionError.
[[nodiscard]] bool read_arguments(const Command& command, std::span<const std::string> words);

[[nodiscard]] std::string overview(std::span<const Command> commands);
[[nodiscard]] std::string help_text(const Command& command);

Command train_command();
Command predict_command();
Command evaluate_command();
Command inspect_command();
Command trace_command();
Command separable_command();
Command plot_command();
Command generate_command();
/// These two describe the other commands, which must outlive them.
Command man_command(const std::vector<Command>& commands);
Command completion_command(const std::vector<Command>& commands);

}  // namespace rosenblatt::cli
