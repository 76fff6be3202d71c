// What `train` reports.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rosenblatt/evaluate.hpp"
#include "rosenblatt/output.hpp"
#include "train_settings.hpp"

namespace rosenblatt::cli {

/// All that `train` has to tell.
struct Outcome {
  enum class Mode : std::uint8_t { in_memory, streamed, too_large_for_memory };

  Trained trained;
  Notes notes;
  /// The rows that the model was trained on.
  std::uint64_t rows = 0;
  Confusion training;
  Mode mode = Mode::in_memory;
  /// Of `--test`, `--holdout` or `--cv`, or else of the rows that `auto` held out by itself.
  std::optional<Evaluation> held_out;
  std::vector<double> fold_accuracies;
  /// For the page, where the rows are too few to hold any out.
  std::optional<Evaluation> on_training_rows;
};

[[nodiscard]] std::string report_text(const TrainSettings& settings, const Outcome& outcome);
void write_report_json(const TrainSettings& settings, const Outcome& outcome, Output& output);
/// HTML.
[[nodiscard]] std::string report_page(const TrainSettings& settings, const Outcome& outcome);

}  // namespace rosenblatt::cli
