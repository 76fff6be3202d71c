// The command line of `train`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "library_flags.hpp"
#include "rosenblatt/recipe.hpp"
#include "rosenblatt/stream.hpp"

namespace rosenblatt::cli {

struct TrainSettings {
  Files data;
  std::string output;
  std::string plot;
  std::string report;
  bool json = false;

  std::optional<Algorithm> algorithm;
  TrainingFlags training;
  std::vector<std::string> class_weights;
  std::vector<double> initial_weights;
  std::vector<double> initial_bias;
  std::string from;
  std::optional<double> threshold;

  std::string test;
  std::string test_labels;
  std::optional<double> holdout;
  std::optional<std::uint64_t> folds;

  bool stream = false;
  StreamOptions streaming;
  ReadOptions reading;

  void add_to(Command& command);
  /// Throws OptionError for arguments that contradict each other.
  void check() const;
  [[nodiscard]] bool must_stream() const { return stream || !streaming.checkpoint.empty(); }
  /// The first option given that has no meaning for `auto`, by the library's name.
  [[nodiscard]] std::optional<std::string> linear_option() const;
  /// `earlier` is the model that `--from` names, if any.
  [[nodiscard]] Recipe recipe(const Model* earlier) const;
};

}  // namespace rosenblatt::cli
