#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "geometry/wide.hpp"
#include "simd/vectors.hpp"

// The same few operations on doubles and on wide numbers, so that the solver is written once.

namespace rosenblatt::geometry {

using simd::add_multiple;
using simd::add_multiples;
using simd::inner_product;
using simd::inner_products;
using simd::rotate_pairs;
using std::abs;
using std::sqrt;

template <class A, class B>
[[nodiscard]] Wide wide_product(const A* a, const B* b, std::size_t count) {
  Wide sum;
  for (std::size_t at = 0; at < count; ++at) sum += Wide(a[at]) * b[at];
  return sum;
}

[[nodiscard]] inline Wide inner_product(const Wide* a, const Wide* b, std::size_t count) {
  return wide_product(a, b, count);
}

template <class Left, class Right>
void inner_products(const Left& a, const Right& b, std::size_t count, Wide* out) {
  for (const auto* left : a) {
    for (const auto* right : b) *out++ = wide_product(right, left, count);
  }
}

template <class Value>
void add_multiple(Wide* to, const Wide& factor, const Value* from, std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) to[at] += factor * from[at];
}

template <class Factor, class Arrays>
void add_multiples(Wide* to, const Factor* factors, const Arrays& from, std::size_t count) {
  for (const auto* values : from) add_multiple(to, Wide(*factors++), values, count);
}

inline void rotate_pairs(Wide* a, Wide* b, const Wide& cosine, const Wide& sine,
                         std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) {
    const Wide first = a[at];
    a[at] = (cosine * first) + (sine * b[at]);
    b[at] = (cosine * b[at]) - (sine * first);
  }
}

template <class Real>
[[nodiscard]] Real inner_product(const std::vector<Real>& a, const std::vector<Real>& b) {
  return inner_product(a.data(), b.data(), a.size());
}

}  // namespace rosenblatt::geometry
