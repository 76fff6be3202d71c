// The region in which each class is predicted, as shapes in a figure.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "rosenblatt/figure.hpp"

namespace rosenblatt::plot {

/// A score that is linear across the picture. Where it is 0 lies a line.
struct AffineScore {
  double x = 0;
  double y = 0;
  double offset = 0;

  [[nodiscard]] double at(Point point) const { return (x * point.x) + (y * point.y) + offset; }
  [[nodiscard]] bool flat() const { return x == 0 && y == 0; }
  AffineScore operator-(const AffineScore& other) const {
    return {x - other.x, y - other.y, offset - other.offset};
  }
};

/// The part of the line that lies within the axes: one segment, or none.
[[nodiscard]] std::vector<Path> zero_line(const Figure& figure, const AffineScore& score);

/// The two classes' half-planes. A score of 0 is positive.
[[nodiscard]] std::vector<Layer> half_planes(const Figure& figure, const AffineScore& score);

/// Adds each class's region and the boundaries, given one score for each hyperplane.
void add_linear_regions(Figure& figure, std::span<const AffineScore> scores);

/// Adds the strip where the score lies within `reach` of 0.
void add_band(Figure& figure, const AffineScore& score, double reach, std::string label);

/// The regions and boundaries of a model that is not linear, traced on a grid. `score` returns the
/// scores of a row of places.
void add_traced_regions(Figure& figure, std::size_t classes,
                        const std::function<std::vector<double>(std::span<const Point>)>& score);

}  // namespace rosenblatt::plot
