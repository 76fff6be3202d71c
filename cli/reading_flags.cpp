#include "reading_flags.hpp"

#include <map>
#include <utility>

namespace rosenblatt::cli {
namespace {

void add_flags(Command& command, ReadOptions& options, bool applies_model) {
  const std::map<std::string_view, std::string> placeholders{{"label", "COLUMN"},
                                                             {"weight", "COLUMN"},
                                                             {"positive", "CLASS"},
                                                             {"ignore", "COLUMN,..."},
                                                             {"categorical", "COLUMN,..."},
                                                             {"numeric", "COLUMN,..."},
                                                             {"encoding", "NAME"},
                                                             {"labels", "FILE"},
                                                             {"sheet", "NAME"},
                                                             {"missing", "WORD,..."}};
  const auto add = [&](std::string_view name, auto& member, const char* help) {
    Argument& argument = command.option(name, member, help);
    if (placeholders.contains(name)) argument.shown_as(placeholders.at(name));
  };
  const std::string outer = std::exchange(command.group, "Reading the data");
  if (applies_model) {
    add("label", options.label, "Column of the labels, if it is not where the model expects it");
  } else {
    for_each_column_option(options, add);
  }
  for_each_format_option(options, add);
  command.group = outer;
}

}  // namespace

void add_reading_flags(Command& command, ReadOptions& options) {
  add_flags(command, options, false);
}

void add_model_reading_flags(Command& command, ReadOptions& options) {
  add_flags(command, options, true);
}

}  // namespace rosenblatt::cli
