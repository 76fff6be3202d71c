#pragma once

#include <string>

#include "command.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/model.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt::cli {

/// The arguments that `predict` and `evaluate` share.
struct Applying {
  std::string model;
  Files data;
  ReadOptions reading;
  bool json = false;

  void add_to(Command& command);
  /// Loads the model, having checked that `output` is none of the inputs.
  [[nodiscard]] Model load(const std::string& output) const;
};

/// Throws OptionError if standard input is named twice, or an output would overwrite an input.
void check_paths(const Files& outputs, const Files& inputs);

/// Throws OptionError for a name that promises another format than SVG.
void check_picture_name(const std::string& path);

/// Runs `work`, and adds the name of the data to a DataError that says nothing of where it arose.
template <class Work>
auto naming_the_file(const Files& data, Work work) {
  try {
    return work();
  } catch (const DataError& error) {
    if (!error.place().file.empty() || data.size() != 1) throw;
    throw DataError(error.cause(), {data[0] == "-" ? "standard input" : data[0], error.place().line,
                                    error.place().column});
  }
}

}  // namespace rosenblatt::cli
