#include "simd/vectors.hpp"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// These are plain loops, which the compiler vectorises once for each of Highway's targets.
HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {

double inner_product_loop(const double* a, const double* b, std::size_t count) {
  // A fixed number of partial sums fixes the order of additions, whatever the vector's width.
  constexpr std::size_t parts = 16;
  std::array<double, parts> sums{};
  std::size_t at = 0;
  for (; at + parts <= count; at += parts) {
#pragma GCC unroll 1
    for (std::size_t part = 0; part < parts; ++part) sums[part] += a[at + part] * b[at + part];
  }
  double rest = 0;
  for (; at < count; ++at) rest += a[at] * b[at];
  for (std::size_t half = parts / 2; half > 0; half /= 2) {
    for (std::size_t part = 0; part < half; ++part) sums[part] += sums[part + half];
  }
  return sums[0] + rest;
}

void add_multiple_loop(double* HWY_RESTRICT to, double factor, const double* HWY_RESTRICT from,
                       std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) to[at] += factor * from[at];
}

void rotate_pairs_loop(double* HWY_RESTRICT a, double* HWY_RESTRICT b, double cosine, double sine,
                       std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) {
    const double first = a[at];
    a[at] = (cosine * first) + (sine * b[at]);
    b[at] = (cosine * b[at]) - (sine * first);
  }
}

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(inner_product_loop);
HWY_EXPORT(add_multiple_loop);
HWY_EXPORT(rotate_pairs_loop);

double inner_product(const double* a, const double* b, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(inner_product_loop)(a, b, count);
}

void add_multiple(double* to, double factor, const double* from, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(add_multiple_loop)(to, factor, from, count);
}

void rotate_pairs(double* a, double* b, double cosine, double sine, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(rotate_pairs_loop)(a, b, cosine, sine, count);
}

}  // namespace rosenblatt::simd
#endif
