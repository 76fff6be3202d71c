// The update rules, over rows that are dense or sparse.
//
//   One against the rest:  where y (w.x + b) <= margin,       w += eta y x  and  b += eta y.
//   Joint:                 where score[y] - score[r] <= margin for the strongest rival r,
//                          class y gains eta (x, 1) and class r loses it.
//
// A fast score decides only when it is farther from the threshold than rounding could carry it.
#include "train/learners/update_loop.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "linalg/top_two.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/learners/update_loop.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "train/learners/dense_rows-inl.hpp"
#include "train/learners/one_against_rest-inl.hpp"
#include "train/learners/sparse_rows-inl.hpp"
#include "train/learners/stepper-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

/// Whether a fast `y * score` is safely past the margin, which settles most steps.
template <class Rows>
HWY_INLINE bool is_clear(double agreement, double margin, double tolerance) {
  if constexpr (Rows::sparse) return (agreement - margin > tolerance) & (agreement < HUGE_VAL);
  return agreement - margin > tolerance;
}

/// The update that hyperplane k makes against the rest at a step that is not settled so, or 0.
template <class Steps>
HWY_INLINE double against_the_rest(const UpdateParams& params, const Steps& stepper,
                                   const Block& block, std::size_t i, std::size_t k,
                                   const Hyperplane& plane, double score, double tolerance,
                                   EpochCounts& counts) {
  if (!falls_short(params, stepper, block, i, k, plane, score, tolerance, counts)) return 0;
  const ClassId positive = positive_class(k, params.weights.hyperplanes.size());
  const double amount = params.step.one_vs_rest(block.labels[i], positive, block.update_weight(i));
  counts.updates += amount != 0 ? 1 : 0;
  return amount;
}

template <class Rows, bool Penalised>
HWY_NOINLINE std::size_t learn_one(const UpdateParams& shared_params, std::size_t k,
                                   const Block& block, std::size_t from, std::size_t to) {
  // Local copies can stay in registers across the stores to the weights.
  const UpdateParams params = shared_params;
  Hyperplane plane = params.weights.hyperplanes[k];
  EpochCounts counts = params.epoch_counts[k];
  const Stepper<Rows, Penalised> stepper(params, block, from);
  const ClassId positive = positive_class(k, params.weights.hyperplanes.size());
  const ClassId* labels = block.labels.data();
  stepper.rows.grow(k, plane, 0);
  double tolerance = stepper.rows.tolerance(plane, params.margin);
  stepper.start_fetching(to);
  for (std::size_t i = from; i < to; ++i) {
    stepper.fetch_ahead_of(i, to, k);
    stepper.open(i, k, plane);
    const double score = stepper.score(stepper.rows.dot(i, k), plane);
    double amount = 0;
    if (!is_clear<Rows>(sign_of(labels[i] == positive) * score, params.margin, tolerance)) {
      amount = against_the_rest(params, stepper, block, i, k, plane, score, tolerance, counts);
    }
    if (Penalised || amount != 0) stepper.change(i, k, plane, amount);
    if (amount != 0) {
      tolerance = stepper.rows.tolerance(plane, params.margin);
      if (params.pause) to = i + 1;
    }
  }
  stepper.finish(to, plane);
  params.weights.hyperplanes[k] = plane;
  params.epoch_counts[k] = counts;
  return to;
}

/// Scores a tile of rows for all hyperplanes at once, so that each load serves several products.
/// An update spoils only its own hyperplane's products, which are then redone one by one.
template <class Rows, bool Penalised>
class Group {
 public:
  Group(const UpdateParams& params, std::span<const std::uint32_t> members, const Block& block,
        std::size_t from)
      : params_(params),
        hyperplanes_(params.weights.hyperplanes.data()),
        members_(members),
        block_(block),
        stepper_(params, block, from),
        stride_(round_up(members.size() + max_lanes - 1, max_lanes)) {
    block.scratch.assign((Rows::tile_rows + 5) * stride_, 0.0);
    scores_ = block.scratch.data();
    amounts_ = scores_ + stride_;
    classes_ = amounts_ + stride_;
    scales_ = classes_ + stride_;
    biases_ = scales_ + stride_;
    dots_ = biases_ + stride_;
    for (std::size_t g = 0; g < members.size(); ++g) {
      classes_[g] = members[g];
      stepper_.rows.grow(members[g], hyperplanes_[members[g]], 0);
      refresh(g);
    }
  }

  std::size_t learn(std::size_t from, std::size_t to) {
    // Under L1 each step moves every weight, so nothing can be scored ahead.
    const std::size_t tile = Penalised && params_.regularizer.l1_step > 0 ? 1 : Rows::tile_rows;
    stepper_.start_fetching(to);
    for (tile_first_ = from; tile_first_ < to; tile_first_ += tile) {
      if constexpr (Rows::sparse) stepper_.fetch_ahead_of(tile_first_, to, members_[0]);
      tile_end_ = std::min(tile_first_ + tile, to);
      for (const std::uint32_t k : members_) stepper_.open(tile_first_, k, hyperplanes_[k]);
      stepper_.rows.dot_tile(tile_first_, tile_end_ - tile_first_, members_, dots_, stride_);
      for (std::size_t i = tile_first_; i < tile_end_; ++i) {
        if (make_step(i) && params_.pause) to = tile_end_ = i + 1;
      }
    }
    for (const std::uint32_t k : members_) stepper_.finish(to, hyperplanes_[k]);
    return to;
  }

 private:
  /// Returns whether there was an update.
  HWY_INLINE bool make_step(std::size_t i) {
    const double* dots = dots_ + ((i - tile_first_) * stride_);
    const bool updated = params_.joint ? decide_jointly(i, dots) : decide_each(i, dots);
    if constexpr (Penalised) {
      for (std::size_t g = 0; g < members_.size(); ++g) change(i, g, std::exchange(amounts_[g], 0));
    }
    return updated;
  }

  /// Stores and returns the scores of the members from g on.
  HWY_INLINE Vector score(const double* dots, std::size_t g) {
    const Vector products = Penalised ? load(dots + g) * load(scales_ + g) : load(dots + g);
    const Vector scores = products + load(biases_ + g);
    hn::Store(scores, f64, scores_ + g);
    return scores;
  }

  HWY_INLINE bool decide_each(std::size_t i, const double* dots) {
    const Vector label = hn::Set(f64, block_.labels[i]);
    const Vector threshold = hn::Set(f64, params_.margin + tolerance_);
    bool updated = false;
    for (std::size_t first = 0; first < members_.size(); first += lanes) {
      const Vector flip = hn::IfThenZeroElse(load(classes_ + first) == label, hn::SignBit(f64));
      const Vector agreement = score(dots, first) ^ flip;
      const Mask clear = hn::And(agreement > threshold, agreement < hn::Set(f64, HUGE_VAL));
      const unsigned present = (1U << std::min(lanes, members_.size() - first)) - 1;
      for (unsigned left = present & ~bits_of(f64, clear); left != 0; left &= left - 1) {
        const std::size_t g = first + std::countr_zero(left);
        const std::size_t k = members_[g];
        updated |= update(i, g,
                          against_the_rest(params_, stepper_, block_, i, k, hyperplanes_[k],
                                           scores_[g], tolerance_, params_.epoch_counts[k]));
      }
    }
    return updated;
  }

  HWY_INLINE bool decide_jointly(std::size_t i, const double* dots) {
    for (std::size_t g = 0; g < members_.size(); g += lanes) score(dots, g);
    const std::span<double> scores(scores_, members_.size());
    const auto truth = static_cast<std::size_t>(block_.labels[i]);
    const double doubt = 2 * tolerance_;
    TopTwo rivals(scores, truth);
    double shortfall =
        params_.margin - (scores[truth] - rivals.first_score) + rivals.zero_if_finite;
    if (shortfall < -doubt) return false;
    if (!(shortfall > doubt && rivals.first_score - rivals.second_score > doubt) ||
        params_.exact_loss) [[unlikely]] {
      for (std::size_t k = 0; k < scores.size(); ++k) {
        const bool out_of_reach = k != truth && rivals.first_score - scores[k] > doubt;
        if (out_of_reach && rivals.zero_if_finite == 0) continue;
        scores[k] = stepper_.plain_score(i, k, hyperplanes_[k], scores[k]);
      }
      rivals = TopTwo(scores, truth);
      shortfall = params_.margin - (scores[truth] - rivals.first_score);
      if (shortfall < 0) return false;
    }
    const double amount = params_.step.joint(block_.labels[i], block_.update_weight(i));
    params_.epoch_counts[0].loss += shortfall;
    params_.epoch_counts[0].updates += amount != 0 ? 1 : 0;
    update(i, truth, amount);
    return update(i, rivals.first, -amount);
  }

  HWY_INLINE bool update(std::size_t i, std::size_t g, double amount) {
    if (amount == 0) return false;
    if constexpr (Penalised) {
      amounts_[g] = amount;
    } else {
      change(i, g, amount);
    }
    return true;
  }

  void change(std::size_t i, std::size_t g, double amount) {
    const std::size_t k = members_[g];
    const bool moved = stepper_.change(i, k, hyperplanes_[k], amount);
    scales_[g] = hyperplanes_[k].scale;
    if (!moved) return;
    refresh(g);
    for (std::size_t later = i + 1; later < tile_end_; ++later) {
      dots_[((later - tile_first_) * stride_) + g] = stepper_.rows.dot(later, k);
    }
  }

  void refresh(std::size_t g) {
    const Hyperplane& plane = hyperplanes_[members_[g]];
    scales_[g] = plane.scale;
    biases_[g] = plane.bias;
    tolerance_ = std::max(tolerance_, stepper_.rows.tolerance(plane, params_.margin));
  }

  const UpdateParams& params_;
  Hyperplane* hyperplanes_;
  std::span<const std::uint32_t> members_;
  const Block& block_;
  Stepper<Rows, Penalised> stepper_;
  /// The length of each of these arrays, which have a value for each member.
  std::size_t stride_;
  double* scores_ = nullptr;
  double* amounts_ = nullptr;
  double* classes_ = nullptr;
  double* scales_ = nullptr;
  double* biases_ = nullptr;
  double* dots_ = nullptr;
  double tolerance_ = 0;
  std::size_t tile_first_ = 0;
  std::size_t tile_end_ = 0;
};

template <class Rows>
std::size_t learn_rows(const UpdateParams& params, std::span<const std::uint32_t> hyperplanes,
                       const Block& block, std::size_t from, std::size_t to) {
  const bool penalised = params.regularizer.active();
  if (hyperplanes.size() == 1) {
    return penalised ? learn_one<Rows, true>(params, hyperplanes[0], block, from, to)
                     : learn_one<Rows, false>(params, hyperplanes[0], block, from, to);
  }
  return penalised ? Group<Rows, true>(params, hyperplanes, block, from).learn(from, to)
                   : Group<Rows, false>(params, hyperplanes, block, from).learn(from, to);
}

std::size_t learn_block(const UpdateParams& params, std::span<const std::uint32_t> hyperplanes,
                        const Block& block, std::size_t from, std::size_t to) {
  if (block.form == Form::compact) {
    const auto learn_each = [&]<class Element>(const CompactRows::Elements<Element>& /*rows*/) {
      for (const std::size_t k : hyperplanes)
        to = learn_compact<Element>(params, k, block, from, to);
    };
    std::visit(learn_each, block.compact->elements);
    return to;
  }
  // Tiles score some rows twice, which is cheaper than a mispredicted branch only on short rows.
  const std::size_t widest_tile = hyperplanes.size() == 1 ? 96 : 16;
  if (block.form == Form::rows && block.features <= widest_tile && !params.joint &&
      !params.regularizer.active()) {
    const auto learn_tiles = block.features <= 4 ? learn_true<4> : learn_true<max_lanes>;
    for (const std::size_t k : hyperplanes) to = learn_tiles(params, k, block, from, to);
    return to;
  }
  if (block.form == Form::rows) return learn_rows<DenseRows>(params, hyperplanes, block, from, to);
  if (hyperplanes.size() == 1 && params.weights.layout.width == 1 && !params.regularizer.active()) {
    const auto learn = block.fetch_weights ? learn_sparse<true> : learn_sparse<false>;
    return learn(params, hyperplanes[0], block, from, to);
  }
  return learn_rows<SparseRows<false>>(params, hyperplanes, block, from, to);
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(learn_block);

std::size_t learn(const UpdateParams& params, std::span<const std::uint32_t> hyperplanes,
                  const Block& block, std::size_t from, std::size_t to) {
  return from == to ? to : HWY_DYNAMIC_DISPATCH(learn_block)(params, hyperplanes, block, from, to);
}

}  // namespace rosenblatt::simd
#endif
