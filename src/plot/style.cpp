// Makes layers in the shared style.
#include "plot/style.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "rosenblatt/text.hpp"

namespace rosenblatt::plot {
namespace {

constexpr std::size_t round_corners = 20;

/// A regular polygon, turned by `turn` corners. With `inner` below 1 it is a star.
Path outline(std::size_t corners, double radius, double turn = 0, double inner = 1) {
  Path path;
  for (std::size_t i = 0; i < corners; ++i) {
    const double angle =
        2 * std::numbers::pi * (static_cast<double>(i) + turn) / static_cast<double>(corners);
    const double reach = i % 2 == 0 ? radius : radius * inner;
    path.push_back({reach * std::sin(angle), reach * std::cos(angle)});
  }
  return path;
}

/// The radii give the shapes about the same weight on the page.
Path class_shape(std::size_t id, double radius) {
  switch (id % 6) {
    case 0:
      return outline(round_corners, radius);
    case 1:
      return outline(3, 1.4 * radius);
    case 2:
      return outline(4, 1.25 * radius, 0.5);
    case 3:
      return outline(4, 1.3 * radius);
    case 4:
      return outline(3, 1.4 * radius, 0.5);
    default:
      return outline(12, 1.35 * radius, 0, 0.55);
  }
}

Layer markers(std::string role, std::string label, Paint paint, Path points, Path marker) {
  return {.kind = Layer::Kind::markers,
          .role = std::move(role),
          .label = std::move(label),
          .paint = std::move(paint),
          .paths = {std::move(points)},
          .marker = std::move(marker)};
}

Layer lines(std::string role, std::string label, Paint paint, std::vector<Path> paths) {
  return {.kind = Layer::Kind::lines,
          .role = std::move(role),
          .label = std::move(label),
          .paint = std::move(paint),
          .paths = std::move(paths)};
}

}  // namespace

std::string class_color(std::size_t id) {
  static constexpr std::array colors{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                     "#56b4e9", "#d55e00", "#777777"};
  return colors[id % colors.size()];
}

Layer class_markers(std::size_t id, std::string label, Path points, double radius) {
  const Paint paint{.fill = class_color(id),
                    .fill_opacity = 0.9,
                    .stroke = "#ffffff",
                    .stroke_width = radius / 6};
  return markers("points", std::move(label), paint, std::move(points), class_shape(id, radius));
}

Layer class_area(std::size_t id, std::vector<Path> outlines) {
  return areas("region", id, 0.11, std::move(outlines));
}

Layer areas(std::string role, std::size_t color, double opacity, std::vector<Path> outlines) {
  return {.kind = Layer::Kind::areas,
          .role = std::move(role),
          .paint = {.fill = class_color(color), .fill_opacity = opacity},
          .paths = std::move(outlines)};
}

Path rectangle(Point low, Point high) { return {low, {high.x, low.y}, high, {low.x, high.y}}; }

Layer boundary_lines(std::vector<Path> paths, std::string label) {
  return lines("boundary", std::move(label), {.stroke = ink, .stroke_width = 1.8},
               std::move(paths));
}

Layer dashed_lines(std::string role, std::string label, std::vector<Path> paths) {
  return lines(std::move(role), std::move(label),
               {.stroke = faint_ink, .stroke_width = 1.4, .dashed = true}, std::move(paths));
}

Layer crosses(std::string label, Path points, double radius) {
  // An outline that runs out and back along each arm is a cross of two strokes.
  return markers("mistakes", std::move(label), {.stroke = ink, .stroke_width = 0.6 + (radius / 7)},
                 std::move(points), outline(8, 1.3 * radius, 1, 0));
}

Layer rings(std::string role, std::string label, Path points, double radius) {
  return markers(std::move(role), std::move(label), {.stroke = ink, .stroke_width = 1.5},
                 std::move(points), outline(round_corners, (1.4 * radius) + 3));
}

Layer stars(std::string role, std::string label, Path points) {
  return markers(std::move(role), std::move(label), {.fill = ink, .stroke = "#ffffff"},
                 std::move(points), outline(10, 9, 0, 0.45));
}

Layer texts(std::string role, Path points) {
  Layer layer = markers(std::move(role), "", {.fill = ink}, std::move(points), {});
  layer.kind = Layer::Kind::texts;
  return layer;
}

Layer curve(std::size_t id, std::string role, std::string label, Path points) {
  return lines(std::move(role), std::move(label), {.stroke = class_color(id), .stroke_width = 2},
               {std::move(points)});
}

std::string caption(std::string_view name) { return shorten(terminal_safe(name), 32); }

}  // namespace rosenblatt::plot
