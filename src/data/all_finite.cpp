// Looks for NaN, infinity and the largest magnitude in an array, a vector at a time.
#include <algorithm>
#include <bit>
#include <cmath>

#include "data/checks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "data/all_finite.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

/// Only a finite value times 0, plus 0, is +0: the one number with no bit set.
template <class Bits, class T>
HWY_INLINE bool are_finite(std::span<const T> values) {
  Bits seen = 0;
  for (const T value : values) seen |= std::bit_cast<Bits>((value * T{0}) + T{0});
  return seen == 0;
}

/// As integers, magnitudes keep their order, and NaN is the largest.
template <class Bits, class T>
HWY_INLINE double largest_of(std::span<const T> values) {
  Bits largest = 0;
  for (const T value : values) largest = std::max(largest, std::bit_cast<Bits>(std::abs(value)));
  return std::bit_cast<T>(largest);
}

double largest_double(std::span<const double> values) { return largest_of<std::int64_t>(values); }
double largest_float(std::span<const float> values) { return largest_of<std::int32_t>(values); }
bool finite_doubles(std::span<const double> values) { return are_finite<std::uint64_t>(values); }
bool finite_floats(std::span<const float> values) { return are_finite<std::uint32_t>(values); }

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(finite_doubles);
HWY_EXPORT(finite_floats);
HWY_EXPORT(largest_double);
HWY_EXPORT(largest_float);

double largest_magnitude(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(largest_double)(values);
}

double largest_magnitude(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(largest_float)(values);
}

bool all_finite(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(finite_doubles)(values);
}

bool all_finite(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(finite_floats)(values);
}

}  // namespace rosenblatt::simd
#endif
