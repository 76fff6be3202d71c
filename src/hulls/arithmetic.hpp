// The same few vector operations on doubles and on BigFloat, so that the solver is written once.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "hulls/big_float.hpp"
#include "linalg/vectors.hpp"

namespace rosenblatt::hulls {

using simd::add_multiple;
using simd::add_multiples;
using simd::inner_product;
using simd::inner_products;
using simd::rotate_pairs;
using std::abs;
using std::sqrt;

template <class A, class B>
[[nodiscard]] BigFloat big_float_product(const A* a, const B* b, std::size_t count) {
  BigFloat sum;
  for (std::size_t at = 0; at < count; ++at) sum += BigFloat(a[at]) * b[at];
  return sum;
}

[[nodiscard]] inline BigFloat inner_product(const BigFloat* a, const BigFloat* b,
                                            std::size_t count) {
  return big_float_product(a, b, count);
}

template <class Left, class Right>
void inner_products(const Left& a, const Right& b, std::size_t count, BigFloat* out) {
  for (const auto* left : a) {
    for (const auto* right : b) *out++ = big_float_product(right, left, count);
  }
}

template <class Value>
void add_multiple(BigFloat* to, const BigFloat& factor, const Value* from, std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) to[at] += factor * from[at];
}

template <class Factor, class Arrays>
void add_multiples(BigFloat* to, const Factor* factors, const Arrays& from, std::size_t count) {
  for (const auto* values : from) add_multiple(to, BigFloat(*factors++), values, count);
}

inline void rotate_pairs(BigFloat* a, BigFloat* b, const BigFloat& cosine, const BigFloat& sine,
                         std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) {
    const BigFloat first = a[at];
    a[at] = (cosine * first) + (sine * b[at]);
    b[at] = (cosine * b[at]) - (sine * first);
  }
}

template <class Real>
[[nodiscard]] Real inner_product(const std::vector<Real>& a, const std::vector<Real>& b) {
  return inner_product(a.data(), b.data(), a.size());
}

}  // namespace rosenblatt::hulls
