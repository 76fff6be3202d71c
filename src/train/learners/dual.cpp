// The dual form. With f(x) = sum over j of alpha_j y_j K(x_j, x), plus b:
//
//   where y_i f(x_i) <= margin,  alpha_i += eta  and  b += eta y_i.
//
// Every row's sum is kept current, so a step costs nothing and an update costs one kernel row.
// Steps go in blocks: the block's own sums follow each update at once, and the other rows' catch
// up at its end, several kernel rows at a time and in the same order, so with the same bits.
//
// The linear kernel puts the catching up off, and decides from w.x wherever rounding cannot change
// the decision. Elsewhere it works out that one row's sums.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "data/checks.hpp"
#include "linalg/top_two.hpp"
#include "linalg/vectors.hpp"
#include "train/learners/gram.hpp"
#include "train/learners/learner.hpp"
#include "train/learners/primal_estimate.hpp"
#include "train/stopping.hpp"

namespace rosenblatt {
namespace {

using Move = Gram::Move;

/// One hyperplane. Its average is kept as offsets, as in the primal form.
struct Expansion {
  std::vector<double> coefficients;
  std::vector<double> average_offsets;
  double bias = 0;
  double bias_offset = 0;
  /// Each training row's score, without the bias.
  Buffer<double> sums;
};

/// Appends the moves that a step with these scores makes, and counts them.
void decide(const Setup& setup, const Examples& examples, RowIndex row,
            std::span<const double> scores, std::span<EpochCounts> epoch_counts,
            std::vector<Move>& moves) {
  const ClassId label = examples.labels[row];
  const double weight = examples.sample_weight(row);
  const auto falls_short = [&](double agreement, double amount, EpochCounts& counts) {
    if (!std::isfinite(agreement)) throw NotFinite{};
    if (agreement > setup.margin() || !counts.active) return false;
    counts.loss += setup.margin() - agreement;
    counts.updates += amount != 0 ? 1 : 0;
    return amount != 0;
  };
  if (setup.joint()) {
    const auto truth = static_cast<std::size_t>(label);
    const TopTwo rivals(scores, truth);
    const double amount = setup.step_size().joint(label, weight);
    if (falls_short(scores[truth] - rivals.first_score + rivals.zero_if_finite, amount,
                    epoch_counts[0])) {
      moves.insert(moves.end(), {{row, truth, amount}, {row, rivals.first, -amount}});
    }
    return;
  }
  for (std::size_t k = 0; k < scores.size(); ++k) {
    const ClassId positive = positive_class(k, scores.size());
    const double amount = setup.step_size().one_vs_rest(label, positive, weight);
    if (!falls_short(sign_of(label == positive) * scores[k], amount, epoch_counts[k])) continue;
    moves.push_back({row, k, amount});
  }
}

/// Whether `decide` would make the same moves from any sums within `error` of those in `scores`.
bool is_clear(const Setup& setup, ClassId label, std::span<const double> scores, double error) {
  if (error == 0) return true;
  // Adding the bias and taking a difference round as well.
  const auto apart = [=](double a, double b, double size) {
    return std::abs(a - b) > (4 * error) + (4 * std::numeric_limits<double>::epsilon() * size);
  };
  if (setup.joint()) {
    const double own = scores[static_cast<std::size_t>(label)];
    const TopTwo rivals(scores, static_cast<std::size_t>(label));
    const double size = std::abs(own) + std::abs(rivals.first_score);
    const double agreement = own - rivals.first_score + rivals.zero_if_finite;
    return apart(agreement, setup.margin(), size) &&
           (agreement > setup.margin() || apart(rivals.first_score, rivals.second_score, size));
  }
  for (std::size_t k = 0; k < scores.size(); ++k) {
    const double y = sign_of(label == positive_class(k, scores.size()));
    if (!apart(y * scores[k], setup.margin(), std::abs(scores[k]))) return false;
  }
  return true;
}

class Dual final : public Learner {
 public:
  explicit Dual(const Setup& setup) : expansions_(setup.hyperplanes()) {}

  [[nodiscard]] std::unique_ptr<Learner> clone() const override {
    return std::make_unique<Dual>(*this);
  }

  void begin(Setup& setup, const Examples& examples, bool /*is_batch*/) override {
    gram_ = std::make_shared<Gram>(setup, examples.data);
    const std::size_t rows = row_count(examples.data);
    for (Expansion& expansion : expansions_) {
      expansion.coefficients.assign(rows, 0.0);
      expansion.average_offsets.assign(rows, 0.0);
      expansion.sums.assign(gram_->width(), 0.0);
    }
    double total = 0;
    for (RowIndex i = 0; i < examples.size(); ++i) {
      total += gram_->diagonal(examples.row(i));
    }
    setup.mean_square_norm = std::max(0.0, total / static_cast<double>(examples.size()));
    // `tol` and the search for cycles read every bit of the sums.
    const Options& options = setup.options;
    if (options.kernel == Kernel::linear && !options.tol &&
        !(Stopping::watches_for_cycles(options) && has_small_state()) &&
        PrimalEstimate::pays(gram_->rows(), expansions_.size())) {
      primal_.emplace(gram_->rows(), gram_->squares(), expansions_.size());
    }
  }

  std::uint64_t run(const Setup& setup, const StepRange& range) override {
    // A block's own work is serial, so it is kept to a small share of the catching up.
    constexpr std::size_t longest_block = 768;
    const std::size_t shortest_block = gram_->width() < 1500 ? 96 : 192;
    const std::size_t block_slots = std::clamp(
        round_up(gram_->width() / 24, simd::Panel::strip_width), shortest_block, longest_block);
    const std::uint64_t start = steps_;
    Buffer<RowIndex> rows(block_slots);
    for (std::size_t first = range.first_slot; first < range.row_order.slots();
         first += block_slots) {
      const std::size_t size = std::min<std::uint64_t>(
          range.row_order.fill(first, std::min(block_slots, range.row_order.slots() - first),
                               rows.data()),
          range.most_steps - (steps_ - start));
      const std::span<const RowIndex> block(rows.data(), size);
      const bool go_on = primal_ ? step_by_weights(setup, range, block, start)
                                 : step_by_sums(setup, range, block, start);
      if (primal_ && estimates_have_failed()) primal_.reset();
      if (!primal_) catch_up(setup.options.threads, range.poller);
      const std::size_t work = size * 8 * expansions_.size();
      if (!go_on || steps_ - start == range.most_steps || range.poller.cancelled_after(work)) break;
      if (gram_->will_mostly_be_needed(steps_)) gram_->fill(setup.options.threads, range.poller);
    }
    return steps_ - start;
  }

  [[nodiscard]] bool has_mistakes(const Setup& setup, const Examples& examples) const override {
    std::vector<EpochCounts> epoch_counts(setup.problems());
    std::vector<double> scores(expansions_.size());
    std::vector<Move> moves;
    for (RowIndex i = 0; i < examples.size() && moves.empty(); ++i) {
      const RowIndex row = examples.row(i);
      if (!primal_ || !estimate(setup, examples.labels[row], row, scores)) score(row, scores);
      decide(setup, examples, row, scores, epoch_counts, moves);
    }
    return !moves.empty();
  }

  [[nodiscard]] std::vector<double> state() const override {
    std::vector<double> state;
    if (!has_small_state()) return state;
    for (const Expansion& expansion : expansions_) {
      std::copy_n(expansion.sums.begin(), expansion.coefficients.size(), std::back_inserter(state));
      state.push_back(expansion.bias);
    }
    return state;
  }

  void end(const Setup& setup) override {
    kept_ = std::get<KernelRule>(rule(setup));
    primal_.reset();
    pending_ = std::vector<Move>();
    gram_.reset();
  }

  [[nodiscard]] Rule rule(const Setup& setup) const override {
    if (!gram_) return kept_;
    const auto steps = static_cast<double>(steps_);
    const auto result = [&](double last, double average_offset) {
      return setup.options.average && steps > 0 ? ((steps * last) - average_offset) / steps : last;
    };
    const simd::KernelFunction& kernel = gram_->kernel();
    KernelRule rule{kernel.kind, kernel.gamma, kernel.degree, kernel.coef0, setup.scaling};
    for (RowIndex row = 0; row < expansions_.front().coefficients.size(); ++row) {
      const auto uses = [row](const Expansion& e) { return e.coefficients[row] != 0; };
      if (std::ranges::any_of(expansions_, uses)) rule.support_rows.push_back(row);
    }
    for (const Expansion& expansion : expansions_) {
      for (const RowIndex row : rule.support_rows) {
        rule.coefficients.push_back(
            result(expansion.coefficients[row], expansion.average_offsets[row]));
      }
      rule.bias.push_back(result(expansion.bias, expansion.bias_offset));
    }
    if (kernel.kind != Kernel::precomputed)
      rule.support = take_rows(gram_->rows(), rule.support_rows);
    return rule;
  }

 private:
  [[nodiscard]] bool has_small_state() const {
    return expansions_.size() * gram_->width() <= largest_state;
  }

  /// A row's scores, the pending moves included.
  void score(RowIndex row, std::span<double> scores) const {
    for (std::size_t k = 0; k < scores.size(); ++k) scores[k] = expansions_[k].sums[row];
    if (!pending_.empty()) {
      const Buffer<double> values = gram_->row(row);
      for (const Move& move : pending_) scores[move.hyperplane] += move.amount * values[move.row];
    }
    for (std::size_t k = 0; k < scores.size(); ++k) scores[k] += expansions_[k].bias;
  }

  /// The same from the weights. Returns whether they are close enough to decide from.
  bool estimate(const Setup& setup, ClassId label, RowIndex row, std::span<double> scores) const {
    const double error = primal_->estimate(row, scores);
    for (std::size_t k = 0; k < scores.size(); ++k) scores[k] += expansions_[k].bias;
    return is_clear(setup, label, scores, error);
  }

  /// Whether ties have cost a good part of what catching up would, or the moves fill much memory.
  [[nodiscard]] bool estimates_have_failed() const {
    return work_on_ties_ / gram_->work_per_row() > 256 + (pending_.size() / 4) ||
           pending_.size() > (1U << 22U) + (64 * expansions_.size() * gram_->width());
  }

  /// This and `step_by_sums` return whether the steps may go on.
  bool step_by_weights(const Setup& setup, const StepRange& range, std::span<const RowIndex> rows,
                       std::uint64_t start) {
    std::vector<double> scores(expansions_.size());
    std::vector<Move> moves;
    for (const RowIndex row : rows) {
      if (!estimate(setup, range.examples.labels[row], row, scores)) {
        const std::size_t work = (4 * gram_->work_per_row()) + (8 * pending_.size());
        if (range.poller.cancelled_after(work)) return false;
        work_on_ties_ += work;
        score(row, scores);
      }
      moves.clear();
      decide(setup, range.examples, row, scores, range.epoch_counts, moves);
      ++steps_;
      if (!moves.empty() && !make(moves, setup, range, steps_ - start)) return false;
    }
    return !range.poller.cancelled_after(rows.size() * scores.size() * setup.features);
  }

  bool step_by_sums(const Setup& setup, const StepRange& range, std::span<const RowIndex> rows,
                    std::uint64_t start) {
    const std::size_t width = round_up(rows.size(), simd::max_lanes);
    Buffer<double> sums(expansions_.size() * width, 0.0);
    for (std::size_t k = 0; k < expansions_.size(); ++k) {
      for (std::size_t i = 0; i < rows.size(); ++i)
        sums[(k * width) + i] = expansions_[k].sums[rows[i]];
    }
    gram_->focus(rows);
    std::vector<double> scores(expansions_.size());
    std::vector<Move> moves;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t k = 0; k < scores.size(); ++k) {
        scores[k] = sums[(k * width) + i] + expansions_[k].bias;
      }
      moves.clear();
      decide(setup, range.examples, rows[i], scores, range.epoch_counts, moves);
      ++steps_;
      if (moves.empty()) continue;
      if (!make(moves, setup, range, steps_ - start)) return false;
      const std::size_t rest = (i + 1) / simd::max_lanes * simd::max_lanes;
      const double* values = gram_->excerpt(rows[i], rest);
      for (const Move& move : moves) {
        simd::add_multiple(sums.data() + (move.hyperplane * width) + rest, move.amount,
                           values + rest, width - rest);
      }
    }
    return true;
  }

  /// Makes one step's moves, one update at a time. Returns whether the steps may go on.
  bool make(std::span<const Move> moves, const Setup& setup, const StepRange& range,
            std::uint64_t step) {
    const std::size_t halves = setup.joint() ? 2 : 1;
    const auto earlier = static_cast<double>(steps_ - 1);
    std::array<Update, 2> updates;
    for (std::size_t at = 0; at < moves.size(); ++at) {
      const auto [row, k, amount] = moves[at];
      Expansion& expansion = expansions_[k];
      expansion.coefficients[row] += amount;
      expansion.average_offsets[row] += earlier * amount;
      const double bias_change = amount * setup.intercept_rate();
      expansion.bias += bias_change;
      expansion.bias_offset += earlier * bias_change;
      pending_.push_back(moves[at]);
      if (primal_) primal_->add(row, k, amount);
      updates[at % halves] = {step, row, k, amount, expansion.coefficients, expansion.bias};
      if (!range.on_update || (at + 1) % halves != 0) continue;
      if (range.on_update({updates.data(), halves})) continue;
      for (const Move& unmade : moves.subspan(at + 1))
        --range.epoch_counts[unmade.hyperplane].updates;
      return false;
    }
    return true;
  }

  /// Brings every row's sums up to date with the pending moves.
  void catch_up(unsigned threads, CancelPoller& poller) {
    std::vector<double*> sums;
    sums.reserve(expansions_.size());
    for (Expansion& expansion : expansions_) sums.push_back(expansion.sums.data());
    gram_->add(pending_, sums, threads, poller);
    pending_.clear();
  }

  std::vector<Expansion> expansions_;
  std::uint64_t steps_ = 0;
  std::shared_ptr<Gram> gram_;
  /// The moves that the sums do not hold yet.
  std::vector<Move> pending_;
  std::optional<PrimalEstimate> primal_;
  std::uint64_t work_on_ties_ = 0;
  KernelRule kept_;
};

}  // namespace

std::unique_ptr<Learner> make_dual(const Setup& setup) { return std::make_unique<Dual>(setup); }

}  // namespace rosenblatt
