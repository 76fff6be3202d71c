// One hyperplane's side of a step, for dense and sparse rows alike.
#if defined(ROSENBLATT_STEPPER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROSENBLATT_STEPPER_INL
#undef ROSENBLATT_STEPPER_INL
#else
#define ROSENBLATT_STEPPER_INL
#endif

#include <algorithm>
#include <cmath>

#include "base/vector-inl.hpp"
#include "data/checks.hpp"
#include "train/learners/update_loop.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {

/// A step is `open`, scoring, then `change`. Without a penalty, a step that makes no update
/// writes nothing, and `finish` counts all steps at once.
template <class Rows, bool Penalised>
class Stepper {
 public:
  Stepper(const UpdateParams& params, const Block& block, std::size_t from)
      : rows(block, params.weights),
        params_(params),
        weights_(params.weights),
        block_(block),
        from_(from),
        ahead_(block.fetch_ahead),
        clips_(Penalised && params.regularizer.l1_step > 0) {}

  /// These two do the consumer's part of `Block::fetch_ahead`, for the steps before `end`.
  HWY_INLINE void start_fetching(std::size_t end) const {
    for (std::size_t i = from_; i < std::min(from_ + ahead_, end); ++i) rows.fetch(i);
  }

  HWY_INLINE void fetch_ahead_of(std::size_t i, std::size_t end, std::size_t k) const {
    if (ahead_ == 0) return;
    if (i + ahead_ < end) rows.fetch(i + ahead_);
    if constexpr (Rows::sparse) {
      // Less far ahead, since the row itself must have arrived.
      const std::size_t soon = i + divide_up(ahead_, 4);
      if (!block_.fetch_weights || soon >= end) return;
      rows.fetch_weights(soon, k, weights_.stored.data());
      // Only an update needs the average's offsets, and a recent one is a sign that they come
      // often.
      if (i < fetch_offsets_until_ && weights_.layout.width == 1)
        rows.fetch_weights(soon, k, weights_.average_offset.data());
    }
  }

  HWY_INLINE void open(std::size_t i, std::size_t k, const Hyperplane& plane) const {
    if constexpr (Penalised && Rows::sparse) {
      if (!clips_) return;
      rows.for_each_weight(i, k, [&](std::size_t position) HWY_ATTR {
        weights_.catch_up(position, plane.age, params_.regularizer);
      });
    }
  }

  [[nodiscard]] HWY_INLINE static double score(double dot, const Hyperplane& plane) {
    return (Penalised ? dot * plane.scale : dot) + plane.bias;
  }

  [[nodiscard]] HWY_INLINE double plain_score(std::size_t i, std::size_t k, const Hyperplane& plane,
                                              double fast_score) const {
    const double plain = rows.scores_are_plain() ? fast_score : score(rows.plain_dot(i, k), plane);
    if (!std::isfinite(plain)) throw NotFinite{};
    return plain;
  }

  /// Adds `amount` times the row, which may be 0 under a penalty, and applies the penalty.
  /// Returns whether the stored weights changed.
  HWY_INLINE bool change(std::size_t i, std::size_t k, Hyperplane& plane, double amount) const {
    if constexpr (Penalised) {
      const Regularizer& regularizer = params_.regularizer;
      plane.scale *= regularizer.decay;
      const bool rescales = plane.age == 0 || plane.age >= regularizer.window;
      if (rescales) [[unlikely]] {
        Hyperplane copy = plane;
        weights_.rescale(k, copy, regularizer);
        plane = copy;
      }
      if (amount != 0) {
        rows.add(i, amount / plane.scale, k, weights_.stored.data());
        record(i, k, plane, amount);
      }
      plane.l1_total += regularizer.l1_step;
      // A sparse row can leave L1 to `catch_up`, unless it has just moved the weights.
      if (clips_ && (!Rows::sparse || amount != 0)) clip(i, k, plane);
      plane.scale_sum += plane.scale;
      plane.steps += 1;
      plane.age += 1;
      return rescales || clips_ || amount != 0;
    } else {
      rows.add(i, amount, k, weights_.stored.data());
      record(i, k, plane, amount);
      return true;
    }
  }

  HWY_INLINE void finish(std::size_t end, Hyperplane& plane) const {
    if constexpr (!Penalised) {
      plane.steps += static_cast<double>(end - from_);
      plane.scale_sum += static_cast<double>(end - from_);
    }
  }

  /// All of an update but the change to the stored weights.
  HWY_INLINE void record(std::size_t i, std::size_t k, Hyperplane& plane, double amount) const {
    const double stored_amount = Penalised ? amount / plane.scale : amount;
    // The steps that the hyperplane has made but not yet counted.
    const double ahead = Penalised ? 0 : static_cast<double>(static_cast<std::int64_t>(i - from_));
    if (!weights_.average_offset.empty()) {
      rows.add(i, (plane.scale_sum + ahead) * stored_amount, k, weights_.average_offset.data());
      fetch_offsets_until_ = i + 6;
    }
    rows.grow(k, plane, stored_amount);
    const double bias_change = amount * params_.intercept_rate;
    plane.bias += bias_change;
    plane.bias_offset += (plane.steps + ahead) * bias_change;
    if (params_.log != nullptr) [[unlikely]] {
      const auto step = static_cast<std::uint64_t>(plane.steps + ahead);
      (*params_.log)[k].push_back({step, block_.rows[i], amount});
    }
  }

  Rows rows;

 private:
  HWY_INLINE void clip(std::size_t i, std::size_t k, const Hyperplane& plane) const {
    double* stored = weights_.stored.data();
    double* l1_applied = weights_.l1_applied.data();
    double* average_offset = weights_.average_offset.data();
    const auto clip_one = [=, l1_total = plane.l1_total, scale = plane.scale,
                           inverse = 1 / plane.scale](std::size_t position) HWY_ATTR {
      const double moved =
          Regularizer::clip(stored[position], l1_applied[position], l1_total, inverse);
      stored[position] += moved;
      l1_applied[position] += scale * moved;
      return moved;
    };
    if (weights_.average_offset.empty()) {
      rows.for_each_weight(i, k, clip_one);
    } else {
      rows.for_each_weight(i, k, [=, scale_sum = plane.scale_sum](std::size_t position) HWY_ATTR {
        average_offset[position] += scale_sum * clip_one(position);
      });
    }
    if constexpr (Rows::sparse) {
      rows.for_each_weight(i, k, [&](std::size_t position) HWY_ATTR {
        weights_.clipped_until[position] = plane.age + 1;
      });
    }
  }

  const UpdateParams& params_;
  Weights& weights_;
  const Block& block_;
  std::size_t from_;
  std::size_t ahead_;
  mutable std::size_t fetch_offsets_until_ = 0;
  bool clips_;
};

/// Whether hyperplane k falls short of the margin on row i, given a fast score that does not
/// clearly say otherwise. If so, counts the loss.
template <class Steps>
HWY_INLINE bool falls_short(const UpdateParams& params, const Steps& stepper, const Block& block,
                            std::size_t i, std::size_t k, const Hyperplane& plane, double score,
                            double tolerance, EpochCounts& counts) {
  const double y = sign_of(block.labels[i] == positive_class(k, params.weights.hyperplanes.size()));
  double shortfall = params.margin - (y * score);
  if (!(shortfall > tolerance && shortfall < HUGE_VAL) || params.exact_loss) [[unlikely]] {
    shortfall = params.margin - (y * stepper.plain_score(i, k, plane, score));
    if (shortfall < 0) return false;
  }
  counts.loss += shortfall;
  return true;
}

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
