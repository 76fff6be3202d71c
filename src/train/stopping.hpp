// The rules that end a run.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "rosenblatt/trainer.hpp"
#include "train/learners/learner.hpp"
#include "train/separability_check.hpp"

namespace rosenblatt {

/// Counts the epochs in a row in which a figure failed to fall.
struct Progress {
  /// Returns that count.
  std::uint64_t note(double value, double least_fall);

  double best = std::numeric_limits<double>::infinity();
  std::uint64_t stalls = 0;
};

/// Brent's method: compares each state with one earlier state, which is replaced at doubling
/// intervals. It finds a cycle within three times the steps to its first closing.
struct CycleFinder {
  /// Returns the updates in the cycle if `state` closes one, and otherwise 0.
  std::uint64_t note(std::vector<double> state, std::uint64_t updates);

  std::vector<double> saved;
  std::uint64_t updates_when_saved = 0;
  std::uint64_t notes_since_saved = 0;
  std::uint64_t interval = 0;
};

/// Decides, after each epoch, whether a run is over.
struct Stopping {
  /// What is known of the epoch that has just ended.
  struct Evidence {
    const Report& report;
    const Pass& pass;
    /// No row would cause an update.
    bool clean = false;
  };

  /// Also retires the one-vs-rest problems whose loss has levelled off.
  std::optional<StopReason> after_epoch(const Setup& setup, const Evidence& evidence,
                                        std::span<EpochCounts> epoch_counts);

  /// Whether a repeated state ends a run under these options.
  static bool watches_for_cycles(const Options& options);

  Progress mistakes;
  Progress validation_error;
  std::vector<Progress> losses;
  CycleFinder cycles;
  /// A problem was retired with mistakes left, so the run cannot converge.
  bool gave_up = false;
  SeparabilityCheck check;
  /// Whether the first rows overlap. The answer comes one epoch after it is `asked` for.
  enum class Overlap : std::uint8_t { unknown, asked, found, not_found } overlap = Overlap::unknown;
  /// Whether all rows are separable. It is found out when the run would otherwise give up.
  std::optional<bool> separable;
  /// Of a mixed run: its partitions, and once it has levelled off, the round that ends it.
  double partitions = 0;
  std::optional<double> last_round;

 private:
  bool has_tried_enough(const Setup& setup, const Report& report);
  bool reaches_plateau(const Setup& setup, const Evidence& evidence,
                       std::span<const EpochCounts> epoch_counts);
  std::optional<StopReason> levelled_off(const Setup& setup, const Evidence& evidence,
                                         std::span<EpochCounts> epoch_counts);
};

}  // namespace rosenblatt
