// Iterative parameter mixing (McDonald, Hall and Mann, 2010). Each partition runs an epoch from the
// shared weights, which then move by a weighted mean of the partitions' moves. A partition weighs
// as much as it made updates: with that choice the serial bound on mistakes carries over.
//
// A share holds the number of steps and of partitions, then each problem's updates and loss, then
// for each hyperplane the partition's weight, its weighted move, and its sum of weights over the
// steps.
#include <algorithm>
#include <functional>

#include "rosenblatt/error.hpp"
#include "train/state.hpp"

namespace rosenblatt {
namespace {

/// Weight `j` of hyperplane `k`, with the bias after the last.
template <class MaybeConstRule>
auto& parameter(MaybeConstRule& rule, std::size_t k, std::size_t j) {
  const std::size_t features = rule.weights.size() / rule.bias.size();
  return j < features ? rule.weights[(k * features) + j] : rule.bias[k];
}

std::size_t share_size(const Setup& setup) {
  const std::size_t per_parameter = setup.options.average ? 2 : 1;
  return 2 + (2 * setup.problems()) +
         (setup.hyperplanes() * (1 + (per_parameter * (setup.features + 1))));
}

}  // namespace

Share& Share::operator+=(const Share& other) {
  if (sums.empty()) sums.resize(other.sums.size());
  if (other.sums.empty()) return *this;
  if (other.sums.size() != sums.size()) throw DataError("the shares come from different models");
  std::ranges::transform(sums, other.sums, sums.begin(), std::plus{});
  return *this;
}

Share Trainer::share(const Examples& partition, std::uint64_t partition_number) const {
  if (state_->units) return state_->share_units(partition, partition_number);
  if (options().algorithm == Algorithm::automatic && !state_->odds)
    throw OptionError("auto must first `learn` from a sample of all partitions");
  const Setup& setup = state_->setup;
  const LinearRule start = state_->primal("be mixed").last();
  if (setup.uses_statistics() && state_->earlier.empty())
    throw OptionError("calibrate the trainer on all partitions first");
  if (options().max_updates || options().max_steps) {
    throw OptionError("mixing counts whole epochs; it takes neither " + option_name("max_updates") +
                      " nor " + option_name("max_steps"));
  }
  if (partition.size() == 0) return {std::vector<double>(share_size(setup))};

  Trainer local(*this);
  Primal& primal = local.state_->primal("be mixed");
  primal.weights.assign(start);
  local.state_->position.batches_in_epoch = partition_number;
  local.state_->readiness.done = true;
  local.state_->stopping = {};
  local.learn(partition);
  const std::vector<EpochCounts>& epoch_counts = local.state_->epoch_counts;
  const LinearRule last = primal.last();
  const LinearRule mean = primal.mean();

  const auto steps = static_cast<double>(partition.size());
  Share share{{steps, 1}};
  for (const EpochCounts& counts : epoch_counts) {
    share.sums.insert(share.sums.end(), {static_cast<double>(counts.updates), counts.loss});
  }
  for (std::size_t k = 0; k < setup.hyperplanes(); ++k) {
    // The tiny share for the steps lets a penalty act in a round without updates.
    const double weight =
        static_cast<double>(epoch_counts[setup.joint() ? 0 : k].updates) + (steps * 1e-9);
    share.sums.push_back(weight);
    for (std::size_t j = 0; j <= setup.features; ++j) {
      share.sums.push_back(weight * (parameter(last, k, j) - parameter(start, k, j)));
      if (options().average) share.sums.push_back(steps * parameter(mean, k, j));
    }
  }
  return share;
}

bool Trainer::mix(const Share& total, Observer* observer) {
  State& state = *state_;
  if (state.units) {
    state.mix_units(total, observer);
    return false;
  }
  const Setup& setup = state.setup;
  Primal& primal = state.primal("be mixed");
  if (total.sums.empty() || total.sums[0] == 0) throw DataError("there are no rows to train on");
  if (total.sums.size() != share_size(setup)) throw DataError("the share is of another model");

  auto next = total.sums.begin();
  const double steps = *next++;
  state.stopping.partitions = *next++;
  state.readiness.has_weights = true;
  state.position.steps_in_epoch = static_cast<std::uint64_t>(steps);
  state.report.steps += state.position.steps_in_epoch;
  state.report.margin = setup.margin();
  for (EpochCounts& counts : state.epoch_counts) {
    counts.updates = static_cast<std::uint64_t>(*next++);
    counts.loss = *next++;
    state.report.updates += counts.updates;
  }
  const double earlier = primal.weights.hyperplanes.front().steps;
  LinearRule last = primal.last();
  LinearRule sum = primal.mean();
  for (std::size_t k = 0; k < setup.hyperplanes(); ++k) {
    const double weight = *next++;
    for (std::size_t j = 0; j <= setup.features; ++j) {
      parameter(last, k, j) += *next++ / weight;
      if (options().average) parameter(sum, k, j) = (parameter(sum, k, j) * earlier) + *next++;
    }
  }
  primal.weights.assign(last);
  primal.weights.assign_history(sum, earlier + steps);
  return state.close_epoch(observer);
}

}  // namespace rosenblatt
