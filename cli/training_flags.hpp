#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

#include "command.hpp"
#include "rosenblatt/options.hpp"

namespace rosenblatt::cli {

/// The training options that stand on the command line, kept apart from their defaults, which
/// depend on the algorithm and the subcommand.
class TrainingFlags {
 public:
  /// Adds the options of `for_each_option` named in `only`, or all of them.
  void add_to(Command& command, std::initializer_list<std::string_view> only = {});

  /// `base` with the given options laid over it. The result is not checked yet.
  [[nodiscard]] Options over(Options base) const;
  /// Takes the library's name, such as `max_updates`.
  [[nodiscard]] bool given(std::string_view name) const { return given_.contains(name); }

 private:
  struct Given {
    std::string option;
    std::string text;
  };

  std::map<std::string, Given, std::less<>> given_;
  /// Tells `Command::option` each member's type.
  Options types_;
};

}  // namespace rosenblatt::cli
