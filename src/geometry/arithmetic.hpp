#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "geometry/wide.hpp"
#include "simd/vectors.hpp"

// The same few operations on doubles and on wide numbers, so that the solver is written once.

namespace rosenblatt::geometry {

using simd::add_multiple;
using simd::inner_product;
using simd::rotate_pairs;
using std::abs;
using std::sqrt;

template <class Value>
[[nodiscard]] Wide inner_product(const Wide* a, const Value* b, std::size_t count) {
  Wide sum;
  for (std::size_t at = 0; at < count; ++at) sum += a[at] * b[at];
  return sum;
}

template <class Value>
void add_multiple(Wide* to, const Wide& factor, const Value* from, std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) to[at] += factor * from[at];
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

/// Coordinates that are exact as doubles. With no `indices`, `values` holds all of them.
struct Coordinates {
  std::vector<double> values;
  std::vector<std::uint32_t> indices;

  template <class Real>
  [[nodiscard]] Real dot(const std::vector<Real>& vector) const {
    if (indices.empty()) return inner_product(vector.data(), values.data(), values.size());
    std::array<Real, 4> sums{};
    std::size_t at = 0;
    for (; at + sums.size() <= values.size(); at += sums.size()) {
      for (std::size_t part = 0; part < sums.size(); ++part) {
        sums[part] += vector[indices[at + part]] * values[at + part];
      }
    }
    for (; at < values.size(); ++at) sums[0] += vector[indices[at]] * values[at];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  template <class Real>
  void add_to(std::vector<Real>& vector, const Real& factor) const {
    if (indices.empty()) return add_multiple(vector.data(), factor, values.data(), values.size());
    for (std::size_t at = 0; at < values.size(); ++at) vector[indices[at]] += factor * values[at];
  }
};

}  // namespace rosenblatt::geometry
