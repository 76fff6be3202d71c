#include "train/learners/primal.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "data/checks.hpp"

namespace rosenblatt {
namespace {

simd::Form form_for(const Setup& setup, const Examples& examples, bool penalised) {
  constexpr std::size_t narrow = 16;
  if (is_sparse(examples.data)) return simd::Form::sparse;
  if (setup.features <= narrow && !setup.joint() && !penalised) return simd::Form::columns;
  return simd::Form::rows;
}

double measure_radius(const BlockLoader& loader) {
  const RowOrder every_row(loader.examples, Order::cyclic, 0, 0, 0);
  double radius = 0;
  const auto note = [&radius](const simd::Block& block, std::size_t /*lane*/) {
    radius = std::max(radius, block.radius);
  };
  CancelPoller unwatched(nullptr);
  BlockScheduler().run({loader.examples, every_row, loader.transform, loader.form},
                       {.threads = 1, .consume = note}, unwatched);
  return radius;
}

}  // namespace

Primal::Primal(const Setup& setup)
    : weights(setup.features, setup.hyperplanes(), setup.options.average),
      regularizer_(setup.options, setup.features) {}

std::unique_ptr<Learner> Primal::clone() const { return std::make_unique<Primal>(*this); }

void Primal::adapt(const Setup& setup) {
  Regularizer wanted(setup.options, setup.features);
  if (wanted.decay != regularizer_.decay || wanted.l1_step != regularizer_.l1_step ||
      wanted.window != regularizer_.window) {
    weights.settle(regularizer_);
    weights.forgive_debt();
    regularizer_ = std::move(wanted);
  }
  weights.lay_out(weights.banks.width, setup.features);
}

std::uint64_t Primal::sweep(const Setup& setup, const Sweep& sweep) {
  return sweep_into(nullptr, setup, sweep);
}

std::uint64_t Primal::sweep_into(Journal* journal, const Setup& setup, const Sweep& sweep) {
  const bool stepwise = sweep.on_update || sweep.most_visits < sweep.row_order.visits();
  const simd::Form form = form_for(setup, sweep.examples, regularizer_.active());
  const bool sparse = form == simd::Form::sparse;
  weights.prepare(regularizer_, sparse);
  weights.lay_out(bank_width(setup, sweep), setup.features);
  for (Hyperplane& line : weights.lines) line.length = std::nan("");

  BlockLoader loader{sweep.examples,
                     sweep.row_order,
                     setup.transform,
                     form,
                     radius_,
                     setup.features * weights.lines.size(),
                     {weights.stored.data(), weights.banks.width, setup.features}};
  share_out(setup, sweep, loader, stepwise);
  // These orders come back to the same rows without ever making a whole pass.
  if (form == simd::Form::rows && !radius_ &&
      (setup.options.order == Order::restart || setup.options.order == Order::random)) {
    loader.radius = radius_ = measure_radius(loader);
  }
  const simd::UpdateParams params{.weights = weights,
                                  .regularizer = regularizer_,
                                  .pass_counts = sweep.pass_counts,
                                  .step = setup.step_size(),
                                  .margin = setup.margin(),
                                  .intercept = setup.options.intercept,
                                  .joint = setup.joint(),
                                  .exact_loss = setup.options.tol.has_value(),
                                  .journal = journal};
  double longest = 0;
  const auto consume = [&](const simd::Block& block, std::size_t number) {
    if (!radius_ && number == 0) longest = std::max(longest, block.radius);
    simd::learn(params, lanes_[number], block, 0, block.size);
  };
  const BlockScheduler::Job job{
      .lanes = lanes_.size(),
      .work_per_visit = loader.work_per_visit() * divide_up(lanes_.hyperplanes(), 2),
      .threads = setup.options.threads,
      .fetches = learning_fetches(loader),
      .lanes_stay = sparse && lanes_.size() > 1,
      .consume = std::ref(consume)};
  const std::uint64_t visits =
      stepwise ? sweep_stepwise(loader, params, sweep) : scheduler_.run(loader, job, sweep.poller);
  if (!radius_ && !stepwise) radius_ = longest;

  for (std::size_t k = 0; k < weights.lines.size() && !setup.joint(); ++k) {
    // A hyperplane at rest still counts towards its average, unless a penalty would have moved it.
    if (sweep.pass_counts[k].active || regularizer_.active()) continue;
    weights.lines[k].visits += static_cast<double>(visits);
    weights.lines[k].clock += static_cast<double>(visits);
  }
  return visits;
}

std::size_t Primal::bank_width(const Setup& setup, const Sweep& sweep) const {
  const DataView& data = sweep.examples.data;
  if (!is_sparse(data) || sweep.on_update) return 1;
  // Laying out takes a sweep of all weights, which a few rows do not repay.
  if (weights.banks.width > 1 || 16 * value_count(data) < setup.features)
    return weights.banks.width;
  const std::size_t lines = weights.lines.size();
  if (setup.joint()) return lines;
  const unsigned threads = threads_for(lines * value_count(data), setup.options.threads);
  // A row costs about as much for one hyperplane as for four.
  return std::max(divide_up(lines, threads), std::min<std::size_t>(lines, 4));
}

void Primal::share_out(const Setup& setup, const Sweep& sweep, const BlockLoader& loader,
                       bool stepwise) {
  if (setup.joint()) {
    lanes_.join(weights.lines.size());
  } else if (loader.form == simd::Form::rows && !stepwise) {
    const std::size_t work =
        sweep.row_order.visits() * loader.work_per_visit() * weights.lines.size();
    lanes_.group(sweep.pass_counts, threads_for(work, setup.options.threads));
  } else {
    lanes_.follow_banks(sweep.pass_counts, weights.banks.width);
  }
}

/// One thread, small blocks, and all lanes in step, so that the sweep can end at any visit.
std::uint64_t Primal::sweep_stepwise(const BlockLoader& loader, simd::UpdateParams params,
                                     const Sweep& sweep) {
  Journal* journal = params.journal;
  news_.resize(weights.lines.size());
  params.pause = static_cast<bool>(sweep.on_update);
  if (params.pause) params.journal = &news_;
  simd::Block& block = scheduler_.own_block();
  const std::size_t most_slots = loader.slots_per_block();
  const auto fetcher = learning_fetches(loader) ? simd::Fetcher::consumer : simd::Fetcher::staging;
  std::size_t slots = 8;
  std::uint64_t visits = 0;
  for (std::size_t first = sweep.first_slot; first < loader.row_order.slots(); first += slots) {
    slots = std::min(2 * slots, most_slots);
    loader.stage(first, slots, fetcher, block);
    const std::size_t size = std::min<std::uint64_t>(block.size, sweep.most_visits - visits);
    for (std::size_t i = 0; i < size;) {
      std::size_t end = params.pause && lanes_.size() > 1 ? i + 1 : size;
      for (std::size_t number = 0; number < lanes_.size(); ++number) {
        end = simd::learn(params, lanes_[number], block, i, end);
        if (!announce(lanes_[number], visits + end, journal, sweep)) return visits + end;
      }
      i = end;
    }
    visits += size;
    if (visits == sweep.most_visits ||
        sweep.poller.cancelled_after(size * loader.work_per_visit() * lanes_.hyperplanes())) {
      break;
    }
  }
  return visits;
}

/// Hands on what the last visit changed, if anything. Returns whether the sweep may go on.
bool Primal::announce(ClassGroups::Lines lines, std::uint64_t step, Journal* journal,
                      const Sweep& sweep) {
  std::array<Update, 2> updates;
  std::size_t count = 0;
  LinearRule unfolded;
  for (const std::uint32_t k : lines) {
    if (news_[k].empty()) continue;
    const Change change = news_[k].back();
    news_[k].clear();
    if (journal != nullptr) (*journal)[k].push_back(change);
    const double* shown = &weights.stored[weights.banks.at(k, 0)];
    if (sweep.show_weights && regularizer_.active()) {
      if (count == 0) unfolded = last();
      shown = &unfolded.weights[k * weights.features];
    }
    updates.at(count++) = {
        step, change.row, k, change.amount, {shown, weights.features}, weights.lines[k].bias};
  }
  return count == 0 || sweep.on_update({updates.data(), count});
}

bool Primal::has_mistakes(const Setup& setup, const Examples& examples) const {
  const RowOrder row_order(examples, Order::cyclic, 0, 0, 0);
  std::vector<PassCounts> pass_counts(setup.problems());
  CancelPoller unwatched(nullptr);
  bool found = false;
  Primal(*this).sweep(setup, {.examples = examples,
                              .row_order = row_order,
                              .pass_counts = pass_counts,
                              .poller = unwatched,
                              .on_update = [&found](std::span<const Update> /*updates*/) {
                                found = true;
                                return false;
                              }});
  return found;
}

std::vector<double> Primal::state() const {
  if (regularizer_.active() || weights.features * weights.lines.size() > largest_state) return {};
  LinearRule now = weights.last();
  now.weights.insert(now.weights.end(), now.bias.begin(), now.bias.end());
  return std::move(now.weights);
}

/// Missed clips are made on a copy, so that looking at the weights never changes their future.
LinearRule Primal::read(LinearRule (Weights::*which)() const) const {
  if (weights.clipped_until.empty()) return (weights.*which)();
  Weights settled = weights;
  Regularizer regularizer = regularizer_;
  settled.settle(regularizer);
  return (settled.*which)();
}

LinearRule Primal::last() const { return read(&Weights::last); }
LinearRule Primal::mean() const { return read(&Weights::mean); }

Rule Primal::rule(const Setup& setup) const { return setup.to_input_units(mean()); }

}  // namespace rosenblatt
