// The primal form: where y (w.x + b) <= margin, w += eta y x and b += eta y.
#include "train/learners/primal.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "train/learners/sparse_steps.hpp"

namespace rosenblatt {
namespace {

double measure_radius(const BlockLoader& loader) {
  const RowOrder every_row(loader.examples, Order::cyclic, 0, 0, 0);
  double radius = 0;
  const auto note = [&radius](const simd::Block& block, std::size_t /*group*/) {
    radius = std::max(radius, block.radius);
  };
  CancelPoller unwatched(nullptr);
  BlockScheduler().run({loader.examples, every_row, loader.transform, loader.form},
                       {.threads = 1, .consume = note}, unwatched);
  return radius;
}

}  // namespace

Primal::Primal(const Setup& setup)
    : weights(new_weights(setup)), regularizer_(setup.options, setup.features) {}

std::unique_ptr<Learner> Primal::clone() const { return std::make_unique<Primal>(*this); }

void Primal::begin(Setup& setup, const Examples& /*examples*/, bool is_batch) {
  radius_.reset();
  const Options& options = setup.options;
  constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();
  working_copy_.reset(is_batch ? 1
                               : options.epochs.value_or(options.max_epochs.value_or(unlimited)));
}

void Primal::adapt(const Setup& setup) {
  Regularizer wanted(setup.options, setup.features);
  if (wanted.decay != regularizer_.decay || wanted.l1_step != regularizer_.l1_step ||
      wanted.window != regularizer_.window) {
    weights.flush(regularizer_);
    weights.reset_l1();
    regularizer_ = std::move(wanted);
  }
  weights.lay_out(weights.layout.width, setup.features);
}

std::uint64_t Primal::run(const Setup& setup, const StepRange& range) {
  return run_logged(nullptr, setup, range);
}

std::uint64_t Primal::run_logged(UpdateLog* log, const Setup& setup, const StepRange& range) {
  if (weights.sparse && suits_sparse_weights(setup, range))
    return run_sparsely(*weights.sparse, weights, setup, range, log);
  if (weights.sparse) check_room_to_train(setup, true);
  weights.densify();
  const bool stepwise = range.on_update || range.most_steps < range.row_order.steps();
  const bool sparse = is_sparse(range.examples.data);
  const bool scans = setup.options.order == Order::restart;
  simd::CompactRows* compact =
      stepwise && !scans ? nullptr : working_copy_.for_epoch(setup, range.examples);
  simd::Form form = compact != nullptr ? simd::Form::compact : simd::Form::rows;
  if (sparse) form = simd::Form::sparse;
  weights.prepare(regularizer_, sparse);
  weights.lay_out(interleaving(setup, range), setup.features);
  for (Hyperplane& plane : weights.hyperplanes) {
    if (!sparse) plane.length = std::nan("");
  }

  BlockLoader loader{range.examples,
                     range.row_order,
                     setup.transform,
                     form,
                     radius_,
                     setup.features * weights.hyperplanes.size(),
                     {weights.stored.data(), weights.layout.width, setup.features},
                     compact};
  assign_groups(setup, range, loader, stepwise);
  // These orders come back to the same rows without ever making a whole epoch.
  if (form == simd::Form::rows && !radius_ &&
      (setup.options.order == Order::restart || setup.options.order == Order::random)) {
    loader.radius = radius_ = measure_radius(loader);
  }
  const simd::UpdateParams params{.weights = weights,
                                  .regularizer = regularizer_,
                                  .epoch_counts = range.epoch_counts,
                                  .step = setup.step_size(),
                                  .margin = setup.margin(),
                                  .intercept_rate = setup.intercept_rate(),
                                  .joint = setup.joint(),
                                  .exact_loss = setup.options.tol.has_value(),
                                  .log = log};
  double longest = 0;
  const auto consume = [&](const simd::Block& block, std::size_t number) {
    if (!radius_ && number == 0) longest = std::max(longest, block.radius);
    simd::learn(params, groups_[number], block, 0, block.size);
  };
  const BlockScheduler::Job job{
      .groups = groups_.size(),
      .work_per_step = loader.work_per_step() * divide_up(groups_.hyperplanes(), 2),
      .threads = setup.options.threads,
      .fetches = learning_fetches(loader),
      .thread_per_group = groups_.size() > 1 && (sparse || groups_.hyperplanes() >= 32),
      .consume = std::ref(consume)};
  const std::uint64_t steps =
      stepwise ? run_stepwise(loader, params, range) : scheduler_.run(loader, job, range.poller);
  if (!stepwise) {
    if (!radius_ && compact == nullptr) radius_ = longest;
    std::uint64_t updates = 0;
    for (const EpochCounts& counts : range.epoch_counts) updates += counts.updates;
    working_copy_.after_epoch(steps, steps * groups_.hyperplanes(), updates);
  } else if (scans) {
    working_copy_.after_scan(steps, range.examples.size());
  }

  if (!setup.joint()) count_idle_steps(range.epoch_counts, steps);
  return steps;
}

/// A converged hyperplane still counts towards its average, unless a penalty would move it.
void Primal::count_idle_steps(std::span<const EpochCounts> epoch_counts, std::uint64_t steps) {
  for (std::size_t k = 0; k < weights.hyperplanes.size() && !regularizer_.active(); ++k) {
    if (epoch_counts[k].active) continue;
    weights.hyperplanes[k].steps += static_cast<double>(steps);
    weights.hyperplanes[k].scale_sum += static_cast<double>(steps);
  }
}

std::size_t Primal::interleaving(const Setup& setup, const StepRange& range) const {
  const DataView& data = range.examples.data;
  if (!is_sparse(data) || range.on_update) return 1;
  // Laying out takes a sweep of all weights, which a few rows do not repay.
  if (weights.layout.width > 1 || 16 * value_count(data) < setup.features)
    return weights.layout.width;
  const std::size_t hyperplanes = weights.hyperplanes.size();
  if (setup.joint()) return hyperplanes;
  const unsigned threads = threads_for(hyperplanes * value_count(data), setup.options.threads);
  // A row costs about as much for one hyperplane as for four.
  return std::max(divide_up(hyperplanes, threads), std::min<std::size_t>(hyperplanes, 4));
}

void Primal::assign_groups(const Setup& setup, const StepRange& range, const BlockLoader& loader,
                           bool stepwise) {
  if (setup.joint()) {
    groups_.join(weights.hyperplanes.size());
  } else if (loader.form != simd::Form::sparse && !stepwise) {
    const std::size_t work =
        range.row_order.steps() * loader.work_per_step() * weights.hyperplanes.size();
    groups_.group(range.epoch_counts, threads_for(work, setup.options.threads));
  } else {
    groups_.follow_layout(range.epoch_counts, weights.layout.width);
  }
}

/// One thread, small blocks, and all groups together, so that the run can end at any step.
std::uint64_t Primal::run_stepwise(const BlockLoader& loader, simd::UpdateParams params,
                                   const StepRange& range) {
  UpdateLog* log = params.log;
  latest_changes_.resize(weights.hyperplanes.size());
  params.pause = static_cast<bool>(range.on_update);
  if (params.pause) params.log = &latest_changes_;
  simd::Block& block = scheduler_.own_block();
  const std::size_t most_slots = loader.slots_per_block();
  const auto fetcher = learning_fetches(loader) ? simd::Fetcher::consumer : simd::Fetcher::loader;
  std::size_t slots = 8;
  std::uint64_t steps = 0;
  for (std::size_t first = range.first_slot; first < loader.row_order.slots(); first += slots) {
    slots = std::min(2 * slots, most_slots);
    loader.load_block(first, slots, fetcher, block);
    const std::size_t size = std::min<std::uint64_t>(block.size, range.most_steps - steps);
    for (std::size_t i = 0; i < size;) {
      std::size_t end = params.pause && groups_.size() > 1 ? i + 1 : size;
      for (std::size_t number = 0; number < groups_.size(); ++number) {
        end = simd::learn(params, groups_[number], block, i, end);
        if (!report_updates(groups_[number], steps + end, log, range)) return steps + end;
      }
      i = end;
    }
    steps += size;
    if (steps == range.most_steps ||
        range.poller.cancelled_after(size * loader.work_per_step() * groups_.hyperplanes())) {
      break;
    }
  }
  return steps;
}

/// Hands on what the last step changed, if anything. Returns whether the steps may go on.
bool Primal::report_updates(ClassGroups::Members hyperplanes, std::uint64_t step, UpdateLog* log,
                            const StepRange& range) {
  std::array<Update, 2> updates;
  std::size_t count = 0;
  LinearRule true_weights;
  for (const std::uint32_t k : hyperplanes) {
    if (latest_changes_[k].empty()) continue;
    const LoggedUpdate change = latest_changes_[k].back();
    latest_changes_[k].clear();
    if (log != nullptr) (*log)[k].push_back(change);
    const double* shown = &weights.stored[weights.layout.at(k, 0)];
    if (range.show_weights && regularizer_.active()) {
      if (count == 0) true_weights = last();
      shown = &true_weights.weights[k * weights.features];
    }
    updates.at(count++) = {
        step, change.row, k, change.amount, {shown, weights.features}, weights.hyperplanes[k].bias};
  }
  return count == 0 || range.on_update({updates.data(), count});
}

bool Primal::has_mistakes(const Setup& setup, const Examples& examples) const {
  const RowOrder row_order(examples, Order::cyclic, 0, 0, 0);
  std::vector<EpochCounts> epoch_counts(setup.problems());
  CancelPoller unwatched(nullptr);
  bool found = false;
  Primal(*this).run(setup, {.examples = examples,
                            .row_order = row_order,
                            .epoch_counts = epoch_counts,
                            .poller = unwatched,
                            .on_update = [&found](std::span<const Update> /*updates*/) {
                              found = true;
                              return false;
                            }});
  return found;
}

std::vector<double> Primal::state() const {
  if (regularizer_.active() || weights.features * weights.hyperplanes.size() > largest_state)
    return {};
  LinearRule now = weights.last();
  now.weights.insert(now.weights.end(), now.bias.begin(), now.bias.end());
  return std::move(now.weights);
}

/// Pending L1 is applied to a copy, so that reading the weights never changes later training.
template <class Read>
auto Primal::read(Read which) const {
  if (weights.clipped_until.empty()) return std::invoke(which, weights);
  Weights flushed = weights;
  Regularizer regularizer = regularizer_;
  flushed.flush(regularizer);
  return std::invoke(which, flushed);
}

void Primal::restore(const Setup& setup, const Model& model, double steps) {
  if (const auto* sparse = std::get_if<SparseRule>(&model.rule)) {
    // An update on a text moves few weights, and those must take effect, so the old steps do not
    // count.
    if (setup.only_text) steps = 0;
    if (!weights.sparse) {
      const LinearRule rule = sparse->dense();
      return assign(setup, {rule, rule, steps});
    }
    for (std::size_t j = 0; j < setup.features; ++j) {
      sparse->for_each(j,
                       [&](std::size_t k, double weight) { weights.sparse->set(j, k, weight, 0); });
    }
    for (std::size_t k = 0; k < sparse->bias.size(); ++k) {
      weights.hyperplanes[k] = {.bias = sparse->bias[k], .steps = steps, .scale_sum = steps};
    }
    if (!setup.scaling.empty())
      weights = moved_weights(weights, setup, {.from = {}, .steps = steps});
    return;
  }
  const auto* rule = std::get_if<LinearRule>(&model.rule);
  if (rule == nullptr) return Learner::restore(setup, model, steps);
  assign(setup, {setup.options.average ? model.last.value_or(*rule) : *rule, *rule, steps});
}

void Primal::move_weights(const Setup& setup, const WeightMove& move) {
  const bool only_widens =
      move.from == setup.scaling && move.steps == weights.hyperplanes.front().steps &&
      (move.classes.empty() || move.classes.size() == setup.classes) &&
      std::ranges::is_sorted(move.classes) && std::ranges::is_sorted(move.features) &&
      (move.features.empty() || move.features.back() + 1 == move.features.size());
  if (only_widens) return adapt(setup);
  weights = moved_weights(weights, setup, move);
  regularizer_ = Regularizer(setup.options, setup.features);
}

Primal::Snapshot Primal::snapshot(const Setup& setup) const {
  return {setup.to_input_units(last()), setup.to_input_units(mean()),
          weights.hyperplanes.front().steps};
}

void Primal::assign(const Setup& setup, Snapshot snapshot) {
  regularizer_ = Regularizer(setup.options, setup.features);
  weights = new_weights(setup);
  weights.assign(setup.to_scaled_units(std::move(snapshot.last)));
  if (!setup.options.average || snapshot.steps == 0) return;
  LinearRule sum = setup.to_scaled_units(std::move(snapshot.mean));
  for (double& weight : sum.weights) weight *= snapshot.steps;
  for (double& bias : sum.bias) bias *= snapshot.steps;
  if (weights.sparse) check_room_to_train(setup, true);
  weights.assign_history(sum, snapshot.steps);
}

LinearRule Primal::last() const { return read(&Weights::last); }
LinearRule Primal::mean() const { return read(&Weights::mean); }

Rule Primal::rule(const Setup& setup) const {
  if (!gives_sparse_rule(weights, setup)) return setup.to_input_units(mean());
  return read([&setup](const Weights& settled) { return sparse_rule(settled, setup); });
}

}  // namespace rosenblatt
