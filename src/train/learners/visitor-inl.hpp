// One hyperplane's side of a visit, for dense and sparse rows alike.
#if defined(ROSENBLATT_VISITOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROSENBLATT_VISITOR_INL
#undef ROSENBLATT_VISITOR_INL
#else
#define ROSENBLATT_VISITOR_INL
#endif

#include <algorithm>
#include <cmath>

#include "base/vector-inl.hpp"
#include "data/checks.hpp"
#include "train/learners/update_loop.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {

/// Does to the bias, the average and the journal what an update of `amount` calls for. `ahead`
/// counts the visits that `line` has made but not yet recorded.
HWY_INLINE void record_update(const UpdateParams& params, std::size_t k, Hyperplane& line,
                              RowIndex row, double amount, double ahead) {
  if (params.intercept) {
    line.bias += amount;
    line.bias_offset += (line.visits + ahead) * amount;
  }
  if (params.journal != nullptr) [[unlikely]] {
    (*params.journal)[k].push_back({static_cast<std::uint64_t>(line.visits + ahead), row, amount});
  }
}

/// A visit is `open`, scoring, then `change`. Without a penalty, a visit that makes no update
/// writes nothing, and `finish` counts all visits at once.
template <class Rows, bool Penalised>
class Visitor {
 public:
  Visitor(const UpdateParams& params, const Block& block, std::size_t from)
      : rows(block, params.weights),
        params_(params),
        weights_(params.weights),
        block_(block),
        from_(from),
        ahead_(block.fetch_ahead),
        clips_(Penalised && params.regularizer.l1_step > 0) {}

  /// These two do the consumer's part of `Block::fetch_ahead`, for the visits before `end`.
  HWY_INLINE void start_fetching(std::size_t end) const {
    for (std::size_t i = from_; i < std::min(from_ + ahead_, end); ++i) rows.fetch(i);
  }

  HWY_INLINE void fetch_ahead_of(std::size_t i, std::size_t end, std::size_t k) const {
    if (ahead_ == 0) return;
    if (i + ahead_ < end) rows.fetch(i + ahead_);
    if constexpr (Rows::exact) {
      // Less far ahead, since the row itself must have arrived.
      const std::size_t soon = i + divide_up(ahead_, 4);
      if (!block_.fetch_weights || soon >= end) return;
      rows.fetch_weights(soon, k, weights_.stored.data());
      // Only an update needs the lags, and a recent one is a sign that they come often.
      if (i < lags_wanted_until_ && weights_.banks.width == 1)
        rows.fetch_weights(soon, k, weights_.average_offset.data());
    }
  }

  HWY_INLINE void open(std::size_t i, std::size_t k, const Hyperplane& line) const {
    if constexpr (Penalised && Rows::exact) {
      if (!clips_) return;
      rows.for_each_weight(i, k, [&](std::size_t position) HWY_ATTR {
        weights_.catch_up(position, line.age, params_.regularizer);
      });
    }
  }

  [[nodiscard]] HWY_INLINE static double score(double dot, const Hyperplane& line) {
    return (Penalised ? dot * line.scale : dot) + line.bias;
  }

  [[nodiscard]] HWY_INLINE double plain_score(std::size_t i, std::size_t k, const Hyperplane& line,
                                              double fast_score) const {
    const double plain = Rows::exact ? fast_score : score(rows.plain_dot(i, k), line);
    if (!std::isfinite(plain)) throw NotFinite{};
    return plain;
  }

  /// Adds `amount` times the row, which may be 0 under a penalty, and applies the penalty.
  /// Returns whether the stored weights changed.
  HWY_INLINE bool change(std::size_t i, std::size_t k, Hyperplane& line, double amount) const {
    if constexpr (Penalised) {
      const Regularizer& regularizer = params_.regularizer;
      line.scale *= regularizer.decay;
      const bool folds = line.age == 0 || line.age >= regularizer.window;
      if (folds) [[unlikely]] {
        Hyperplane copy = line;
        weights_.fold(k, copy, regularizer);
        line = copy;
      }
      if (amount != 0) add(i, k, line, amount, amount / line.scale, 0);
      line.debt += regularizer.l1_step;
      // A sparse row can leave its clips to `catch_up`, unless it has just moved the weights.
      if (clips_ && (!Rows::exact || amount != 0)) clip(i, k, line);
      line.clock += line.scale;
      line.visits += 1;
      line.age += 1;
      return folds || clips_ || amount != 0;
    } else {
      add(i, k, line, amount, amount, static_cast<double>(i - from_));
      return true;
    }
  }

  HWY_INLINE void finish(std::size_t end, Hyperplane& line) const {
    if constexpr (!Penalised) {
      line.visits += static_cast<double>(end - from_);
      line.clock += static_cast<double>(end - from_);
    }
  }

  Rows rows;

 private:
  HWY_INLINE void add(std::size_t i, std::size_t k, Hyperplane& line, double amount,
                      double stored_amount, double ahead) const {
    rows.add(i, stored_amount, k, weights_.stored.data());
    if (!weights_.average_offset.empty()) {
      rows.add(i, (line.clock + ahead) * stored_amount, k, weights_.average_offset.data());
      lags_wanted_until_ = i + 6;
    }
    rows.grow(k, line, stored_amount);
    record_update(params_, k, line, block_.rows[i], amount, ahead);
  }

  HWY_INLINE void clip(std::size_t i, std::size_t k, const Hyperplane& line) const {
    double* stored = weights_.stored.data();
    double* paid = weights_.paid.data();
    double* average_offset = weights_.average_offset.data();
    const auto clip_one = [=, debt = line.debt, scale = line.scale,
                           inverse = 1 / line.scale](std::size_t position) HWY_ATTR {
      const double moved = Regularizer::clip(stored[position], paid[position], debt, inverse);
      stored[position] += moved;
      paid[position] += scale * moved;
      return moved;
    };
    if (weights_.average_offset.empty()) {
      rows.for_each_weight(i, k, clip_one);
    } else {
      rows.for_each_weight(i, k, [=, clock = line.clock](std::size_t position) HWY_ATTR {
        average_offset[position] += clock * clip_one(position);
      });
    }
    if constexpr (Rows::exact) {
      rows.for_each_weight(i, k, [&](std::size_t position) HWY_ATTR {
        weights_.clipped_until[position] = line.age + 1;
      });
    }
  }

  const UpdateParams& params_;
  Weights& weights_;
  const Block& block_;
  std::size_t from_;
  std::size_t ahead_;
  mutable std::size_t lags_wanted_until_ = 0;
  bool clips_;
};

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
