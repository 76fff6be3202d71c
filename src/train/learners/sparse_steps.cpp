// The rules of update_loop.cpp, for sparse weights:
//
//   One against the rest:  where y (w.x + b) <= margin,       w += eta y x  and  b += eta y.
//   Joint:                 where score[y] - score[r] <= margin for the strongest rival r,
//                          class y gains eta (x, 1) and class r loses it.
//
// An L2 penalty is a scale on the stored weights, as in regularizer.hpp.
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

#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "linalg/top_two.hpp"

namespace rosenblatt {
namespace {

/// The steps of one bank, whose hyperplanes it counts from 0. Joint training has only one bank.
class alignas(cache_line) BankSteps {
 public:
  BankSteps(Weights& weights, WeightBank& bank, std::size_t first, const Setup& setup,
            const StepRange& range, UpdateLog* log)
      : bank_(bank),
        first_(first),
        hyperplanes_(&weights.hyperplanes[first]),
        counts_(range.epoch_counts.subspan(first, setup.joint() ? 1 : bank.hyperplanes())),
        range_(range),
        log_(log),
        features_(setup.features),
        regularizer_(setup.options, setup.features),
        step_size_(setup.step_size()),
        margin_(setup.margin()),
        intercept_rate_(setup.intercept_rate()),
        joint_(setup.joint()),
        averaged_(weights.averaged),
        scaled_(regularizer_.active()),
        active_(joint_ || std::ranges::any_of(counts_, &EpochCounts::active)),
        scores_(bank.row_size(), 0.0) {
    for (std::size_t k = 0; k < bank.hyperplanes(); ++k) {
      biases_.push_back(hyperplanes_[k].bias);
      largest_bias_ = std::max(largest_bias_, std::abs(biases_[k]));
    }
  }

  /// Returns whether more steps may follow.
  bool step(const simd::Block& block, std::size_t i) {
    const bool go_on = !active_ || decide(block, i);
    if (active_ && scaled_) decay_and_update();
    ++steps_;
    return go_on;
  }

  [[nodiscard]] std::uint64_t steps() const { return steps_; }

  /// A run that stops at an update leaves the later hyperplanes a step short of `all_steps`.
  void finish(std::uint64_t all_steps) {
    for (std::size_t k = 0; k < biases_.size() && !scaled_; ++k) {
      const std::uint64_t own = steps_ - (k > stopped_at_ ? 1 : 0);
      const auto steps = static_cast<double>(is_active(k) ? own : all_steps);
      hyperplanes_[k].steps += steps;
      hyperplanes_[k].scale_sum += steps;
    }
  }

 private:
  [[nodiscard]] bool is_active(std::size_t k) const { return joint_ || counts_[k].active; }

  bool decide(const simd::Block& block, std::size_t i) {
    row_ = {block.row_indices[i], block.row_values[i]};
    block_ = &block;
    slot_ = i;
    is_sorted_ = false;
    const std::size_t next = std::min(i + 1, block.size - 1);
    if (scaled_) {
      std::ranges::fill(scores_, 0.0);
    } else {
      std::ranges::copy(biases_, scores_.begin());
    }
    const double error =
        bank_.estimate(row_, {block.row_indices[next], block.row_values[next]}, scores_.data());
    for (std::size_t k = 0; scaled_ && k < biases_.size(); ++k)
      scores_[k] = (scores_[k] * hyperplanes_[k].scale) + biases_[k];
    const auto roundings = static_cast<double>(row_.indices.size() + 16);
    const double tolerance = error + ((largest_bias_ + std::abs(margin_)) * roundings * 0x1p-52);
    const ClassId label = block.labels[i];
    return joint_ ? decide_jointly(label, 2 * tolerance) : decide_each(label, tolerance);
  }

  bool decide_jointly(ClassId label, double doubt) {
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
    const double amount = step_size_.joint(label, block_->update_weight(slot_));
    if (!count(counts_[0], shortfall, amount)) return true;
    std::array halves{update(truth, amount), update(rivals.first, -amount)};
    std::ranges::sort(halves, {}, &Update::hyperplane);
    return !range_.on_update || range_.on_update(halves);
  }

  bool decide_each(ClassId label, double tolerance) {
    // With its own score turned round, a row wants every score below minus the margin.
    const std::size_t own = static_cast<std::size_t>(label) - first_;
    if (own < biases_.size()) scores_[own] = -scores_[own];
    const double clear = -margin_ - tolerance;
    if (simd::largest({scores_.data(), biases_.size()}) < clear) return true;
    for (std::size_t k = 0; k < biases_.size(); ++k) {
      if (scores_[k] < clear || !counts_[k].active) continue;
      const auto positive = static_cast<ClassId>(first_ + k);
      const double y = sign_of(label == positive);
      const double shortfall = margin_ - (y * plain_score(k));
      if (shortfall < 0) continue;
      const double amount = step_size_.one_vs_rest(label, positive, block_->update_weight(slot_));
      if (!count(counts_[k], shortfall, amount)) continue;
      const Update made = update(k, amount);
      if (!range_.on_update || range_.on_update({&made, 1})) continue;
      stopped_at_ = k;
      return false;
    }
    return true;
  }

  [[nodiscard]] double plain_score(std::size_t k) {
    if (!std::exchange(is_sorted_, true)) row_ = block_->sorted_row(slot_);
    const double score = (bank_.dot(row_, k) * hyperplanes_[k].scale) + biases_[k];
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
    if (!scaled_) return add(k, amount, static_cast<double>(steps_));
    pending_.emplace_back(k, amount);
    return {};
  }

  /// What `Stepper::change` does under L2, for all hyperplanes.
  void decay_and_update() {
    bool ends_a_window = false;
    for (std::size_t k = 0; k < biases_.size(); ++k) {
      if (is_active(k)) hyperplanes_[k].scale *= regularizer_.decay;
      ends_a_window |= ends_window(k);
    }
    if (ends_a_window) rescale();
    for (const auto& [k, amount] : pending_) add(k, amount, 0);
    pending_.clear();
    for (std::size_t k = 0; k < biases_.size(); ++k) {
      if (!is_active(k)) continue;
      hyperplanes_[k].scale_sum += hyperplanes_[k].scale;
      hyperplanes_[k].steps += 1;
      hyperplanes_[k].age += 1;
    }
  }

  [[nodiscard]] bool ends_window(std::size_t k) const {
    const std::uint32_t age = hyperplanes_[k].age;
    return is_active(k) && (age == 0 || age >= regularizer_.window);
  }

  /// As `Weights::rescale`.
  void rescale() {
    for (std::size_t j = 0; j < features_; ++j) {
      bank_.for_each(j, [&](std::size_t k, double stored, double offset) {
        const Hyperplane& plane = hyperplanes_[k];
        if (ends_window(k))
          bank_.set(j, k, stored * plane.scale, offset - (plane.scale_sum * stored));
      });
    }
    for (std::size_t k = 0; k < biases_.size(); ++k) {
      if (!ends_window(k)) continue;
      hyperplanes_[k].scale_sum = 0;
      hyperplanes_[k].scale = 1;
      hyperplanes_[k].age = 0;
    }
  }

  /// `ahead` counts the steps that the hyperplane has made but not yet recorded.
  Update add(std::size_t k, double amount, double ahead) {
    Hyperplane& plane = hyperplanes_[k];
    const double stored_amount = amount / plane.scale;
    bank_.add(row_, k, stored_amount, averaged_ ? (plane.scale_sum + ahead) * stored_amount : 0);
    const double bias_change = amount * intercept_rate_;
    biases_[k] = plane.bias += bias_change;
    plane.bias_offset += (plane.steps + ahead) * bias_change;
    largest_bias_ = std::max(largest_bias_, std::abs(plane.bias));
    const RowIndex row = block_->rows[slot_];
    if (log_ != nullptr)
      (*log_)[first_ + k].push_back({static_cast<std::uint64_t>(plane.steps + ahead), row, amount});
    return {steps_ + 1, row, first_ + k, amount, {}, plane.bias};
  }

  WeightBank& bank_;
  std::size_t first_;
  Hyperplane* hyperplanes_;
  std::span<EpochCounts> counts_;
  const StepRange& range_;
  UpdateLog* log_;
  std::size_t features_;
  Regularizer regularizer_;
  /// Under L2, the updates of this step, which wait for its decay.
  std::vector<std::pair<std::size_t, double>> pending_;
  StepSize step_size_;
  double margin_;
  double intercept_rate_;
  bool joint_;
  bool averaged_;
  /// Whether L2 keeps a scale on the stored weights.
  bool scaled_;
  bool active_;
  /// The hyperplanes' biases again, side by side, so that a step copies them at once.
  Buffer<double> biases_;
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

/// Makes the steps of the slots `[first, end)`. Returns whether more may follow.
bool run_slots(std::span<BankSteps> banks, const BlockLoader& loader, std::size_t first,
               std::size_t end, std::uint64_t most_steps) {
  constexpr std::size_t slots = 64;
  simd::Block block;
  for (; first < end; first += slots) {
    loader.load_block(first, std::min(slots, end - first), simd::Fetcher::consumer, block);
    for (std::size_t i = 0; i < block.size; ++i) {
      if (banks.front().steps() == most_steps) return false;
      for (BankSteps& bank : banks) {
        if (!bank.step(block, i)) return false;
      }
    }
  }
  return true;
}

}  // namespace

std::size_t sparse_banks(const Setup& setup) {
  const std::size_t hyperplanes = setup.hyperplanes();
  const Algorithm algorithm = setup.options.algorithm;
  if (!(is_online(algorithm) || algorithm == Algorithm::voted) || hyperplanes < 8) return 0;
  // Dense weights are quick while they fit in cache, or while threads have few classes each.
  const bool shares_well = !setup.joint() && hyperplanes < 32;
  const std::size_t most_dense = shares_well ? SparseRule::largest_dense : std::size_t{1} << 19U;
  if (setup.features * hyperplanes <= most_dense) return 0;
  if (setup.joint()) return 1;
  // Each bank reads all the rows and has an index of all the features.
  constexpr std::size_t most_banks = 4;
  return std::min<std::size_t>({thread_limit(setup.options.threads), hyperplanes / 4, most_banks});
}

bool suits_sparse_weights(const Setup& setup, const StepRange& range) {
  const Regularizer regularizer(setup.options, setup.features);
  return is_sparse(range.examples.data) && regularizer.l1_step == 0 && !range.show_weights &&
         !(regularizer.active() && range.on_update);
}

std::uint64_t run_sparsely(SparseWeights& sparse, Weights& weights, const Setup& setup,
                           const StepRange& range, UpdateLog* log) {
  std::vector<BankSteps> banks;
  std::size_t hyperplanes = 0;
  for (WeightBank& bank : sparse.banks()) {
    banks.emplace_back(weights, bank, hyperplanes, setup, range, log);
    hyperplanes += bank.hyperplanes();
  }
  const BlockLoader loader{range.examples, range.row_order, setup.transform, simd::Form::sparse};
  const std::size_t work_per_step = (4 * loader.work_per_step()) + hyperplanes;
  const bool may_stop = range.on_update || range.most_steps < range.row_order.steps();
  const unsigned threads =
      may_stop ? 1 : threads_for(work_per_step * range.row_order.steps(), setup.options.threads);
  // All banks must end on the same step, so a cancellation waits for the end of a slice.
  constexpr std::size_t work_per_slice = 12'000'000;
  const std::size_t slice = divide_up(work_per_slice, work_per_step);
  const ThreadPool pool;
  bool go_on = true;
  for (std::size_t first = range.first_slot; go_on && first < range.row_order.slots();
       first += slice) {
    const std::size_t end = std::min(first + slice, range.row_order.slots());
    if (threads == 1) {
      go_on = run_slots(banks, loader, first, end, range.most_steps);
    } else {
      parallel_for(banks.size(), threads, [&](std::size_t b, unsigned /*worker*/) {
        run_slots({&banks[b], 1}, loader, first, end, range.most_steps);
      });
    }
    go_on = go_on && !range.poller.cancelled_after((end - first) * work_per_step);
  }
  for (BankSteps& bank : banks) bank.finish(banks.front().steps());
  return banks.front().steps();
}

}  // namespace rosenblatt
