// The weights in training, with what averaging and penalties keep beside them.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/buffer.hpp"
#include "rosenblatt/model.hpp"
#include "train/learners/regularizer.hpp"
#include "train/learners/sparse_weights.hpp"

namespace rosenblatt {

/// The scalars of one hyperplane in training. Its weights are `scale` times the stored ones.
///
/// The sum of the weights over all steps is `clock * stored - offset`, where each change to a
/// stored weight adds `clock` times itself to that offset. So averaging costs work only on updates.
struct alignas(cache_line) Hyperplane {
  double bias = 0;
  double bias_offset = 0;
  double steps = 0;
  /// The sum of `scale` over the steps in this window.
  double scale_sum = 0;
  double scale = 1;
  /// What L1 would have taken by now from a weight that never reached 0.
  double l1_total = 0;
  /// At least the length of the stored weights, or NaN if not known; for unsorted sparse rows, at
  /// least the largest of them. It only sets tolerances.
  double length = 0;
  /// Steps in this window, or 0 if the next step opens a window.
  std::uint32_t age = 0;
  std::uint32_t updates_since_measured = 0;
};

/// Where each weight lies. Hyperplanes are interleaved in strips, feature by feature.
/// Dense rows want each hyperplane in one piece, which is a width of 1. Sparse rows want wide
/// strips, so that one cache line serves a feature in many classes, but a strip for each thread.
struct WeightLayout {
  WeightLayout(std::size_t features, std::size_t width);

  [[nodiscard]] std::size_t at(std::size_t plane, std::size_t feature) const {
    return (plane / width * size) + (plane % width) + (feature * width);
  }
  /// The length of an array for so many hyperplanes, with room to read a vector past the last.
  [[nodiscard]] std::size_t room_for(std::size_t hyperplanes) const;

  std::size_t width;
  std::size_t size;
};

/// All hyperplanes of the primal form, in the units of the scaled features.
struct Weights {
  /// With no `sparse_banks`, they are dense.
  Weights(std::size_t features, std::size_t hyperplane_count, bool averaged,
          std::size_t sparse_banks);

  /// Moves sparse weights into the arrays, for good.
  void densify();

  /// New features start at 0.
  void lay_out(std::size_t interleaving, std::size_t new_features);
  /// Makes room for what L1 keeps, and with `lazy` for clipping weights only when they are read.
  void prepare(Regularizer& regularizer, bool lazy);

  /// Sets each hyperplane's `length` to a bound on its largest weight, as unsorted rows need.
  void bound_weights();

  /// Applies to one weight the L1 steps that were put off while no row touched it.
  void catch_up(std::size_t position, std::uint32_t age, const Regularizer& regularizer) {
    const std::uint32_t from = clipped_until[position];
    clipped_until[position] = age;
    const double weight = stored[position];
    if (weight == 0 || from == age) return;
    const Regularizer::Sums missed = regularizer.missed(std::abs(weight), from, age);
    stored[position] -= std::copysign(missed.stored, weight);
    l1_applied[position] -= std::copysign(missed.l1_applied, weight);
    if (!average_offset.empty())
      average_offset[position] -= weight > 0 ? missed.average_offset : -missed.average_offset;
  }

  /// Ends a hyperplane's window: applies pending L1, and multiplies `scale` into dense weights.
  void rescale(std::size_t k, Hyperplane& plane, const Regularizer& regularizer);
  /// Ends every window, after which the stored weights are the true ones.
  void flush(Regularizer& regularizer);
  /// Resets the totals that L1 keeps. The weights must be settled.
  void reset_l1();

  /// The present weights, or their mean over all steps. Pending L1 must have been applied.
  [[nodiscard]] LinearRule last() const;
  [[nodiscard]] LinearRule mean() const;
  [[nodiscard]] std::vector<double> mean_bias() const;
  /// Calls `visit(k, stored, average_offset)` for at least those of a feature that are not 0.
  template <class Visit>
  void for_each(std::size_t feature, Visit visit) const {
    if (sparse) return sparse->for_each(feature, visit);
    for (std::size_t k = 0; k < hyperplanes.size(); ++k) {
      const std::size_t position = layout.at(k, feature);
      visit(k, stored[position], averaged ? average_offset[position] : 0);
    }
  }
  /// Whether under an eighth of the stored weights are not 0.
  [[nodiscard]] bool are_mostly_zero() const;
  /// Replaces `entries` with the feature's means that are not 0.
  void mean_of_feature(std::size_t feature, std::vector<SparseRule::Entry>& entries) const;
  /// Keeps the weights, and forgets the steps that led to them.
  void restart_average();
  /// Starts afresh from these weights.
  void assign(const LinearRule& rule);
  /// Follows `assign`: takes `sum` as the total of the weights over this many earlier steps.
  void assign_history(const LinearRule& sum, double steps);

  std::size_t features = 0;
  bool averaged = false;
  /// While this is set, the arrays below are empty, and L1 has not been applied.
  std::optional<SparseWeights> sparse;
  WeightLayout layout;
  std::vector<Hyperplane> hyperplanes;
  /// Zero-padded, so that whole vectors can be read. The others are laid out alike, or empty.
  Buffer<double> stored;
  Buffer<double> average_offset;
  Buffer<double> l1_applied;
  Buffer<std::uint32_t> clipped_until;
};

}  // namespace rosenblatt
