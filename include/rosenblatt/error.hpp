// The exceptions that the library throws, and how a message names an option.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace rosenblatt {

/// An option as an error or a remark names it. Each interface has its own spelling.
struct OptionMention {
  enum class Form : std::uint8_t { name, with_value, on, off };

  /// The member of the options struct, such as `skip_lines`.
  std::string_view name;
  Form form = Form::name;
  std::string_view value;
  /// Whether the message begins with it.
  bool leads = false;
};

/// These return a mention to put in a message:
///
///     fmt::format("leave it out with {}", option_with("ignore", "3"))
///
/// It is the name between invisible marks, which are drawn anew in each process, so that no text
/// from a user can pass for one. The command shows `--ignore 3`, and `--no-header` for
/// `option_off("header")`.
[[nodiscard]] std::string option_name(std::string_view name);
[[nodiscard]] std::string option_with(std::string_view name, std::string_view value);
[[nodiscard]] std::string option_with(std::string_view name, std::uint64_t value);
[[nodiscard]] std::string option_on(std::string_view name);
[[nodiscard]] std::string option_off(std::string_view name);

using OptionSpelling = std::function<std::string(const OptionMention&)>;

/// The spelling for a C++ caller: `ignore = 3` or `header = false`, in backticks.
[[nodiscard]] std::string as_member(const OptionMention& option);
/// The message with each mention spelt out.
[[nodiscard]] std::string spell_options(std::string_view message,
                                        const OptionSpelling& spelling = as_member);

/// Where in an input a fault lies. Lines and columns count from 1; 0 means unknown.
struct Place {
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;
};

/// The base of all that the library throws. `what()` is the place followed by the cause.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause, Place place = {});

  [[nodiscard]] const Place& place() const noexcept { return place_; }
  /// Its mentions of options are not yet spelt, so it can go into another error.
  [[nodiscard]] const std::string& cause() const noexcept { return cause_; }
  /// `what()`, in another interface's spelling of the options.
  [[nodiscard]] std::string message(const OptionSpelling& spelling) const;

 private:
  Place place_;
  std::string cause_;
};

/// The data, the labels or a model file cannot be used.
class DataError : public Error {
 public:
  using Error::Error;
};

/// An option is out of range or contradicts another.
class OptionError : public Error {
 public:
  using Error::Error;
};

/// The operating system refused a read or a write.
class IoError : public Error {
 public:
  using Error::Error;
};

/// The observer cancelled work that has no partial result to return.
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

}  // namespace rosenblatt
