// Adds up rows a strip of columns at a time, with the strip's sums in registers.
#include "linalg/row_sums.hpp"

#include <algorithm>
#include <cmath>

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

/// Sums the first `Vectors` vectors of the rows `term(first)` to `term(end - 1)`, or fewer if only
/// `left` columns remain. Returns the number of columns done.
template <std::size_t Vectors, class Term>
HWY_INLINE std::size_t sum_strip(const float* table, std::size_t width, std::size_t left,
                                 Term& term, std::size_t first, std::size_t end, double* out) {
  if constexpr (Vectors > 1) {
    if (left < Vectors * float_lanes)
      return sum_strip<Vectors - 1>(table, width, left, term, first, end, out);
  }
  // A narrow strip has two sets of sums, so that an addition need not wait for the last.
  constexpr std::size_t sets = Vectors <= 3 ? 2 : 1;
  hn::Vec<decltype(f32)> sums[sets * Vectors];
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < sets * Vectors; ++v) sums[v] = hn::Zero(f32);
  for (std::size_t at = first; at < end; at += sets) {
    ROSENBLATT_UNROLL for (std::size_t set = 0; set < sets; ++set) {
      if (set > 0 && at + set == end) break;
      const ScaledRow scaled = term(at + set);
      const float* row = table + (scaled.row * width);
      const auto factor = hn::Set(f32, scaled.factor);
      ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
        auto& sum = sums[(set * Vectors) + v];
        sum = hn::MulAdd(hn::LoadU(f32, row + (v * float_lanes)), factor, sum);
      }
    }
  }
  float stored[Vectors * float_lanes];
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
    hn::StoreU(sets == 1 ? sums[v] : sums[v] + sums[((sets - 1) * Vectors) + v], f32,
               stored + (v * float_lanes));
  }
  for (std::size_t k = 0; k < Vectors * float_lanes; k += lanes) {
    hn::StoreU(load(out + k) + load(stored + k), f64, out + k);
  }
  return Vectors * float_lanes;
}

template <class Term>
HWY_INLINE void sum_strips(const float* table, std::size_t width, Term term, std::size_t terms,
                           double* out) {
  constexpr std::size_t widest_strip = 12;
  for (std::size_t first = 0; first < terms; first += rows_per_sum) {
    const std::size_t end = std::min(first + rows_per_sum, terms);
    for (std::size_t done = 0; done < width;) {
      done +=
          sum_strip<widest_strip>(table + done, width, width - done, term, first, end, out + done);
    }
  }
}

void sum_listed(const float* table, std::size_t width, std::span<const ScaledRow> rows,
                double* out) {
  sum_strips(table, width, [rows](std::size_t at) HWY_ATTR { return rows[at]; }, rows.size(), out);
}

double sum_features(const float* table, std::size_t width, const std::uint32_t* row_of_feature,
                    SparseRow row, double* out) {
  // Each strip adds to it, so it may be a multiple of the sum. That only widens a bound.
  double total = 0;
  const auto term = [&](std::size_t at) HWY_ATTR {
    total += std::abs(row.values[at]);
    return ScaledRow{row_of_feature[row.indices[at]], static_cast<float>(row.values[at])};
  };
  sum_strips(table, width, term, row.indices.size(), out);
  return total;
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

HWY_EXPORT(sum_listed);
HWY_EXPORT(sum_features);
HWY_EXPORT(largest_of);

double largest(std::span<const double> values) { return HWY_DYNAMIC_DISPATCH(largest_of)(values); }

void add_rows(const float* table, std::size_t width, std::span<const ScaledRow> rows, double* out) {
  HWY_DYNAMIC_DISPATCH(sum_listed)(table, width, rows, out);
}

double add_rows(const float* table, std::size_t width, const std::uint32_t* row_of_feature,
                SparseRow row, double* out) {
  return HWY_DYNAMIC_DISPATCH(sum_features)(table, width, row_of_feature, row, out);
}

}  // namespace rosenblatt::simd
#endif
