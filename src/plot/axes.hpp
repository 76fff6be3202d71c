// The ranges and ticks of a figure's axes.
#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <string>

#include "rosenblatt/figure.hpp"

namespace rosenblatt::plot {

/// The smallest interval around the values seen so far.
struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  [[nodiscard]] double span() const { return high - low; }
  [[nodiscard]] double middle() const { return low + (span() / 2); }
};

struct Box {
  Range x;
  Range y;

  void include(Point point) {
    x.include(point.x);
    y.include(point.y);
  }
};

[[nodiscard]] Box box_around(std::span<const Point> points);

/// With room on both sides; a single value gets an interval of its own.
/// Throws DataError if the result is too wide for a double.
[[nodiscard]] Range padded(Range range);

/// Widens one side so that a unit is as long across as it is up, unless that would squash the data.
[[nodiscard]] Box with_equal_units(Box box, const Figure& figure);

/// Ticks at about `ticks` round values, which lie at least `least_step` apart.
[[nodiscard]] Axis make_axis(std::string label, Range range, double ticks, double least_step = 0);

}  // namespace rosenblatt::plot
