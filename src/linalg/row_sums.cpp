// Adds up rows a strip of columns at a time, with the strip's sums in registers.
#include "linalg/row_sums.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/row_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

constexpr hn::CappedTag<float, row_unit> f32;
constexpr std::size_t float_lanes = hn::MaxLanes(f32);

/// Sums the first `Vectors` vectors of each row, or fewer if only `left` columns remain. Returns
/// the number of columns done.
template <std::size_t Vectors>
std::size_t sum_strip(const float* table, std::size_t width, std::size_t left,
                      std::span<const ScaledRow> rows, double* out) {
  if constexpr (Vectors > 1) {
    if (left < Vectors * float_lanes) return sum_strip<Vectors - 1>(table, width, left, rows, out);
  }
  hn::Vec<decltype(f32)> sums[Vectors];
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) sums[v] = hn::Zero(f32);
  for (const ScaledRow& scaled : rows) {
    const float* row = table + (scaled.row * width);
    const auto factor = hn::Set(f32, scaled.factor);
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
      sums[v] = hn::MulAdd(hn::LoadU(f32, row + (v * float_lanes)), factor, sums[v]);
    }
  }
  float stored[Vectors * float_lanes];
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
    hn::StoreU(sums[v], f32, stored + (v * float_lanes));
  }
  for (std::size_t k = 0; k < Vectors * float_lanes; k += lanes) {
    hn::StoreU(load(out + k) + load(stored + k), f64, out + k);
  }
  return Vectors * float_lanes;
}

void sum_strips(const float* table, std::size_t width, std::span<const ScaledRow> rows,
                double* out) {
  constexpr std::size_t widest_strip = 12;
  for (std::size_t first = 0; first < rows.size(); first += rows_per_sum) {
    const auto some = rows.subspan(first, std::min(rows_per_sum, rows.size() - first));
    for (std::size_t done = 0; done < width;) {
      done += sum_strip<widest_strip>(table + done, width, width - done, some, out + done);
    }
  }
}

double largest_of(std::span<const double> values) {
  Vector best = hn::Set(f64, -HUGE_VAL);
  std::size_t at = 0;
  for (; at + lanes <= values.size(); at += lanes) best = hn::Max(best, load(&values[at]));
  for (; at < values.size(); ++at) best = hn::Max(best, hn::Set(f64, values[at]));
  return hn::GetLane(hn::MaxOfLanes(f64, best));
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(sum_strips);
HWY_EXPORT(largest_of);

double largest(std::span<const double> values) { return HWY_DYNAMIC_DISPATCH(largest_of)(values); }

void add_rows(const float* table, std::size_t width, std::span<const ScaledRow> rows, double* out) {
  HWY_DYNAMIC_DISPATCH(sum_strips)(table, width, rows, out);
}

}  // namespace rosenblatt::simd
#endif
