// Turns the library's options into flags, and flags back into a command line.
#include "library_flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "paths.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/predict.hpp"

namespace rosenblatt::cli {
namespace {

/// `COLUMN,...` for a list whose help begins with "Columns".
std::string placeholder_from(std::string_view help, bool list) {
  std::string noun(help.substr(0, help.find_first_of(" ,")));
  if (list && noun.ends_with('s')) noun.pop_back();
  for (char& c : noun) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return list ? noun + ",..." : noun;
}

void add_flags(Command& command, ReadOptions& options, bool applies_model) {
  const auto add = [&](std::string_view name, auto& member, const char* help) {
    Argument& argument = command.option(name, member, help);
    if (argument.placeholder.starts_with("TEXT")) {
      argument.shown_as(placeholder_from(help, argument.repeated));
    }
  };
  const std::string outer = std::exchange(command.group, "Reading the data");
  if (applies_model) {
    for_each_label_option(options, add);
  } else {
    for_each_column_option(options, add);
  }
  for_each_format_option(options, add);
  command.group = outer;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return c >= 0x80 || std::isalnum(c) != 0 ||
           std::string_view("_-+./,:=").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

std::string flag_value(const std::string& text) { return shell_word(text); }
std::string flag_value(std::uint64_t number) { return std::to_string(number); }
template <class Enum>
  requires std::is_enum_v<Enum>
std::string flag_value(Enum value) {
  return std::string(name_of(value));
}

std::string written_flag(const std::string& name, bool set) { return set ? " --" + name : ""; }
std::string written_flag(const std::string& name, std::optional<bool> set) {
  return written_flag(set.value_or(true) ? name : "no-" + name, set.has_value());
}
std::string written_flag(const std::string& name, const std::vector<std::string>& items) {
  return items.empty() ? ""
                       : " --" + name + ' ' + shell_word(fmt::format("{}", fmt::join(items, ",")));
}
template <class T>
std::string written_flag(const std::string& name, const std::optional<T>& value) {
  return value ? " --" + name + ' ' + flag_value(*value) : "";
}

}  // namespace

void add_reading_flags(Command& command, ReadOptions& options) {
  add_flags(command, options, false);
}

void add_model_reading_flags(Command& command, ReadOptions& options) {
  add_flags(command, options, true);
}

std::string separable_call(const Files& data, const ReadOptions& reading) {
  std::string call = "rosenblatt separable";
  for (const std::string& file : data) call += ' ' + shell_word(file);
  const auto add = [&](std::string name, const auto& member, const char* /*help*/) {
    std::ranges::replace(name, '_', '-');
    call += written_flag(name, member);
  };
  for_each_column_option(reading, add);
  for_each_format_option(reading, add);
  return call;
}

void TrainingFlags::record(std::string_view name, Argument& argument) {
  argument.negatable = argument.kind == Argument::Kind::flag;
  argument.take = [this, name](const std::string& text) { given_[std::string(name)] = text; };
}

Options TrainingFlags::over(Options base) const {
  for_each_option(base, [&](std::string_view name, auto& member, const char* /*help*/) {
    const auto found = given_.find(name);
    if (found != given_.end()) parse(option_name(name), found->second, member);
  });
  return base;
}

void ModelAndData::add_to(Command& command) {
  command.positional("MODEL", model, "A file that 'train' wrote");
  command.positional("DATA", data, data_help);
  command
      .option("threshold", threshold,
              "Predict the positive class from this probability up, whatever the model says")
      .shown_as("P");
  command.json(json);
  command.threads(reading.threads);
  add_model_reading_flags(command, reading);
}

Model ModelAndData::load(const Files& outputs) const {
  Files inputs = data;
  inputs.push_back(model);
  check_paths(outputs, inputs, reading);
  Model loaded = load_model(model);
  if (threshold) set_threshold(loaded, *threshold);
  return loaded;
}

}  // namespace rosenblatt::cli
