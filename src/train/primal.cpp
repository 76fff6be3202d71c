#include "train/primal.hpp"

#include <algorithm>
#include <cmath>

#include "core/checks.hpp"
#include "core/parallel.hpp"

namespace rosenblatt {
namespace {

simd::Form form_for(const Setup& setup, const Examples& examples, bool penalised) {
  constexpr std::size_t narrow = 16;
  if (is_sparse(examples.data)) return simd::Form::sparse;
  if (setup.features <= narrow && !setup.joint() && !penalised) return simd::Form::columns;
  return simd::Form::rows;
}

double measure_radius(const Course& course) {
  const Route every_row(course.examples, Order::cyclic, 0, 0, 0);
  double radius = 0;
  const auto note = [&radius](const simd::Block& block, std::size_t /*lane*/) {
    radius = std::max(radius, block.radius);
  };
  Watch unwatched(nullptr);
  Relay().run({course.examples, every_row, course.transform, course.form},
              {.threads = 1, .consume = note}, unwatched);
  return radius;
}

}  // namespace

Primal::Primal(const Setup& setup)
    : weights(setup.features, setup.hyperplanes(), setup.options.average),
      shrinkage_(setup.options, setup.features) {}

std::unique_ptr<Learner> Primal::clone() const { return std::make_unique<Primal>(*this); }

void Primal::adapt(const Setup& setup) {
  Shrinkage wanted(setup.options, setup.features);
  if (wanted.decay != shrinkage_.decay || wanted.toll != shrinkage_.toll ||
      wanted.window != shrinkage_.window) {
    weights.settle(shrinkage_);
    weights.forgive_debt();
    shrinkage_ = std::move(wanted);
  }
  weights.lay_out(weights.banks.width, setup.features);
}

std::uint64_t Primal::sweep(const Setup& setup, const Sweep& sweep) {
  return sweep_into(nullptr, setup, sweep);
}

std::uint64_t Primal::sweep_into(Journal* journal, const Setup& setup, const Sweep& sweep) {
  const bool stepwise = sweep.on_update || sweep.most_visits < sweep.route.visits();
  const simd::Form form = form_for(setup, sweep.examples, shrinkage_.active());
  const bool sparse = form == simd::Form::sparse;
  weights.prepare(shrinkage_, sparse);
  weights.lay_out(bank_width(setup, sweep), setup.features);
  for (Line& line : weights.lines) line.length = std::nan("");

  Course course{sweep.examples,
                sweep.route,
                setup.transform,
                form,
                radius_,
                setup.features * weights.lines.size(),
                {weights.stored.data(), weights.banks.width, setup.features}};
  share_out(setup, sweep, course, stepwise);
  // These orders come back to the same rows without ever making a whole pass.
  if (form == simd::Form::rows && !radius_ &&
      (setup.options.order == Order::restart || setup.options.order == Order::random)) {
    course.radius = radius_ = measure_radius(course);
  }
  const simd::Lesson lesson{.weights = weights,
                            .shrinkage = shrinkage_,
                            .tallies = sweep.tallies,
                            .step = setup.step_size(),
                            .margin = setup.margin(),
                            .intercept = setup.options.intercept,
                            .joint = setup.joint(),
                            .exact_loss = setup.options.tol.has_value(),
                            .journal = journal};
  double longest = 0;
  const auto consume = [&](const simd::Block& block, std::size_t number) {
    if (!radius_ && number == 0) longest = std::max(longest, block.radius);
    simd::learn(lesson, lanes_[number], block, 0, block.size);
  };
  const Relay::Job job{
      .lanes = lanes_.size(),
      .work_per_visit = course.work_per_visit() * divide_up(lanes_.hyperplanes(), 2),
      .threads = setup.options.threads,
      .fetches = learning_fetches(course),
      .lanes_stay = sparse && lanes_.size() > 1,
      .consume = std::ref(consume)};
  const std::uint64_t visits =
      stepwise ? sweep_stepwise(course, lesson, sweep) : relay_.run(course, job, sweep.watch);
  if (!radius_ && !stepwise) radius_ = longest;

  for (std::size_t k = 0; k < weights.lines.size() && !setup.joint(); ++k) {
    // A hyperplane at rest still counts towards its average, unless a penalty would have moved it.
    if (sweep.tallies[k].active || shrinkage_.active()) continue;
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

void Primal::share_out(const Setup& setup, const Sweep& sweep, const Course& course,
                       bool stepwise) {
  if (setup.joint()) {
    lanes_.join(weights.lines.size());
  } else if (course.form == simd::Form::rows && !stepwise) {
    const std::size_t work = sweep.route.visits() * course.work_per_visit() * weights.lines.size();
    lanes_.group(sweep.tallies, threads_for(work, setup.options.threads));
  } else {
    lanes_.follow_banks(sweep.tallies, weights.banks.width);
  }
}

/// One thread, small blocks, and all lanes in step, so that the sweep can end at any visit.
std::uint64_t Primal::sweep_stepwise(const Course& course, simd::Lesson lesson,
                                     const Sweep& sweep) {
  Journal* journal = lesson.journal;
  news_.resize(weights.lines.size());
  lesson.pause = static_cast<bool>(sweep.on_update);
  if (lesson.pause) lesson.journal = &news_;
  simd::Block& block = relay_.own_block();
  const std::size_t most_slots = course.slots_per_block();
  const auto fetcher = learning_fetches(course) ? simd::Fetcher::consumer : simd::Fetcher::staging;
  std::size_t slots = 8;
  std::uint64_t visits = 0;
  for (std::size_t first = sweep.first_slot; first < course.route.slots(); first += slots) {
    slots = std::min(2 * slots, most_slots);
    course.stage(first, slots, fetcher, block);
    const std::size_t size = std::min<std::uint64_t>(block.size, sweep.most_visits - visits);
    for (std::size_t i = 0; i < size;) {
      std::size_t end = lesson.pause && lanes_.size() > 1 ? i + 1 : size;
      for (std::size_t number = 0; number < lanes_.size(); ++number) {
        end = simd::learn(lesson, lanes_[number], block, i, end);
        if (!announce(lanes_[number], visits + end, journal, sweep)) return visits + end;
      }
      i = end;
    }
    visits += size;
    if (visits == sweep.most_visits ||
        sweep.watch.cancelled_after(size * course.work_per_visit() * lanes_.hyperplanes())) {
      break;
    }
  }
  return visits;
}

/// Hands on what the last visit changed, if anything. Returns whether the sweep may go on.
bool Primal::announce(Lanes::Lines lines, std::uint64_t step, Journal* journal,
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
    if (sweep.show_weights && shrinkage_.active()) {
      if (count == 0) unfolded = last();
      shown = &unfolded.weights[k * weights.features];
    }
    updates.at(count++) = {
        step, change.row, k, change.amount, {shown, weights.features}, weights.lines[k].bias};
  }
  return count == 0 || sweep.on_update({updates.data(), count});
}

bool Primal::has_mistakes(const Setup& setup, const Examples& examples) const {
  const Route route(examples, Order::cyclic, 0, 0, 0);
  std::vector<Tally> tallies(setup.problems());
  Watch unwatched(nullptr);
  bool found = false;
  Primal(*this).sweep(setup, {.examples = examples,
                              .route = route,
                              .tallies = tallies,
                              .watch = unwatched,
                              .on_update = [&found](std::span<const Update> /*updates*/) {
                                found = true;
                                return false;
                              }});
  return found;
}

std::vector<double> Primal::state() const {
  if (shrinkage_.active() || weights.features * weights.lines.size() > largest_state) return {};
  LinearRule now = weights.last();
  now.weights.insert(now.weights.end(), now.bias.begin(), now.bias.end());
  return std::move(now.weights);
}

/// Missed clips are made on a copy, so that looking at the weights never changes their future.
LinearRule Primal::read(LinearRule (Weights::*which)() const) const {
  if (weights.clipped_until.empty()) return (weights.*which)();
  Weights settled = weights;
  Shrinkage shrinkage = shrinkage_;
  settled.settle(shrinkage);
  return (settled.*which)();
}

LinearRule Primal::last() const { return read(&Weights::last); }
LinearRule Primal::mean() const { return read(&Weights::mean); }

Rule Primal::rule(const Setup& setup) const { return setup.to_input_units(mean()); }

}  // namespace rosenblatt
