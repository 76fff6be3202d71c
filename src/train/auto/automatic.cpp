// The Trainer's calls under `auto`: association units on a table, and otherwise the averaged
// perceptron with a calibration.
#include <atomic>
#include <utility>

#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "rosenblatt/error.hpp"
#include "train/state.hpp"

namespace rosenblatt {
namespace {

/// Lets the caller's thread call off work on another.
struct StopFlag final : Observer {
  bool cancelled() override { return stopped; }
  std::atomic<bool> stopped{false};
};

template <class Work>
auto explaining_infinity(const DataView& data, Work work) {
  try {
    return work();
  } catch (const NotFinite&) {
    association::explain_infinity(data);
  }
}

}  // namespace

bool Trainer::State::learn_units(const Examples& examples, bool last, Observer* observer) {
  const Options& options = setup.options;
  if (options.algorithm != Algorithm::automatic || (!units && readiness.has_weights)) return false;
  check_width(examples.data, setup.features);
  check_examples(examples, setup.classes, options.threads);
  if (examples.size() == 0) throw DataError("there are no rows to train on");
  if (!units && !association::suits_units(examples, options, setup.classes)) return false;
  if (!units) units.emplace(options, setup.features);

  const auto on_epoch = [&](const Pass& epoch) {
    report.steps += epoch.steps;
    report.updates += epoch.updates;
    record(epoch, observer);
    if (observer != nullptr && observer->cancelled()) throw Interrupted();
  };
  explaining_infinity(examples.data,
                      [&] { units->learn(examples, {options, setup.classes, on_epoch}, last); });
  if (HeldOutScores& fresh = units->design.held_out; !fresh.labels.empty())
    report.held_out = std::exchange(fresh, {});
  report.stop_reason = StopReason::validation;
  return true;
}

void Trainer::State::with_odds(const Examples& examples, const std::function<void()>& train) {
  if (setup.options.algorithm != Algorithm::automatic) return train();
  const Options options = setup.options;
  const std::size_t classes = setup.classes;
  // A run is calibrated on its first batch, since a stream's later epochs have no unseen rows.
  if (odds && (report.epochs > 0 || position.batches_in_epoch > 0)) {
    if (report.epochs == 0) recalibration.rows += examples.size();
    return train();
  }
  check_width(examples.data, setup.features);
  check_examples(examples, classes, options.threads);
  // The present weights say little of those to come if the new rows are most of all.
  if (odds && examples.size() < 2 * recalibration.rows) {
    check_values(examples.data, options.threads);
    recalibration.score_unseen(examples, setup, *learner);
    train();
    if (auto found = recalibration.refit(report.margin)) odds = std::move(found);
    return;
  }
  StopFlag flag;
  std::optional<association::LinearCalibration> found;
  std::atomic<bool> taken{false};
  run_workers(std::min(thread_limit(options.threads), 2U), [&](unsigned worker) {
    try {
      if (worker == 0) train();
    } catch (...) {
      flag.stopped = true;
      throw;
    }
    if (worker == 0 && report.stop_reason == StopReason::interrupted) flag.stopped = true;
    if (taken.exchange(true)) return;
    found = association::calibrate_linear(examples, classes, options, flag);
    std::ignore = recalibration.note_rows(examples);
  });
  if (flag.stopped) throw Interrupted();
  report.held_out = std::exchange(found->held_out, {});
  const double growth = report.margin / found->margin;
  odds = {found->slope / growth, found->shift * growth, report.margin};
  recalibration.restart();
}

std::optional<Matrix> Trainer::State::fill_blanks(const DataView& data) const {
  if (setup.options.algorithm != Algorithm::automatic) return std::nullopt;
  return association::blanks_as_zeros(data);
}

Share Trainer::State::share_units(const Examples& partition, std::uint64_t number) const {
  check_width(partition.data, setup.features);
  check_examples(partition, setup.classes, setup.options.threads);
  return explaining_infinity(partition.data, [&] {
    return Share{units->change(partition, {setup.options, setup.classes}, number + 1).sums};
  });
}

void Trainer::State::mix_units(const Share& total, Observer* observer) {
  if (total.sums.empty()) return;
  association::apply_change({total.sums}, units->design.rule);
  units->finish();
  const Pass epoch{static_cast<std::uint64_t>(total.sums[0]),
                   static_cast<std::uint64_t>(total.sums[1])};
  report.steps += epoch.steps;
  report.updates += epoch.updates;
  record(epoch, observer);
}

bool Trainer::State::restore_automatic(const Model& model) {
  const auto* rule = std::get_if<AssociationRule>(&model.rule);
  if (setup.options.algorithm != Algorithm::automatic) {
    if (rule == nullptr) return false;
    throw OptionError("a model with association units goes on only with " +
                      option_with("algorithm", "auto"));
  }
  if (!model.calibration) {
    throw OptionError("auto goes on only from its own models; choose " +
                      option_with("algorithm", name_of(model.options.algorithm)));
  }
  if (rule != nullptr) units.emplace(*rule);
  odds = {model.calibration->slope};
  // A model has no hashes of its rows, so as many new rows might be those same ones again.
  const std::uint64_t rows = model.statistics.rows;
  recalibration = {.rows = rows, .doubtful = 2 * rows, .due = (5 * rows) / 2};
  return rule != nullptr;
}

}  // namespace rosenblatt
