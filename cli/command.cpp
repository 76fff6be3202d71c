// Declares arguments, and reads their values from text.
#include "command.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "rosenblatt/error.hpp"

namespace rosenblatt::cli {
namespace {

std::from_chars_result from_chars(const char* begin, const char* end, std::integral auto& value) {
  return std::from_chars(begin, end, value);
}

/// libc++ reads only integers. fast_float gives 0 or infinity for a number out of range.
std::from_chars_result from_chars(const char* begin, const char* end, double& value) {
  const auto [stop, error] = fast_float::from_chars(begin, end, value);
  const std::string_view digits(begin, std::find_if(begin, stop, [](char c) { return c > '9'; }));
  const bool lost =
      (value == 0 || std::isinf(value)) && digits.find_first_of("123456789") != digits.npos;
  return {stop, lost ? std::errc::result_out_of_range : error};
}

template <class Number>
void parse_number(std::string_view option, std::string_view text, Number& target,
                  std::string_view wanted) {
  const char* const end = text.data() + text.size();
  const auto result = from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, target);
  if (result.ec == std::errc{} && result.ptr == end && std::isfinite(target)) return;
  const bool too_large = result.ec == std::errc::result_out_of_range;
  throw OptionError(std::string(option) + " takes " + std::string(wanted) + ", and '" +
                    std::string(text) + (too_large ? "' is out of range" : "' is not one"));
}

}  // namespace

void parse(std::string_view option, std::string_view text, std::string& target) {
  // An unset shell variable must not pass for an option that was left out.
  if (text.empty()) throw OptionError(std::string(option) + " needs a value that is not empty");
  target = text;
}

void parse(std::string_view option, std::string_view text, bool& target) {
  constexpr std::array<std::string_view, 2> truths{"false", "true"};
  target = choose(option, text, truths) == 1;
}

void parse(std::string_view option, std::string_view text, double& target) {
  parse_number(option, text, target, "a finite number");
}

void parse(std::string_view option, std::string_view text, unsigned long& target) {
  parse_number(option, text, target, "a whole number of 0 or more");
}

void parse(std::string_view option, std::string_view text, unsigned long long& target) {
  parse_number(option, text, target, "a whole number of 0 or more");
}

void parse(std::string_view option, std::string_view text, unsigned& target) {
  parse_number(option, text, target, "a whole number of 0 or more");
}

std::vector<std::string_view> split_at_commas(std::string_view text) {
  std::vector<std::string_view> items;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    std::string_view item = text.substr(start, end - start);
    while (item.starts_with(' ')) item.remove_prefix(1);
    while (item.ends_with(' ')) item.remove_suffix(1);
    items.push_back(item);
    start = end + 1;
  }
  return items;
}

Argument& Argument::shown_as(std::string text) {
  placeholder = std::move(text);
  return *this;
}

Argument& Argument::with_letter(char short_name) {
  letter = short_name;
  return *this;
}

Argument& Argument::require(bool needed) {
  required = needed;
  return *this;
}

Argument& Argument::one_of(std::span<const std::string_view> allowed) {
  choices.assign(allowed.begin(), allowed.end());
  placeholder.clear();
  for (const std::string& choice : choices)
    placeholder += (placeholder.empty() ? "" : "|") + choice;
  return *this;
}

Argument& Command::add(std::string_view option_name, std::string help) {
  std::string dashed(option_name);
  std::ranges::replace(dashed, '_', '-');
  return arguments.emplace_back(Argument{.name = dashed, .help = std::move(help), .group = group});
}

Argument& Command::positional(std::string placeholder, std::string& target, std::string help) {
  Argument& argument = add(placeholder, std::move(help)).shown_as("FILE").require();
  argument.kind = Argument::Kind::positional;
  argument.take = [what = std::move(placeholder), &target](const std::string& text) {
    parse(what, text, target);
  };
  return argument;
}

Argument& Command::positional(std::string placeholder, std::vector<std::string>& target,
                              std::string help) {
  Argument& argument = add(placeholder, std::move(help)).shown_as("FILE").require();
  argument.kind = Argument::Kind::positional;
  argument.repeated = true;
  argument.take = [what = std::move(placeholder), &target](const std::string& text) {
    parse(what, text, target.emplace_back());
  };
  return argument;
}

Argument& Command::output(std::string& target, std::string help) {
  return option("output", target, std::move(help)).with_letter('o').shown_as("FILE");
}

Argument& Command::threads(unsigned& target) { return option("threads", target, threads_help); }

Argument& Command::json(bool& target) {
  return option("json", target, "Print one JSON object instead of text");
}

}  // namespace rosenblatt::cli
