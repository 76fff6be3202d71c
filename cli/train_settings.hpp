#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "rosenblatt/recipe.hpp"
#include "rosenblatt/stream.hpp"
#include "training_flags.hpp"

namespace rosenblatt::cli {

/// The command line of `train`.
struct TrainSettings {
  Files data;
  std::string output;
  std::string plot;
  bool json = false;

  std::optional<Algorithm> algorithm;
  TrainingFlags training;
  std::vector<std::string> class_weights;
  std::vector<double> initial_weights;
  std::vector<double> initial_bias;
  std::string from;

  std::string test;
  std::optional<double> holdout;
  std::optional<std::uint64_t> folds;

  bool stream = false;
  StreamOptions streaming;
  ReadOptions reading;

  void add_to(Command& command);
  /// Throws OptionError for arguments that contradict each other.
  void check() const;
  [[nodiscard]] bool must_stream() const { return stream || !streaming.checkpoint.empty(); }
  /// `earlier` is the model that `--from` names, if any.
  [[nodiscard]] Recipe recipe(const Model* earlier) const;
};

}  // namespace rosenblatt::cli
