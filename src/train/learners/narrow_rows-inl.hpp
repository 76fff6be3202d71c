// One against the rest on narrow rows, with a row in each lane.
#if defined(ROSENBLATT_NARROW_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROSENBLATT_NARROW_INL
#undef ROSENBLATT_NARROW_INL
#else
#define ROSENBLATT_NARROW_INL
#endif

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "train/learners/stepper-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {

/// Scores a window of rows, updates on its first mistake, and opens the next window right after
/// that row. Each lane makes the plain loop's own sum, so there is nothing to double-check.
HWY_NOINLINE inline std::size_t learn_narrow(const UpdateParams& shared_params, std::size_t k,
                                             const Block& block, std::size_t from, std::size_t to) {
  constexpr std::size_t vectors = std::min<std::size_t>(Block::window / lanes, 4);
  constexpr std::size_t window = vectors * lanes;
  constexpr hn::Rebind<ClassId, decltype(f64)> ids;

  const UpdateParams params = shared_params;
  Weights& weights = params.weights;
  Hyperplane plane = weights.hyperplanes[k];
  EpochCounts counts = params.epoch_counts[k];
  double* HWY_RESTRICT w = weights.stored.data() + weights.layout.at(k, 0);
  double* HWY_RESTRICT average_offset =
      weights.average_offset.empty() ? nullptr : &weights.average_offset[weights.layout.at(k, 0)];
  const double* values = block.values.data();
  const ClassId* labels = block.labels.data();
  const std::size_t stride = block.column_stride;
  const std::size_t features = block.features;
  const ClassId positive = positive_class(k, weights.hyperplanes.size());

  const bool weighted =
      !params.step.class_weights.empty() || !block.sample_weights.empty() || block.limit != 0;
  const double unweighted[] = {-params.step.eta, params.step.eta};

  // An update reaches the weights as the next window loads them, which keeps the store off the
  // path from one mistake to the next.
  double pending = 0;
  const double* pending_row = values + from;
  for (std::size_t i = from; i < to;) {
    Vector sums[vectors];
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < vectors; ++v) sums[v] = hn::Zero(f64);
    const Vector factor = hn::Set(f64, std::exchange(pending, 0));
    for (std::size_t j = 0; j < features; ++j) {
      const Vector weight = hn::Set(f64, w[j]) + (factor * hn::Set(f64, pending_row[j * stride]));
      w[j] = hn::GetLane(weight);
      ROSENBLATT_UNROLL for (std::size_t v = 0; v < vectors; ++v) {
        sums[v] += weight * load(values + (j * stride) + i + (v * lanes));
      }
    }
    alignas(cache_line) double agreements[window];
    unsigned clear = 0;
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < vectors; ++v) {
      const Vector label = hn::PromoteTo(f64, hn::LoadU(ids, labels + i + (v * lanes)));
      const Vector flip = hn::IfThenZeroElse(label == hn::Set(f64, positive), hn::SignBit(f64));
      const Vector agreement = (sums[v] + hn::Set(f64, plane.bias)) ^ flip;
      hn::Store(agreement, f64, agreements + (v * lanes));
      clear |= bits_of(hn::And(agreement > hn::Set(f64, params.margin),
                               agreement < hn::Set(f64, HUGE_VAL)))
               << (v * lanes);
    }
    const auto offset = static_cast<std::size_t>(std::countr_one(clear));
    i += offset;
    if (offset == window || i >= to) continue;

    if (!std::isfinite(agreements[offset])) throw NotFinite{};
    const double amount = weighted
                              ? params.step.one_vs_rest(labels[i], positive, block.update_weight(i))
                              : unweighted[labels[i] == positive ? 1 : 0];
    const auto ahead = static_cast<double>(i - from);
    counts.loss += params.margin - agreements[offset];
    if (amount != 0) {
      pending = amount;
      pending_row = values + i;
      if (average_offset != nullptr) {
        const double late = (plane.scale_sum + ahead) * amount;
        for (std::size_t j = 0; j < features; ++j)
          average_offset[j] += late * values[(j * stride) + i];
      }
      record_update(params, k, plane, block.rows[i], amount, ahead);
      ++counts.updates;
      if (params.pause) to = i + 1;
    }
    ++i;
  }
  for (std::size_t j = 0; j < features; ++j) w[j] += pending * pending_row[j * stride];
  plane.steps += static_cast<double>(to - from);
  plane.scale_sum += static_cast<double>(to - from);
  weights.hyperplanes[k] = plane;
  params.epoch_counts[k] = counts;
  return to;
}

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
