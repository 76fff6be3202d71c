// Products with the rows of a block in the `rows` form.
#if defined(ROSENBLATT_DENSE_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROSENBLATT_DENSE_ROWS_INL
#undef ROSENBLATT_DENSE_ROWS_INL
#else
#define ROSENBLATT_DENSE_ROWS_INL
#endif

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/vector-inl.hpp"
#include "train/learners/update_loop.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {

/// Sums in whatever order is fastest, and bounds how far that can be from the plain sum.
class DenseRows {
 public:
  static constexpr bool sparse = false;
  static constexpr std::size_t tile_rows = many_registers ? 4 : 2;

  DenseRows(const Block& block, Weights& weights)
      : rows_(block.row_values.data()),
        features_(block.features),
        body_((features_ - 1) / lanes * lanes),
        tail_(hn::FirstN(f64, features_ - body_)),
        radius_(block.radius),
        rounding_(static_cast<double>(features_ + 8) * 4 * std::numeric_limits<double>::epsilon()),
        stored_(weights.stored.data()),
        hyperplane_stride_(weights.layout.size) {}

  HWY_INLINE void set_radius(double radius) { radius_ = radius; }

  HWY_INLINE void fetch(std::size_t i) const { prefetch(rows_[i], body_ + lanes); }

  [[nodiscard]] HWY_INLINE double dot(std::size_t i, std::size_t k) const {
    return fast_dot(rows_[i], weights_of(k));
  }

  [[nodiscard]] static constexpr bool scores_are_plain() { return false; }

  [[nodiscard]] double plain_dot(std::size_t i, std::size_t k) const {
    const double* w = weights_of(k);
    double sum = 0;
    for (std::size_t j = 0; j < features_; ++j) sum += w[j] * rows_[i][j];
    return sum;
  }

  /// `out[r * stride + g]` becomes row `first + r` times member g. Up to a vector's
  /// worth of values after those is overwritten.
  HWY_INLINE void dot_tile(std::size_t first, std::size_t count,
                           std::span<const std::uint32_t> hyperplanes, double* out,
                           std::size_t stride) const {
    const double* x[tile_rows];
    for (std::size_t r = 0; r < tile_rows; ++r) x[r] = rows_[first + std::min(r, count - 1)];
    for (std::size_t g = 0; g < hyperplanes.size(); g += max_group) {
      dot_group<max_group>(x, hyperplanes.subspan(g), out + g, stride);
    }
  }

  /// Adds a multiple of row i to hyperplane k of `array`, rounding as the plain loop does.
  HWY_INLINE void add(std::size_t i, double amount, std::size_t k, double* array) const {
    const double* x = rows_[i];
    double* w = array + (k * hyperplane_stride_);
    const Vector factor = hn::Set(f64, amount);
    for (std::size_t j = 0; j < body_; j += lanes) {
      hn::Store(load(w + j) + (factor * load(x + j)), f64, w + j);
    }
    hn::Store(load(w + body_) + (factor * last_of(x)), f64, w + body_);
  }

  /// Calls `visit(position)` for each weight of hyperplane k that row i touches.
  template <class Visit>
  HWY_INLINE void for_each_weight(std::size_t /*i*/, std::size_t k, Visit visit) const {
    const std::size_t first = k * hyperplane_stride_;
    const std::size_t last = first + hyperplane_stride_;
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (std::size_t position = first; position < last; ++position) visit(position);
  }

  /// Keeps the hyperplane's `length` an upper bound across a change of `amount` times some row,
  /// whether that has been made yet or not.
  HWY_INLINE void grow(std::size_t k, Hyperplane& plane, double amount) const {
    if (++plane.updates_since_measured >= 256 || std::isnan(plane.length)) [[unlikely]] {
      plane.length = length_bound(fast_dot(weights_of(k), weights_of(k)));
      plane.updates_since_measured = 0;
    }
    plane.length += std::abs(amount) * radius_;
  }

  /// Sums of the same products in two orders differ by less than `features * epsilon * |w| |x|`.
  /// The slack covers the scale, the bias and the margin. Near overflow nothing is trusted.
  [[nodiscard]] HWY_INLINE double tolerance(const Hyperplane& plane, double margin) const {
    const double size = (plane.length * radius_) + std::abs(plane.bias) + margin;
    return size < 1e300 ? size * rounding_ : std::numeric_limits<double>::infinity();
  }

 private:
  [[nodiscard]] const double* weights_of(std::size_t k) const {
    return stored_ + (k * hyperplane_stride_);
  }

  [[nodiscard]] HWY_INLINE Vector last_of(const double* x) const {
    return hn::IfThenElseZero(tail_, load(x + body_));
  }

  [[nodiscard]] HWY_INLINE double fast_dot(const double* x, const double* w) const {
    Vector a = last_of(x) * load(w + body_);
    Vector b = hn::Zero(f64);
    Vector c = hn::Zero(f64);
    Vector d = hn::Zero(f64);
    std::size_t j = 0;
    for (; j + (4 * lanes) <= body_; j += 4 * lanes) {
      a = hn::MulAdd(load(x + j), load(w + j), a);
      b = hn::MulAdd(load(x + j + lanes), load(w + j + lanes), b);
      c = hn::MulAdd(load(x + j + (2 * lanes)), load(w + j + (2 * lanes)), c);
      d = hn::MulAdd(load(x + j + (3 * lanes)), load(w + j + (3 * lanes)), d);
    }
    if (j < body_) b = hn::MulAdd(load(x + j), load(w + j), b);
    if (j + lanes < body_) c = hn::MulAdd(load(x + j + lanes), load(w + j + lanes), c);
    j += 2 * lanes;
    if (j < body_) d = hn::MulAdd(load(x + j), load(w + j), d);
    return sum_of_lanes((a + b) + (c + d));
  }

  template <std::size_t Group>
  HWY_INLINE void dot_group(const double* const* x, std::span<const std::uint32_t> hyperplanes,
                            double* out, std::size_t stride) const {
    if constexpr (Group > 1) {
      if (hyperplanes.size() < Group) return dot_group<Group - 1>(x, hyperplanes, out, stride);
    }
    const double* w[Group];
    Vector sums[tile_rows][Group];
    ROSENBLATT_UNROLL for (std::size_t g = 0; g < Group; ++g) {
      w[g] = weights_of(hyperplanes[g]);
      ROSENBLATT_UNROLL for (std::size_t r = 0; r < tile_rows; ++r) {
        sums[r][g] = last_of(x[r]) * load(w[g] + body_);
      }
    }
    for (std::size_t j = 0; j < body_; j += lanes) {
      Vector values[tile_rows];
      ROSENBLATT_UNROLL for (std::size_t r = 0; r < tile_rows; ++r) values[r] = load(x[r] + j);
      ROSENBLATT_UNROLL for (std::size_t g = 0; g < Group; ++g) {
        const Vector weight = load(w[g] + j);
        ROSENBLATT_UNROLL for (std::size_t r = 0; r < tile_rows; ++r) {
          sums[r][g] = hn::MulAdd(values[r], weight, sums[r][g]);
        }
      }
    }
    ROSENBLATT_UNROLL for (std::size_t r = 0; r < tile_rows; ++r) {
      store_sums_of_lanes<Group>(sums[r], out + (r * stride));
    }
  }

  const double* const* rows_;
  std::size_t features_;
  /// Where the last vector of a row starts; `tail_` marks its lanes that are features.
  std::size_t body_;
  Mask tail_;
  double radius_;
  double rounding_;
  const double* stored_;
  std::size_t hyperplane_stride_;
};

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
