#include "train/stopping.hpp"

#include <algorithm>
#include <utility>

namespace rosenblatt {
namespace {

constexpr double default_validation_tol = 1e-3;
constexpr std::uint64_t default_max_epochs = 1000;

}  // namespace

/// Passes over small data cost next to nothing, and separable data may need hundreds, so a plateau
/// counts only after a floor of work. It is measured by the shape of the data alone, because how
/// the rows are stored must not change the model.
bool Stopping::may_give_up(const Setup& setup, const Report& report) {
  constexpr std::uint64_t passes_to_average = 20;
  constexpr std::uint64_t floor_of_work = 2'000'000;
  constexpr std::uint64_t patient_steps = 50'000;
  constexpr std::uint64_t impatient_steps = 10'000;
  constexpr std::uint64_t steps_worth_a_probe = 2000;
  constexpr std::uint64_t overhead = 8;
  // An average has settled after some tens of passes, and would only fit noise from then on.
  if (setup.options.average && report.epochs >= passes_to_average) return true;
  // Slow convergence is a struggle over the few rows that fix a hyperplane. Far more updates than
  // that in every pass mean noise.
  const auto few = static_cast<double>(4 * (setup.features + 2) * setup.hyperplanes());
  if (!setup.options.average && mistakes.best > few) return report.steps >= impatient_steps;
  if (overlap == Overlap::unknown && report.steps >= steps_worth_a_probe &&
      OverlapCheck::suits(setup)) {
    overlap = Overlap::asked;
  }
  return overlap == Overlap::found ||
         report.steps >= std::max(patient_steps, floor_of_work / (setup.features + overhead));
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
  // A penalty moves the weights even in a clean pass, so the passes that were asked for go on.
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
  } else if (!options.max_updates && !options.max_steps) {
    if (overlap == Overlap::asked) {
      overlap = std::exchange(probe, {}).finds_overlap(setup) ? Overlap::found : Overlap::not_found;
    }
    // Counts of updates are exact on every machine, which sums of fast scores are not.
    const auto updates = static_cast<double>(evidence.pass.updates);
    const std::uint64_t stalls = mistakes.note(updates, std::max(0.5, updates / 50));
    if (stalls >= options.patience && may_give_up(setup, evidence.report)) {
      return StopReason::plateau;
    }
  }
  return std::nullopt;
}

}  // namespace rosenblatt
