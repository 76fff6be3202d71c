// Builds an error's text, and marks and spells the options that a message names.
#include "rosenblatt/error.hpp"

#include <algorithm>
#include <random>
#include <utility>

namespace rosenblatt {
namespace {

std::string with_place(const std::string& cause, const Place& place) {
  std::string text = place.file;
  const auto append = [&text](const char* word, std::size_t number) {
    if (number == 0) return;
    text += (text.empty() ? "" : ", ") + (word + std::to_string(number));
  };
  append("line ", place.line);
  append("column ", place.column);
  return text.empty() ? cause : text + ": " + cause;
}

/// Opens and closes a mention: 16 random variation selectors (U+FE00 to U+FE0F). They have no
/// width, so a message that is printed without being spelt can still be read.
const std::string& mark() {
  static const std::string drawn = [] {
    std::random_device random;
    std::string text;
    for (int n = 0; n < 16; ++n)
      text += {'\xef', '\xb8', static_cast<char>(0x80 | (random() % 16))};
    return text;
  }();
  return drawn;
}

// What follows the name in each form of mention.
constexpr std::string_view before_value = " = ";
constexpr std::string_view switched_on = "=true";
constexpr std::string_view switched_off = "=false";

std::string marked(std::string_view name, std::string_view rest) {
  return mark() + std::string(name) + std::string(rest) + mark();
}

OptionMention read_mention(std::string_view text) {
  OptionMention option{.name = text.substr(0, text.find_first_of(" ="))};
  const std::string_view rest = text.substr(option.name.size());
  if (rest == switched_on) option.form = OptionMention::Form::on;
  if (rest == switched_off) option.form = OptionMention::Form::off;
  if (rest.starts_with(before_value)) {
    option.form = OptionMention::Form::with_value;
    option.value = rest.substr(before_value.size());
  }
  return option;
}

}  // namespace

std::string option_name(std::string_view name) { return marked(name, ""); }
std::string option_on(std::string_view name) { return marked(name, switched_on); }
std::string option_off(std::string_view name) { return marked(name, switched_off); }

std::string option_with(std::string_view name, std::string_view value) {
  return marked(name, std::string(before_value) + std::string(value));
}

std::string option_with(std::string_view name, std::uint64_t value) {
  return option_with(name, std::to_string(value));
}

std::string as_member(const OptionMention& option) {
  using Form = OptionMention::Form;
  std::string text(option.name);
  if (option.form == Form::name) return option.leads ? text : '`' + text + '`';
  text.append(" = ").append(option.form == Form::with_value ? option.value
                            : option.form == Form::on       ? "true"
                                                            : "false");
  return '`' + text + '`';
}

std::string spell_options(std::string_view message, const OptionSpelling& spelling) {
  std::string text;
  for (bool in_mention = false; !message.empty(); in_mention = !in_mention) {
    const std::string_view piece = message.substr(0, message.find(mark()));
    if (in_mention) {
      OptionMention option = read_mention(piece);
      option.leads = text.empty();
      text += spelling(option);
    } else {
      text += piece;
    }
    message.remove_prefix(std::min(message.size(), piece.size() + mark().size()));
  }
  return text;
}

Error::Error(const std::string& cause, Place place)
    : std::runtime_error(with_place(spell_options(cause), place)),
      place_(std::move(place)),
      cause_(cause) {}

std::string Error::message(const OptionSpelling& spelling) const {
  return with_place(spell_options(cause_, spelling), place_);
}

}  // namespace rosenblatt
