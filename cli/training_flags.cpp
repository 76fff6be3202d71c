#include "training_flags.hpp"

#include <algorithm>

namespace rosenblatt::cli {

void TrainingFlags::add_to(Command& command, std::initializer_list<std::string_view> only) {
  for_each_option(types_, [&](std::string_view name, auto& member, const char* help) {
    if (only.size() != 0 && std::ranges::find(only, name) == only.end()) return;
    Argument& argument = command.option(name, member, help);
    argument.negatable = argument.kind == Argument::Kind::flag;
    argument.take = [this, name, option = "--" + argument.name](const std::string& text) {
      given_[std::string(name)] = {option, text};
    };
  });
}

Options TrainingFlags::over(Options base) const {
  for_each_option(base, [&](std::string_view name, auto& member, const char* /*help*/) {
    const auto found = given_.find(name);
    if (found != given_.end()) parse(found->second.option, found->second.text, member);
  });
  return base;
}

}  // namespace rosenblatt::cli
