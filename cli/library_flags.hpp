// The library's options on the command line, taken from where the library declares them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"
#include "rosenblatt/model.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt::cli {

inline constexpr const char* data_help =
    "Tables (CSV, xlsx, ARFF, npy) or LIBSVM files, which act as one; - is standard input";

/// What the columns are for and how the file is written: for a command that fits its own schema.
void add_reading_flags(Command& command, ReadOptions& options);
/// Only where the labels are and how the file is written: for a command that applies a model.
void add_model_reading_flags(Command& command, ReadOptions& options);

/// The `separable` command line that reads the same data in the same way.
[[nodiscard]] std::string separable_call(const Files& data, const ReadOptions& reading);

/// The training options that were given, kept apart from their defaults, which depend on the
/// algorithm.
class TrainingFlags {
 public:
  /// A visitor for a group of options, such as `for_each_kernel_option`, that adds them as flags.
  [[nodiscard]] auto adder(Command& command) {
    return [this, &command](std::string_view name, auto& member, const char* help) {
      record(name, command.option(name, member, help));
    };
  }

  /// `base` with the given options laid over it. The result is not checked yet.
  [[nodiscard]] Options over(Options base) const;
  /// Takes the library's name, such as `max_updates`.
  [[nodiscard]] bool given(std::string_view name) const { return given_.contains(name); }

 private:
  /// Makes the argument keep its text here, instead of setting a member.
  void record(std::string_view name, Argument& argument);

  std::map<std::string, std::string, std::less<>> given_;
};

/// The arguments that `predict` and `evaluate` share.
struct ModelAndData {
  std::string model;
  Files data;
  ReadOptions reading;
  std::optional<double> threshold;
  bool json = false;

  void add_to(Command& command);
  /// The model, with the threshold that was given. No output may be one of the inputs.
  [[nodiscard]] Model load(const Files& outputs) const;
};

}  // namespace rosenblatt::cli
