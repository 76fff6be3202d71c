// Probabilities for the linear model that `auto` trains on sparse rows and on text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "rosenblatt/trainer.hpp"
#include "train/auto/blend.hpp"
#include "train/learners/learner.hpp"

namespace rosenblatt::association {

struct LinearCalibration {
  /// A score plus `shift`, times `slope`, is a log-odds.
  double slope = 1;
  double shift = 0;
  /// The margin of the model that these fit. Scores grow with it.
  double margin = 1;
  HeldOutScores held_out;
};

/// Trains a second model on most of the rows, and fits the calibration to its scores for the rest.
[[nodiscard]] LinearCalibration calibrate_linear(const Examples& examples, std::size_t classes,
                                                 Options options, Observer& observer);

/// Keeps a calibration true while the model learns more. New rows are scored before they are learnt
/// from, and the calibration is fitted to those scores whenever the rows have grown by a quarter.
struct Recalibration {
  /// Counts the rows. Returns a sample of those that have never been given before.
  [[nodiscard]] std::vector<RowIndex> note_rows(const Examples& examples);
  /// The same, and keeps the learner's scores for that sample.
  void score_unseen(const Examples& examples, const Setup& setup, const Learner& learner);
  /// The calibration for weights of this margin, if a new one is due and the scores can tell it.
  [[nodiscard]] std::optional<LinearCalibration> refit(double margin);
  /// Starts gathering for the next calibration.
  void restart();
  void drop_scores();

  /// All rows so far, repeats included.
  std::uint64_t rows = 0;
  /// Up to this count, no row is taken to be new.
  std::uint64_t doubtful = 0;
  /// The count at which the next calibration is due.
  std::uint64_t due = 0;
  /// The lowest hashes of the rows so far, sorted. They tell new rows from repeated ones.
  std::vector<std::uint64_t> hashes{};
  HeldOut unseen{};
  /// For `unseen`, in halves of the margin.
  std::vector<double> scores{};
};

}  // namespace rosenblatt::association
