// Convergence, cycles, scikit-learn's rules, and the automatic rule: stop when the count of updates
// has not fallen for some epochs, unless the data is small and may be, or is, separable.
//
// Work is measured by the shape of the data and by counts, never by the clock or the storage, so
// that a run ends at the same step everywhere.
#include "train/stopping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

constexpr double default_validation_tol = 1e-3;
constexpr std::uint64_t default_max_epochs = 1000;

/// Whether a run has taken about a second, by costs in nanoseconds on a desktop processor.
bool is_over_budget(const Setup& setup, const Report& report) {
  const auto features = static_cast<double>(setup.features);
  const double per_epoch = 400;
  const double per_step = 4 + (static_cast<double>(setup.hyperplanes()) * (1 + (features / 8)));
  const double per_update = 20 + (features / 4);
  return (per_epoch * static_cast<double>(report.epochs)) +
             (per_step * static_cast<double>(report.steps)) +
             (per_update * static_cast<double>(report.updates)) >=
         1e9;
}

}  // namespace

std::string advice(const Report& report, const Options& options) {
  if (!report.separable) return {};
  return fmt::format(
      "a hyperplane separates these classes, but the perceptron has not found it in {} updates. It "
      "may need (R/gamma)^2 of them, and here the gap gamma between the classes is tiny beside the "
      "rows' "
      "distance R from the origin. {}",
      report.updates,
      options.scale ? "The max-margin algorithm finds it directly"
                    : "Scaling the features (" + option_on("scale") +
                          ") usually finds it at once, and the max-margin algorithm always does");
}

/// Epochs over small data cost next to nothing, and separable data may need hundreds, so a plateau
/// counts only after a least amount of work.
bool Stopping::has_tried_enough(const Setup& setup, const Report& report) {
  constexpr std::uint64_t epochs_to_average = 20;
  constexpr std::uint64_t least_work = 2'000'000;
  constexpr std::uint64_t patient_steps = 50'000;
  constexpr std::uint64_t impatient_steps = 10'000;
  constexpr std::uint64_t steps_worth_a_check = 2000;
  constexpr std::uint64_t overhead = 8;
  // An average has settled after some tens of epochs, and would only fit noise from then on.
  if (setup.options.average && report.epochs >= epochs_to_average) return true;
  // Slow convergence is a struggle over the few rows that fix a hyperplane. Far more updates than
  // that in every epoch suggest noise.
  const auto few = static_cast<double>(4 * (setup.features + 2) * setup.hyperplanes());
  if (!setup.options.average && mistakes.best > few) return report.steps >= impatient_steps;
  if (overlap == Overlap::unknown && report.steps >= steps_worth_a_check &&
      SeparabilityCheck::suits_first_rows(setup)) {
    overlap = Overlap::asked;
  }
  return overlap == Overlap::found ||
         report.steps >= std::max(patient_steps, least_work / (setup.features + overhead));
}

bool Stopping::reaches_plateau(const Setup& setup, const Evidence& evidence,
                               std::span<const EpochCounts> epoch_counts) {
  const Options& options = setup.options;
  const Report& report = evidence.report;
  const auto epochs = static_cast<double>(report.epochs);
  if (options.average && partitions == 0 && text_columns(options) > 0)
    return report.epochs >= text_epochs;
  // Weighted words have a wide margin, which further epochs would only slowly approach.
  constexpr std::uint64_t word_epochs = 15;
  if (options.average && partitions == 0 && !options.margin && setup.margin_factor > 1 &&
      report.epochs >= word_epochs)
    return true;
  if (separable == true) return is_over_budget(setup, report);
  if (last_round) return epochs >= *last_round;

  if (overlap == Overlap::asked)
    overlap = check.first_rows_overlap(setup) ? Overlap::found : Overlap::not_found;
  // Counts of updates are exact on every machine, which sums of fast scores are not.
  const auto updates = static_cast<double>(evidence.pass.updates);
  const std::uint64_t stalls = mistakes.note(updates, std::max(0.5, updates / 50));
  check.after_epoch(setup, evidence.pass.steps, stalls + 1 >= options.patience);
  if (stalls < options.patience || !has_tried_enough(setup, report)) return false;

  if (partitions > 0) {
    // A round of mixing gets only as far as an epoch over one partition would, so this may be slow
    // progress. Go on until a partition has seen as many rows as one machine has now, or plenty.
    constexpr double ample_steps = 1e6;
    last_round =
        epochs * partitions * std::min(1.0, ample_steps / static_cast<double>(report.steps));
    if (options.max_epochs)
      last_round = std::min(*last_round, static_cast<double>(*options.max_epochs));
    return epochs >= *last_round;
  }
  separable = overlap != Overlap::found && check.separable(setup, epoch_counts);
  check = {.phase = SeparabilityCheck::Phase::gathered};
  return !*separable;
}

std::uint64_t Progress::note(double value, double least_fall) {
  stalls = value > best - least_fall ? stalls + 1 : 0;
  best = std::min(best, value);
  return stalls;
}

std::uint64_t CycleFinder::note(std::vector<double> state, std::uint64_t updates) {
  if (state.empty()) return 0;
  if (state == saved) return updates - updates_when_saved;
  if (++notes_since_saved >= interval) {
    saved = std::move(state);
    updates_when_saved = updates;
    notes_since_saved = 0;
    interval = std::max<std::uint64_t>(1, 2 * interval);
  }
  return 0;
}

bool Stopping::watches_for_cycles(const Options& options) {
  return (options.order == Order::cyclic || options.order == Order::restart) && !options.epochs &&
         !options.tol && options.validation == 0;
}

std::optional<StopReason> Stopping::after_epoch(const Setup& setup, const Evidence& evidence,
                                                std::span<EpochCounts> epoch_counts) {
  const Options& options = setup.options;
  // A penalty moves the weights even in a clean epoch, so the epochs that were asked for go on.
  const bool still_shrinking = options.penalty != Penalty::none && (options.epochs || options.tol);
  if (evidence.clean && !still_shrinking)
    return gave_up ? StopReason::plateau : StopReason::converged;

  std::optional<StopReason> reason;
  std::optional<std::uint64_t> limit = options.epochs ? options.epochs : options.max_epochs;
  if (!options.epochs) reason = levelled_off(setup, evidence, epoch_counts);
  if (!limit && (options.tol || options.validation > 0)) limit = default_max_epochs;
  if (!reason && limit && evidence.report.epochs >= *limit) reason = StopReason::max_epochs;
  return reason && evidence.clean && !gave_up ? StopReason::converged : reason;
}

std::optional<StopReason> Stopping::levelled_off(const Setup& setup, const Evidence& evidence,
                                                 std::span<EpochCounts> epoch_counts) {
  const Options& options = setup.options;
  if (evidence.pass.validation_accuracy) {
    const std::uint64_t stalls = validation_error.note(
        -*evidence.pass.validation_accuracy, options.tol.value_or(default_validation_tol));
    if (stalls >= options.patience) return StopReason::validation;
  } else if (options.tol) {
    losses.resize(epoch_counts.size());
    for (std::size_t k = 0; k < epoch_counts.size(); ++k) {
      if (!epoch_counts[k].active) continue;
      const double loss = epoch_counts[k].loss / static_cast<double>(evidence.pass.steps);
      if (losses[k].note(loss, *options.tol) < options.patience) continue;
      epoch_counts[k].active = false;
      gave_up = gave_up || epoch_counts[k].updates > 0;
    }
    if (std::ranges::none_of(epoch_counts, &EpochCounts::active)) return StopReason::plateau;
  } else if (!options.max_updates && !options.max_steps &&
             reaches_plateau(setup, evidence, epoch_counts)) {
    return StopReason::plateau;
  }
  return std::nullopt;
}

}  // namespace rosenblatt
