// What every kernel needs, compiled once for each target. Include it after <hwy/highway.h>.
#if defined(ROSENBLATT_VECTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROSENBLATT_VECTOR_INL
#undef ROSENBLATT_VECTOR_INL
#else
#define ROSENBLATT_VECTOR_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>

#include "base/buffer.hpp"

// Arrays of sums live in registers only if the loops over them are unrolled.
#define ROSENBLATT_UNROLL _Pragma("GCC unroll 32")

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<double, max_lanes> f64;
inline constexpr std::size_t lanes = hn::MaxLanes(f64);
inline constexpr bool many_registers = lanes == 8 || HWY_ARCH_ARM_A64;
using Vector = hn::Vec<decltype(f64)>;
using Mask = hn::Mask<decltype(f64)>;

HWY_INLINE Vector load(const double* values) { return hn::LoadU(f64, values); }

HWY_INLINE Vector load(const float* values) {
  return hn::PromoteTo(f64, hn::LoadU(hn::Rebind<float, decltype(f64)>(), values));
}

HWY_INLINE Vector load(const std::uint8_t* values) {
  const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, decltype(f64)>(), values);
  return hn::PromoteTo(f64, hn::PromoteTo(hn::Rebind<std::int32_t, decltype(f64)>(), bytes));
}

HWY_INLINE double sum_of_lanes(Vector v) { return hn::GetLane(hn::SumOfLanes(f64, v)); }

/// Lane i of the result is the sum of the lanes of `vectors[i]`, or arbitrary from `Count` on.
template <std::size_t Count, std::size_t Terms = lanes>
HWY_INLINE Vector sums_of_lanes(const Vector* vectors) {
  if constexpr (Terms > 1) {
#if HWY_TARGET != HWY_SCALAR
    constexpr std::size_t pairs = divide_up(Count, 2);
    Vector halved[pairs];
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < pairs; ++v) {
      const Vector low = vectors[2 * v];
      const Vector high = vectors[std::min((2 * v) + 1, Count - 1)];
      halved[v] = hn::ConcatEven(f64, high, low) + hn::ConcatOdd(f64, high, low);
    }
    return sums_of_lanes<pairs, Terms / 2>(halved);
#endif
  }
  return vectors[0];
}

/// `out[i]` becomes the sum of the lanes of `vectors[i]`. It is written in whole vectors.
template <std::size_t Count>
HWY_INLINE void store_sums_of_lanes(const Vector* vectors, double* out) {
  hn::StoreU(sums_of_lanes<std::min(Count, lanes)>(vectors), f64, out);
  if constexpr (Count > lanes) store_sums_of_lanes<Count - lanes>(vectors + lanes, out + lanes);
}

/// Bit i is set if lane i is.
HWY_INLINE unsigned bits_of(Mask mask) {
  std::uint8_t bits[8] = {};
  hn::StoreMaskBits(f64, mask, bits);
  return bits[0];
}

/// At least the length of a vector, given its computed squares, even where those underflowed.
HWY_INLINE double length_bound(double squares) { return (std::sqrt(squares) * 1.001) + 1e-140; }

/// Enough rows on their way to hide the latency of memory.
HWY_INLINE std::size_t rows_ahead(std::size_t row_bytes) {
  return divide_up(6144, row_bytes + cache_line);
}

/// Asks for every cache line that holds one of the `count` values.
template <class T>
HWY_INLINE void prefetch(const T* values, std::size_t count) {
  if (count == 0) return;
  for (std::size_t at = 0; at < count - 1; at += cache_line / sizeof(T)) hwy::Prefetch(values + at);
  hwy::Prefetch(values + count - 1);
}

/// Asks for the `width` values at `table + j * width`, for each index j.
template <class Index>
HWY_INLINE void prefetch_each(const double* table, std::size_t width,
                              std::span<const Index> indices) {
  if (width == 1) {
    for (const Index j : indices) hwy::Prefetch(table + j);
  } else if (width <= 2 * max_lanes) {
    for (const Index j : indices) {
      const double* first = table + (j * width);
      hwy::Prefetch(first);
      hwy::Prefetch(first + (width / 2));
      hwy::Prefetch(first + width - 1);
    }
  } else {
    for (const Index j : indices) prefetch(table + (j * width), width);
  }
}

/// Reads from each of a run's cache lines. A prefetch is only a hint, which a busy core drops.
template <class T>
HWY_INLINE void touch(const T* values, std::size_t count) {
  if (count == 0) return;
  const auto* bytes = reinterpret_cast<const volatile char*>(values);
  const std::size_t last = (count * sizeof(T)) - 1;
  for (std::size_t at = 0; at < last; at += cache_line) std::ignore = +bytes[at];
  std::ignore = +bytes[last];
}

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
