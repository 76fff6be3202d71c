#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "rosenblatt/figure.hpp"

namespace rosenblatt::plot {

/// A score that is linear across the picture. Where it is 0 lies a line.
struct Slope {
  double x = 0;
  double y = 0;
  double offset = 0;

  [[nodiscard]] double at(Point point) const { return (x * point.x) + (y * point.y) + offset; }
  [[nodiscard]] bool flat() const { return x == 0 && y == 0; }
  Slope operator-(const Slope& other) const {
    return {x - other.x, y - other.y, offset - other.offset};
  }
};

/// The part of the line that lies within the axes: one segment, or none.
[[nodiscard]] std::vector<Path> zero_line(const Figure& figure, const Slope& score);

/// The two classes' half-planes. A score of 0 is positive.
[[nodiscard]] std::vector<Layer> half_planes(const Figure& figure, const Slope& score);

/// Adds each class's region and the boundaries, given one score for each hyperplane.
void add_linear_regions(Figure& figure, std::span<const Slope> scores);

/// Adds the strip where the score lies within `reach` of 0.
void add_band(Figure& figure, const Slope& score, double reach, std::string label);

/// The same for any other model, traced on a grid. `score` returns the scores of a row of places.
void add_traced_regions(Figure& figure, std::size_t classes,
                        const std::function<std::vector<double>(std::span<const Point>)>& score);

}  // namespace rosenblatt::plot
