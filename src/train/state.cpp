// Runs epochs, and keeps their counts and caps.
#include "train/state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "data/checks.hpp"
#include "rosenblatt/error.hpp"
#include "train/statistics.hpp"

namespace rosenblatt {
namespace {

std::unique_ptr<Learner> make_learner(const Setup& setup) {
  switch (setup.options.algorithm) {
    case Algorithm::pocket:
      return make_pocket(setup);
    case Algorithm::voted:
      return make_voted(setup);
    case Algorithm::kernel:
      return make_dual(setup);
    case Algorithm::max_margin:
      throw OptionError("max-margin is not trained epoch by epoch; call train");
    default:
      return std::make_unique<Primal>(setup);
  }
}

/// Each update of the pocket perceptron costs a look at all rows, so large data gets fewer.
std::optional<std::uint64_t> cap_on_updates(const Setup& setup, const Examples& examples) {
  const Options& o = setup.options;
  if (o.algorithm != Algorithm::pocket || o.max_updates || o.max_steps || o.epochs) {
    return o.max_updates;
  }
  constexpr std::uint64_t budget = 20'000'000'000;
  const std::uint64_t look = examples.size() * (std::min<std::size_t>(setup.features, 1000) + 8);
  return std::max<std::uint64_t>(1000 * setup.hyperplanes(), budget / look);
}

}  // namespace

Trainer::State::State(Setup from)
    : setup(std::move(from)), learner(make_learner(setup)), epoch_counts(setup.problems()) {}

Trainer::State::State(const State& other)
    : units(other.units),
      odds(other.odds),
      recalibration(other.recalibration),
      setup(other.setup),
      learner(other.learner->clone()),
      position(other.position),
      report(other.report),
      stopping(other.stopping),
      epoch_counts(other.epoch_counts),
      most_updates(other.most_updates),
      earlier(other.earlier),
      recent(other.recent),
      readiness(other.readiness) {}

Primal& Trainer::State::primal(std::string_view what) const {
  const Algorithm algorithm = setup.options.algorithm;
  if (!is_online(algorithm)) {
    throw OptionError(fmt::format("the {} perceptron cannot {}; only plain and averaged can",
                                  name_of(algorithm), what));
  }
  return static_cast<Primal&>(*learner);
}

bool Trainer::State::takes_unsorted(const DataView& data) {
  // Statistics and scaling need sorted rows. A few wide ones are sooner sorted than checked.
  if (!is_online(setup.options.algorithm) || setup.uses_statistics() || !setup.transform.empty() ||
      value_count(data) < setup.features || has_repeated_indices(data, setup.options.threads)) {
    return false;
  }
  setup.transform.unsorted = bounds_of(data);
  primal("take unsorted rows").weights.bound_weights();
  return true;
}

void Trainer::State::begin(const Examples& examples, bool is_batch) {
  const Options& options = setup.options;
  check_width(examples.data, setup.features);
  setup.transform.unsorted.reset();
  try {
    check_examples(examples, setup.classes, options.threads);
  } catch (const UnsortedRows&) {
    if (is_batch || !takes_unsorted(examples.data)) throw;
  }
  if (examples.size() == 0) throw DataError("there are no rows to train on");
  // A whole epoch checks the values as it reads them, but these runs may end before one.
  most_updates = cap_on_updates(setup, examples);
  if (most_updates || options.max_steps || options.order == Order::random ||
      options.order == Order::restart) {
    check_values(examples.data, options.threads);
  }
  if (!is_batch && !readiness.has_weights && is_online(options.algorithm) && setup.scales() &&
      text_columns(options) > 0 && !std::exchange(setup.has_chosen_text_length, true)) {
    setup.text_length = choose_text_length(setup, examples);
  }
  if (report.epochs == 0 && !readiness.done && setup.uses_statistics()) {
    if (is_batch) {
      calibrate_on_batch(examples);
    } else {
      Statistics statistics;
      add_checked(statistics, examples, options.threads);
      calibrate(statistics);
    }
  }
  readiness.has_weights = true;
  learner->begin(setup, examples, is_batch);
  report.margin = setup.margin();
  if (!std::isfinite(report.margin)) throw NotFinite{};
  if (report.steps == 0) finds_cycle();
}

void Trainer::State::begin_run() {
  report = {};
  stopping = {};
  position = {.epochs = position.epochs};
  std::ranges::fill(epoch_counts, EpochCounts{});
}

Pass Trainer::State::epoch_so_far() const {
  Pass pass{.steps = position.steps_in_epoch};
  for (const EpochCounts& counts : epoch_counts) {
    pass.updates += counts.updates;
    pass.loss += counts.loss;
  }
  pass.loss /= static_cast<double>(std::max<std::uint64_t>(pass.steps, 1));
  return pass;
}

Trainer::State::StepCounts Trainer::State::run(StepRange range, Observer* observer,
                                               bool until_update) {
  range.show_weights = observer != nullptr && observer->wants_updates();
  if (const auto cap = setup.options.max_steps) {
    range.most_steps = std::min(range.most_steps, *cap - std::min(*cap, report.steps));
  }
  std::uint64_t updates = report.updates;
  const auto on_update = [&](std::span<const Update> halves) {
    for (Update update : range.show_weights ? halves : halves.first(0)) {
      update.step += report.steps;
      observer->on_update(update);
    }
    ++updates;
    const std::size_t work = range.show_weights ? 10'000 + setup.features : setup.features;
    return !range.poller.cancelled_after(work) && !until_update && updates != most_updates;
  };
  const bool cap_in_reach =
      most_updates &&
      report.updates + (range.row_order.steps() * epoch_counts.size()) >= *most_updates;
  if (range.show_weights || until_update || cap_in_reach) range.on_update = std::ref(on_update);

  const std::uint64_t before = epoch_so_far().updates;
  const StepCounts made{learner->run(setup, range), epoch_so_far().updates - before};
  report.steps += made.steps;
  report.updates += made.updates;
  position.steps_in_epoch += made.steps;
  return made;
}

bool Trainer::State::ended_early(const CancelPoller& poller, Observer* observer) {
  if (poller.cancelled()) {
    report.stop_reason = StopReason::interrupted;
  } else if (most_updates && report.updates >= *most_updates) {
    report.stop_reason = StopReason::max_updates;
  } else if (report.cycle_updates > 0) {
    report.stop_reason = StopReason::cycle;
  } else if (setup.options.max_steps && report.steps >= *setup.options.max_steps) {
    report.stop_reason = StopReason::max_steps;
  } else {
    return false;
  }
  readiness.done = false;
  if (position.steps_in_epoch > 0) {
    record(epoch_so_far(), observer);
    start_next_epoch();
  }
  return true;
}

bool Trainer::State::step_through(const Examples& examples, const RowOrder& row_order,
                                  CancelPoller& poller, Observer* observer) {
  ++position.batches_in_epoch;
  stopping.check.gather(setup, examples);
  const StepCounts made = run({examples, row_order, epoch_counts, poller}, observer, false);
  // A cap on steps that falls on the last step leaves a whole epoch, which may prove convergence.
  if (made.steps == row_order.steps() && report.steps == setup.options.max_steps) return true;
  return !ended_early(poller, observer);
}

/// An epoch is as many steps as there are rows, wherever they fall.
bool Trainer::State::step_restarting(const Examples& examples, CancelPoller& poller,
                                     Observer* observer) {
  const RowOrder row_order(examples, Order::restart, 0, 0, 0);
  stopping.check.gather(setup, examples);
  while (position.steps_in_epoch < row_order.steps()) {
    const std::uint64_t left = row_order.steps() - position.steps_in_epoch;
    const StepCounts made =
        run({examples, row_order, epoch_counts, poller, position.scan, left}, observer, true);
    position.scan = made.updates > 0 ? 0 : position.scan + made.steps;
    if (position.scan == row_order.steps()) break;
    if (made.updates > 0) finds_cycle();
    if (ended_early(poller, observer)) return false;
  }
  return true;
}

void Trainer::State::step_in_turn(const Examples& examples, std::span<const RowIndex> rows,
                                  Observer* observer) {
  CancelPoller poller(observer);
  for (std::size_t turn = 0; turn < rows.size(); ++turn) {
    const RowOrder row_order(rows.subspan(turn, 1));
    if (run({examples, row_order, epoch_counts, poller}, observer, false).updates == 0 &&
        report.steps > turn) {
      throw RowNotMisclassified(turn, rows[turn]);
    }
    if (ended_early(poller, observer)) return;
  }
  report.stop_reason =
      learner->has_mistakes(setup, examples) ? StopReason::max_steps : StopReason::converged;
  record(epoch_so_far(), observer);
  start_next_epoch();
}

bool Trainer::State::finds_cycle() {
  if (!Stopping::watches_for_cycles(setup.options)) return false;
  report.cycle_updates = stopping.cycles.note(learner->state(), report.updates);
  return report.cycle_updates > 0;
}

void Trainer::State::record(const Pass& pass, Observer* observer) {
  if (report.epochs == 0 && setup.options.average && !setup.uses_statistics())
    earlier.rows += pass.steps;
  ++report.epochs;
  if (report.history.size() < Report::longest_history) report.history.push_back(pass);
  if (observer != nullptr) observer->on_pass(pass);
}

void Trainer::State::start_next_epoch() {
  position = {.epochs = position.epochs + 1, .scan = position.scan};
  for (EpochCounts& counts : epoch_counts) counts = {.active = counts.active};
}

bool Trainer::State::close_epoch(Observer* observer, std::optional<bool> clean,
                                 std::optional<double> validation_accuracy) {
  Pass pass = epoch_so_far();
  pass.validation_accuracy = validation_accuracy;
  record(pass, observer);
  std::optional<StopReason> reason =
      stopping.after_epoch(setup, {report, pass, clean.value_or(pass.updates == 0)}, epoch_counts);
  if (reason != StopReason::converged && setup.options.order == Order::cyclic && finds_cycle()) {
    reason = StopReason::cycle;
  }
  start_next_epoch();
  // The first epochs' weights are far from the final ones, and would hold a short average back.
  if (!reason && setup.only_text && is_online(setup.options.algorithm) &&
      stopping.partitions == 0 && position.epochs == 2 && report.epochs == 2) {
    primal("average").weights.restart_average();
  }
  if (reason) {
    report.stop_reason = *reason;
    report.separable = reason == StopReason::plateau && stopping.separable == true;
    readiness.done = false;
  }
  return !reason && !ended_early(CancelPoller(nullptr), observer);
}

}  // namespace rosenblatt
