// The rules of update_loop.cpp, for sparse weights:
//
//   One against the rest:  where y (w.x + b) <= margin,       w += eta y x  and  b += eta y.
//   Joint:                 where score[y] - score[r] <= margin for the strongest rival r,
//                          class y gains eta (x, 1) and class r loses it.
//
// Estimates of all the scores only rule updates out. Whatever they leave open is decided by the
// plain loop's scores of the few hyperplanes concerned.
#include "train/learners/sparse_steps.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "data/checks.hpp"
#include "linalg/top_two.hpp"

namespace rosenblatt {
namespace {

class SparseSteps {
 public:
  SparseSteps(Weights& weights, const Setup& setup, const StepRange& range)
      : weights_(weights),
        sparse_(*weights.sparse),
        range_(range),
        step_size_(setup.step_size()),
        margin_(setup.margin()),
        intercept_rate_(setup.intercept_rate()),
        joint_(setup.joint()),
        scores_(sparse_.row_size()) {
    for (const Hyperplane& plane : weights.hyperplanes) {
      biases_.push_back(plane.bias);
      largest_bias_ = std::max(largest_bias_, std::abs(plane.bias));
    }
  }

  /// Returns whether more steps may follow.
  bool step(const simd::Block& block, std::size_t i) {
    row_ = {block.row_indices[i], block.row_values[i]};
    block_ = &block;
    slot_ = i;
    is_sorted_ = false;
    const std::size_t next = std::min(i + 1, block.size - 1);
    std::ranges::copy(biases_, scores_.begin());
    const double error =
        sparse_.estimate(row_, {block.row_indices[next], block.row_values[next]}, scores_.data());
    const auto roundings = static_cast<double>(row_.indices.size() + 16);
    const double tolerance = error + ((largest_bias_ + std::abs(margin_)) * roundings * 0x1p-52);
    const ClassId label = block.labels[i];
    const bool go_on = joint_ ? decide_jointly(label, block.update_weight(i), 2 * tolerance)
                              : decide_each(label, block.update_weight(i), tolerance);
    return ++steps_ < range_.most_steps && go_on;
  }

  /// Returns the number of steps made.
  std::uint64_t finish() {
    for (std::size_t k = 0; k < biases_.size(); ++k) {
      const bool left_out = k > stopped_at_ && range_.epoch_counts[k].active;
      const auto steps = static_cast<double>(steps_ - (left_out ? 1 : 0));
      weights_.hyperplanes[k].steps += steps;
      weights_.hyperplanes[k].scale_sum += steps;
    }
    return steps_;
  }

 private:
  bool decide_jointly(ClassId label, double sample_weight, double doubt) {
    const auto truth = static_cast<std::size_t>(label);
    const std::span<double> scores(scores_.data(), biases_.size());
    const double own = std::exchange(scores[truth], -HUGE_VAL);
    const double best = simd::largest(scores);
    if (own - best - margin_ > doubt) return true;
    for (std::size_t k = 0; k < scores.size(); ++k) {
      const bool out_of_reach = k != truth && best - scores[k] > doubt;
      scores[k] = out_of_reach ? -HUGE_VAL : plain_score(k);
    }
    const TopTwo rivals(scores, truth);
    const double shortfall = margin_ - (scores[truth] - rivals.first_score);
    if (shortfall < 0) return true;
    const double amount = step_size_.joint(label, sample_weight);
    if (!count(range_.epoch_counts[0], shortfall, amount)) return true;
    std::array halves{update(truth, amount), update(rivals.first, -amount)};
    std::ranges::sort(halves, {}, &Update::hyperplane);
    return !range_.on_update || range_.on_update(halves);
  }

  bool decide_each(ClassId label, double sample_weight, double tolerance) {
    // With its own score turned round, a row wants every score below minus the margin.
    scores_[label] = -scores_[label];
    const double clear = -margin_ - tolerance;
    if (simd::largest({scores_.data(), biases_.size()}) < clear) return true;
    for (std::size_t k = 0; k < biases_.size(); ++k) {
      if (scores_[k] < clear || !range_.epoch_counts[k].active) continue;
      const auto positive = static_cast<ClassId>(k);
      const double y = sign_of(label == positive);
      const double shortfall = margin_ - (y * plain_score(k));
      if (shortfall < 0) continue;
      const double amount = step_size_.one_vs_rest(label, positive, sample_weight);
      if (!count(range_.epoch_counts[k], shortfall, amount)) continue;
      const Update made = update(k, amount);
      if (!range_.on_update || range_.on_update({&made, 1})) continue;
      stopped_at_ = k;
      return false;
    }
    return true;
  }

  [[nodiscard]] double plain_score(std::size_t k) {
    if (!std::exchange(is_sorted_, true)) row_ = block_->sorted_row(slot_);
    const double score = sparse_.dot(row_, k) + biases_[k];
    if (!std::isfinite(score)) throw NotFinite{};
    return score;
  }

  /// Returns whether there is an update to make.
  static bool count(EpochCounts& counts, double shortfall, double amount) {
    counts.loss += shortfall;
    counts.updates += amount != 0 ? 1 : 0;
    return amount != 0;
  }

  Update update(std::size_t k, double amount) {
    Hyperplane& plane = weights_.hyperplanes[k];
    const auto ahead = static_cast<double>(steps_);
    sparse_.add(row_, k, amount, weights_.averaged ? (plane.scale_sum + ahead) * amount : 0);
    const double bias_change = amount * intercept_rate_;
    biases_[k] = plane.bias += bias_change;
    plane.bias_offset += (plane.steps + ahead) * bias_change;
    largest_bias_ = std::max(largest_bias_, std::abs(plane.bias));
    return {steps_ + 1, block_->rows[slot_], k, amount, {}, plane.bias};
  }

  Weights& weights_;
  SparseWeights& sparse_;
  const StepRange& range_;
  StepSize step_size_;
  double margin_;
  double intercept_rate_;
  bool joint_;
  /// A copy, end to end.
  std::vector<double> biases_;
  double largest_bias_ = 0;
  Buffer<double> scores_;
  SparseRow row_;
  bool is_sorted_ = false;
  const simd::Block* block_ = nullptr;
  std::size_t slot_ = 0;
  std::uint64_t steps_ = 0;
  /// The hyperplanes after this one did not make the last step.
  std::size_t stopped_at_ = std::numeric_limits<std::size_t>::max();
};

}  // namespace

bool suits_sparse_weights(const Setup& setup) {
  if (!is_online(setup.options.algorithm) || setup.hyperplanes() < 8) return false;
  // Dense weights are quick while they fit in cache, and one-vs-rest shares them out to threads.
  const bool shares_well = !setup.joint() && setup.hyperplanes() < 32;
  const std::size_t most_dense = shares_well ? SparseRule::largest_dense : std::size_t{1} << 19U;
  return setup.features * setup.hyperplanes() > most_dense;
}

bool suits_sparse_weights(const Setup& setup, const StepRange& range) {
  return is_sparse(range.examples.data) && setup.options.penalty == Penalty::none &&
         !range.show_weights;
}

std::uint64_t run_sparsely(Weights& weights, const Setup& setup, const StepRange& range) {
  SparseSteps steps(weights, setup, range);
  const BlockLoader loader{range.examples, range.row_order, setup.transform, simd::Form::sparse};
  constexpr std::size_t slots = 32;
  simd::Block block;
  bool go_on = range.most_steps > 0;
  for (std::size_t first = range.first_slot; go_on && first < range.row_order.slots();
       first += slots) {
    loader.load_block(first, slots, simd::Fetcher::consumer, block);
    for (std::size_t i = 0; go_on && i < block.size; ++i) go_on = steps.step(block, i);
    go_on = go_on && !range.poller.cancelled_after(4 * block.size * loader.work_per_step());
  }
  return steps.finish();
}

}  // namespace rosenblatt
