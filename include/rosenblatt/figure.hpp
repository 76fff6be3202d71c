// A figure as a list of shapes, which SVG and matplotlib both draw.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rosenblatt {

/// A place in a figure, in the units of its axes.
struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

using Path = std::vector<Point>;

/// Colours are `#rrggbb`, or empty for none. Widths are in pixels.
struct Paint {
  std::string fill;
  double fill_opacity = 1;
  std::string stroke;
  double stroke_width = 1;
  bool dashed = false;
};

/// Shapes of one kind, painted alike.
struct Layer {
  enum class Kind : std::uint8_t {
    /// Closed paths. A hole runs the other way round.
    areas,
    lines,
    /// `marker` at each point of the one path.
    markers,
    /// `texts[i]` at point i of the one path.
    texts
  };
  /// Where a text lies from its point.
  enum class Anchor : std::uint8_t { above_right, centre, right };

  Kind kind = Kind::lines;
  /// What it shows, such as `boundary` or `mistakes`: the class in SVG, the gid in matplotlib.
  std::string role;
  /// Its entry in the legend, if any.
  std::string label;
  Paint paint;
  std::vector<Path> paths;
  /// A closed outline around the origin, in pixels, with y upwards.
  Path marker;
  std::vector<std::string> texts;
  Anchor anchor = Anchor::above_right;
};

struct Tick {
  double value = 0;
  std::string text;
};

/// A linear axis.
struct Axis {
  std::string label;
  double low = 0;
  double high = 1;
  std::vector<Tick> ticks;
  /// Whether a line crosses the figure at each tick.
  bool grid = true;
};

/// A picture that belongs to no device. All geometry is settled here, and SVG and matplotlib only
/// draw it: the layers in order, clipped to the axes. `plot.hpp` makes figures.
struct Figure {
  std::string title;
  /// Lines under the title, which say what view this is and what it leaves out.
  std::vector<std::string> notes;
  Axis x;
  Axis y;
  std::vector<Layer> layers;
  /// The size in pixels that the area inside the axes is laid out for. Keep its proportions, and
  /// right angles stay right.
  double width = 560;
  double height = 420;
};

/// A whole SVG document.
[[nodiscard]] std::string to_svg(const Figure& figure);

}  // namespace rosenblatt
