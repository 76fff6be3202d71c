// Outlines of the region where a function sampled on a grid is positive.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "rosenblatt/figure.hpp"

namespace rosenblatt::plot {

/// Evenly spaced nodes, numbered row by row from `low`.
struct Grid {
  std::size_t columns = 0;
  std::size_t rows = 0;
  Point low;
  Point high;

  [[nodiscard]] Point place(std::size_t node) const;
};

/// Marching squares: closed outlines of where `values`, one for each node, are above 0, with holes
/// running the other way round. The outermost nodes count as outside, which closes every outline.
[[nodiscard]] std::vector<Path> outlines_of_positive(const Grid& grid,
                                                     std::span<const double> values);

}  // namespace rosenblatt::plot
