// Dense or sparse points, and their products, taken many at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace rosenblatt::hulls {

/// A point whose coordinates are exact as doubles. With no `indices`, `values` holds all of them.
struct Coordinates {
  [[nodiscard]] bool dense() const { return indices.empty() && !values.empty(); }

  std::vector<double> values;
  std::vector<std::uint32_t> indices;
};

using Points = std::span<const Coordinates* const>;

// These take many points at once, which lets them share loads and threads. `Real` is double or
// BigFloat.

/// Each point times `vector`.
template <class Real>
[[nodiscard]] std::vector<Real> dot_each(Points points, const std::vector<Real>& vector,
                                         unsigned threads);

/// Each of `many` times each of `few`, with those of `few` side by side. `places` has a 0 for each
/// dimension, before and after.
template <class Real>
[[nodiscard]] std::vector<Real> dot_pairs(Points many, Points few,
                                          std::vector<std::uint32_t>& places, unsigned threads);

/// Adds each point, times its factor, to `vector`.
template <class Real>
void add_each(Points points, std::span<const Real> factors, std::vector<Real>& vector);

}  // namespace rosenblatt::hulls
