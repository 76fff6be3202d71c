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
#include <type_traits>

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

inline constexpr hn::CappedTag<float, 2 * max_lanes> f32;
inline constexpr std::size_t float_lanes = hn::MaxLanes(f32);
using Floats = hn::Vec<decltype(f32)>;

template <class T>
HWY_INLINE Floats load_floats(const T* values) {
  if constexpr (std::is_same_v<T, float>) {
    return hn::LoadU(f32, values);
  } else if constexpr (std::is_same_v<T, double>) {
    constexpr hn::Rebind<float, decltype(f64)> half;
#if HWY_TARGET == HWY_SCALAR
    return hn::DemoteTo(half, load(values));
#else
    return hn::Combine(f32, hn::DemoteTo(half, load(values + lanes)),
                       hn::DemoteTo(half, load(values)));
#endif
  } else {
    const auto narrow = hn::LoadU(hn::Rebind<T, decltype(f32)>(), values);
    return hn::ConvertTo(f32, hn::PromoteTo(hn::RebindToSigned<decltype(f32)>(), narrow));
  }
}

HWY_INLINE double sum_of_lanes(Vector v) { return hn::GetLane(hn::SumOfLanes(f64, v)); }

/// Lane i of the result is the sum of the lanes of `vectors[i]`, or arbitrary from `Count` on.
template <std::size_t Count, class D, std::size_t Terms = hn::MaxLanes(D())>
HWY_INLINE hn::Vec<D> sums_of_lanes([[maybe_unused]] D d, const hn::Vec<D>* vectors) {
  if constexpr (Terms > 1) {
#if HWY_TARGET != HWY_SCALAR
    constexpr std::size_t pairs = divide_up(Count, 2);
    hn::Vec<D> halved[pairs];
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < pairs; ++v) {
      const auto low = vectors[2 * v];
      const auto high = vectors[std::min((2 * v) + 1, Count - 1)];
      halved[v] = hn::ConcatEven(d, high, low) + hn::ConcatOdd(d, high, low);
    }
    return sums_of_lanes<pairs, D, Terms / 2>(d, halved);
#endif
  }
  return vectors[0];
}

/// `out[i]` becomes the sum of the lanes of `vectors[i]`. It is written in whole vectors.
template <std::size_t Count>
HWY_INLINE void store_sums_of_lanes(const Vector* vectors, double* out) {
  hn::StoreU(sums_of_lanes<std::min(Count, lanes)>(f64, vectors), f64, out);
  if constexpr (Count > lanes) store_sums_of_lanes<Count - lanes>(vectors + lanes, out + lanes);
}

/// Bit i is set if lane i is, for the first eight lanes.
template <class D>
HWY_INLINE unsigned bits_of(D d, hn::Mask<D> mask) {
  std::uint8_t bits[8] = {};
  hn::StoreMaskBits(d, mask, bits);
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

/// Asks for `count` values that lie `distance` further on in a sweep, which may be past its end.
template <class T>
HWY_INLINE void prefetch_past(const T* values, std::size_t distance, std::size_t count) {
  const auto first = reinterpret_cast<std::uintptr_t>(values) + (distance * sizeof(T));
  for (std::size_t at = 0; at < count * sizeof(T); at += cache_line) {
    hwy::Prefetch(reinterpret_cast<const char*>(first + at));  // NOLINT(performance-no-int-to-ptr)
  }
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
