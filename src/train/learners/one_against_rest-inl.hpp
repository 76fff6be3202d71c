// The steps of one hyperplane on sparse, dense or compact rows, without a penalty.
#if defined(ROSENBLATT_ONE_AGAINST_REST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROSENBLATT_ONE_AGAINST_REST_INL
#undef ROSENBLATT_ONE_AGAINST_REST_INL
#else
#define ROSENBLATT_ONE_AGAINST_REST_INL
#endif

#include <algorithm>
#include <array>
#include <cmath>

#include "data/rows.hpp"
#include "linalg/compact_rows.hpp"
#include "linalg/load_dense-inl.hpp"
#include "train/learners/dense_rows-inl.hpp"
#include "train/learners/sparse_rows-inl.hpp"
#include "train/learners/sparse_scan-inl.hpp"
#include "train/learners/stepper-inl.hpp"
#include "train/learners/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {

/// Decides the steps that a scan leaves open, from the true rows, and keeps all of a hyperplane but
/// its stored weights up to date.
template <class Rows>
class TrueSteps {
 public:
  TrueSteps(const UpdateParams& params, std::size_t k, const Block& block, std::size_t from)
      : params(params),
        block(block),
        k(k),
        positive(positive_class(k, params.weights.hyperplanes.size())),
        plane(params.weights.hyperplanes[k]),
        counts(params.epoch_counts[k]),
        stepper(this->params, block, from),
        unweighted_{-params.step.eta, params.step.eta},
        weighted_(!params.step.class_weights.empty() || !block.sample_weights.empty() ||
                  block.limit != 0) {
    stepper.rows.grow(k, plane, 0);
    tolerance = stepper.rows.tolerance(plane, params.margin);
  }

  [[nodiscard]] HWY_INLINE double* weights() const {
    return params.weights.stored.data() + params.weights.layout.at(k, 0);
  }

  /// The update on a mistake, by a shorter route where no weight bears on it.
  [[nodiscard]] HWY_INLINE double amount(std::size_t i, auto weight) const {
    if (weighted_) [[unlikely]] {
      return params.step.one_vs_rest(block.labels[i], positive, weight());
    }
    return unweighted_[block.labels[i] == positive ? 1 : 0];
  }

  template <class V>
  [[nodiscard]] HWY_INLINE auto is_clear(std::size_t /*i*/, V products, V flip) const {
    const hn::DFromV<V> d;
    return (products ^ flip) >
           hn::Set(d, params.margin + tolerance) - (hn::Set(d, plane.bias) ^ flip);
  }

  HWY_INLINE double step(std::size_t i, double product, std::size_t& to) {
    const double score = product + plane.bias;
    if (!falls_short(params, stepper, block, i, k, plane, score, tolerance, counts)) return 0;
    const double change = amount(i, [&]() HWY_ATTR { return block.update_weight(i); });
    if (change == 0) return 0;
    ++counts.updates;
    stepper.record(i, k, plane, change);
    tolerance = stepper.rows.tolerance(plane, params.margin);
    if (params.pause) to = i + 1;
    return change;
  }

  HWY_INLINE void finish(std::size_t to) {
    stepper.finish(to, plane);
    params.weights.hyperplanes[k] = plane;
    params.epoch_counts[k] = counts;
  }

  // Copies, which can stay in registers across the stores to the weights.
  const UpdateParams params;
  const Block& block;
  const std::size_t k;
  const ClassId positive;
  Hyperplane plane;
  EpochCounts counts;
  Stepper<Rows, false> stepper;
  double tolerance = 0;

 private:
  std::array<double, 2> unweighted_;
  bool weighted_;
};

template <std::size_t Lanes>
HWY_NOINLINE std::size_t learn_true(const UpdateParams& params, std::size_t k, const Block& block,
                                    std::size_t from, std::size_t to) {
  TrueSteps<DenseRows> steps(params, k, block, from);
  to = Tiles<double, Lanes>(block, block.row_values.data(), steps.positive, steps.weights())
           .run(from, to, steps);
  steps.finish(to);
  return to;
}

template <bool FetchesWeights>
HWY_NOINLINE std::size_t learn_sparse(const UpdateParams& params, std::size_t k, const Block& block,
                                      std::size_t from, std::size_t to) {
  TrueSteps<SparseRows<true>> steps(params, k, block, from);
  double* weights = steps.weights();
  const SparseScan scan(block, weights, steps.positive, params.margin);
  steps.stepper.start_fetching(to);
  for (std::size_t next = from; next < to; ++next) {
    const auto [i, product, tolerance] = scan.next<FetchesWeights>(next, to, steps.plane.bias);
    if (i == to) break;
    steps.tolerance = tolerance;
    if (const double amount = steps.step(i, product, to); amount != 0)
      steps.stepper.rows.add(i, amount, 0, weights);
    next = i;
  }
  steps.finish(to);
  return to;
}

/// The true side of steps on compact rows. Rows that may need an update wait in a queue while they
/// come from memory, and are then decided and added, in order, as the plain loop would.
class DeferredSteps {
 public:
  DeferredSteps(const UpdateParams& params, std::size_t k, const Block& block, std::size_t from)
      : steps(params, k, block, from),
        doubles_(std::get_if<DenseView<double>>(block.data)),
        // The rows that wait must stay in the core's own cache.
        room_(params.pause ? 1
                           : std::clamp<std::size_t>(16'384 / block.features, 2, queue_.size())) {}

  /// Returns whether the queue is now full.
  HWY_INLINE bool push(std::size_t i) {
    queue_[size_++] = static_cast<std::uint32_t>(i);
    return size_ == room_;
  }

  template <class Element>
  HWY_NOINLINE void flush() {
    TrueSteps local = steps;
    const Block& block = local.block;
    std::size_t end = block.size;
    if (relative_error<Element> > 0 && size_ > 0)
      prefetch(true_row(queue_[size_ - 1]), block.features);
    for (const std::uint32_t i : std::span(queue_).first(size_)) {
      local.stepper.rows.set_radius(load_row<Element>(i));
      local.tolerance = local.stepper.rows.tolerance(local.plane, local.params.margin);
      const double change = local.step(i, local.stepper.rows.dot(i, local.k), end);
      if (change != 0)
        local.stepper.rows.add(i, change, local.k, local.params.weights.stored.data());
    }
    size_ = 0;
    steps.plane = local.plane;
    steps.counts = local.counts;
  }

  [[nodiscard]] HWY_INLINE const double* true_row(std::size_t i) const {
    return doubles_->values + (steps.block.rows[i] * doubles_->stride);
  }

  TrueSteps<DenseRows> steps;

 private:
  /// Sets the block's `row_values[i]`, and returns a bound on that row's length.
  template <class Element>
  HWY_INLINE double load_row(std::size_t i) const {
    const Block& block = steps.block;
    double* copy = block.values.data();
    block.row_values[i] = copy;
    const bool is_last = block.rows[i] + 1 == block.data_rows;
    const bool trusted = block.lengths[i] < HUGE_VALF;
    if constexpr (relative_error<Element> > 0) {
      if (block.transform->empty() && !is_last) {
        block.row_values[i] = true_row(i);
      } else {
        convert_row(true_row(i), block.features, !is_last, *block.transform, copy);
      }
    } else if (trusted) {
      const auto* x = static_cast<const Element*>(block.compact_rows[i]);
      convert_row(x, block.features, !is_last, *block.transform, copy);
    } else {
      copy_row(*block.data, block.rows[i], {copy, block.features});
    }
    if (trusted) return block.lengths[i];
    return length_bound(sum_of_lanes(lane_squares(block.row_values[i], block.features)));
  }

  const DenseView<double>* doubles_;
  std::array<std::uint32_t, 32> queue_;
  std::size_t room_;
  std::size_t size_ = 0;
};

/// Judges tiles of compact rows by weights u in single precision, which follow the true ones w. If
/// row x stands as c, then
///
///     |w.x - u.c| <= |w - u| |x| + |u| |x - c|,
///
/// and `drift_` and `length_` bound the two lengths that depend on the weights. Outside that
/// distance from the threshold, and rounding, a decision is the plain loop's. An update is made on
/// u at once and on w later; a doubtful step first brings w up to date.
template <class Element>
class CompactSteps {
 public:
  CompactSteps(DeferredSteps& deferred, const Tiles<Element>& tiles)
      : deferred_(deferred),
        tiles_(tiles),
        block_(deferred.steps.block),
        scales_(block_.scales.data()),
        lengths_(block_.lengths.data()),
        margin_(static_cast<float>(deferred.steps.params.margin)),
        // A lane's sum is rounded once for each of its terms, and some more times after.
        error_(static_cast<float>(relative_error<Element>) +
               (static_cast<float>(divide_up(block_.features, float_lanes) + 20) * 0x1p-24F)) {
    refresh();
  }

  [[nodiscard]] HWY_INLINE auto is_clear(std::size_t i, Floats products, Floats flip) const {
    const Floats threshold = hn::MulAdd(
        hn::LoadU(f32, lengths_ + i), hn::Set(f32, per_length_),
        hn::Set(f32, margin_ + slack_) - (hn::Set(f32, static_cast<float>(bias_)) ^ flip));
    return products * (hn::LoadU(f32, scales_ + i) ^ flip) > threshold;
  }

  HWY_INLINE float step(std::size_t i, float product, std::size_t& to) {
    const auto& steps = deferred_.steps;
    const float score = (product * scales_[i]) + static_cast<float>(bias_);
    const float shortfall =
        margin_ - (static_cast<float>(sign_of(block_.labels[i] == steps.positive)) * score);
    const bool certain = shortfall > (lengths_[i] * per_length_) + slack_;
    if (deferred_.push(i) || !certain) [[unlikely]] {
      doubtful_steps += certain ? 0 : 1;
      const std::uint64_t updates = steps.counts.updates;
      deferred_.flush<Element>();
      if (steps.params.pause && steps.counts.updates > updates) to = i + 1;
      refresh();
      return 0;
    }
    const double amount = steps.amount(i, [&]() HWY_ATTR { return block_.sample_weight(i); });
    bias_ += amount * steps.params.intercept_rate;
    const float growth = std::abs(static_cast<float>(amount)) * lengths_[i];
    length_ += growth;
    drift_ += (growth * error_) + (length_ * 0x1p-23F) + least_drift;
    set_tolerance();
    return static_cast<float>(amount * scales_[i]);
  }

  [[nodiscard]] HWY_INLINE const double* true_row(std::size_t i) const {
    return deferred_.true_row(i);
  }

  std::uint64_t doubtful_steps = 0;

 private:
  /// Covers underflow.
  static constexpr float least_drift = 1e-18F;

  HWY_INLINE void refresh() {
    bias_ = deferred_.steps.plane.bias;
    length_ = (std::sqrt(tiles_.copy_weights(deferred_.steps.weights())) * 1.01F) + 1e-16F;
    drift_ = (length_ * 0x1p-23F) + least_drift;
    set_tolerance();
  }

  /// Near overflow nothing is trusted.
  HWY_INLINE void set_tolerance() {
    const float size = std::abs(static_cast<float>(bias_)) + std::abs(margin_);
    per_length_ = drift_ + (length_ * error_);
    slack_ = length_ + size < 1e18F ? size * 0x1p-20F : HUGE_VALF;
  }

  DeferredSteps& deferred_;
  const Tiles<Element>& tiles_;
  const Block& block_;
  const float* scales_;
  const float* lengths_;
  float margin_;
  /// Of a product, relative to |u| |x|.
  float error_;
  double bias_ = 0;
  float length_ = 0;
  float drift_ = 0;
  /// A row's tolerance is its length times the first, plus the second.
  float per_length_ = 0;
  float slack_ = 0;
};

template <class Element>
HWY_NOINLINE std::size_t learn_compact(const UpdateParams& params, std::size_t k,
                                       const Block& block, std::size_t from, std::size_t to) {
  DeferredSteps deferred(params, k, block, from);
  block.float_weights.resize(block.features + float_lanes);
  Tiles<Element> tiles(block, block.compact_rows.data(), deferred.steps.positive,
                       block.float_weights.data());
  CompactSteps<Element> steps(deferred, tiles);
  to = tiles.run(from, to, steps);
  deferred.flush<Element>();
  deferred.steps.finish(to);
  block.compact->doubtful_steps += steps.doubtful_steps;
  return to;
}

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
