// The L1 and L2 penalties, applied lazily.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "rosenblatt/options.hpp"

namespace rosenblatt {

/// A penalty, applied at every step after scoring, and never to the bias.
///
///     L2:  w <- decay * w, kept as a scale on the stored weights.
///     L1:  each weight moves towards 0 by what is left of a total that grows by `l1_step` each
///          step (Tsuruoka, Tsujii and Ananiadou, 2009).
///
/// Every `window` steps the scale is multiplied into the stored weights, before it gets small
/// enough to cost precision. A step's age is its position in that window.
class Regularizer {
 public:
  explicit Regularizer(const Options& options, std::size_t features);

  [[nodiscard]] bool active() const { return decay < 1 || l1_step > 0; }

  /// The change that L1 makes to one stored weight. `paid` is the signed total so far.
  static double clip(double weight, double l1_applied, double l1_total, double inverse_scale) {
    const double down = std::max(0.0, weight - ((l1_total + l1_applied) * inverse_scale));
    const double up = std::min(0.0, weight + ((l1_total - l1_applied) * inverse_scale));
    const double clipped = weight > 0 ? down : up;
    return weight == 0 ? 0 : clipped - weight;
  }

  /// Sums over the steps of some ages, for one weight: in stored units, in true units, and
  /// weighted as the average needs.
  struct Sums {
    double stored = 0;
    double l1_applied = 0;
    double average_offset = 0;
  };

  /// Readies `missed`. Sparse rows need it, because they clip a weight only when they touch it.
  void tabulate();
  /// What the steps of ages `[from, to)` would have taken from a weight of this magnitude.
  [[nodiscard]] Sums missed(double magnitude, std::uint32_t from, std::uint32_t to) const {
    if (totals_[to].stored - totals_[from].stored >= magnitude)
      return until_zero(magnitude, from, to);
    return between(from, to);
  }

  double decay = 1;
  double l1_step = 0;
  std::uint32_t window = 0;

 private:
  [[nodiscard]] Sums between(std::uint32_t from, std::uint32_t to) const {
    return {totals_[to].stored - totals_[from].stored, l1_step * (to - from),
            totals_[to].average_offset - totals_[from].average_offset};
  }
  [[nodiscard]] Sums until_zero(double magnitude, std::uint32_t from, std::uint32_t to) const;

  struct Total {
    double stored;
    double average_offset;
  };

  /// Entry t sums the ages below t.
  std::vector<Total> totals_;
};

}  // namespace rosenblatt
