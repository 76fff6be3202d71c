// Draws the evidence on separability: the widest margin, or the point that both hulls share.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "plot/projection.hpp"
#include "plot/scatter.hpp"
#include "plot/style.hpp"
#include "plot/view.hpp"
#include "rosenblatt/plot.hpp"
#include "rosenblatt/separability.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt {
namespace plot {
namespace {

/// Andrew's monotone chain.
Path convex_hull(Path points) {
  if (points.size() < 3) return points;
  std::ranges::sort(points, {}, [](Point point) { return std::pair(point.x, point.y); });
  const auto turns_left = [](Point a, Point b, Point c) {
    return (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x);
  };
  Path hull;
  for (int half = 0; half < 2; ++half) {
    const std::size_t kept = hull.size();
    for (const Point point : points) {
      while (hull.size() >= kept + 2 && !turns_left(hull[hull.size() - 2], hull.back(), point)) {
        hull.pop_back();
      }
      hull.push_back(point);
    }
    hull.pop_back();
    std::ranges::reverse(points);
  }
  return hull;
}

Figure margin_figure(const Separability& verdict, const NamedRows& rows, PlotOptions options) {
  if (options.title.empty()) {
    options.title = "Separable, with a margin of " + short_number(verdict.margin, 4);
  }
  const Model widest{.options = Options::defaults(Algorithm::max_margin),
                     .classes = rows.classes,
                     .features = verdict.weights.size(),
                     .rule = LinearRule{verdict.weights, {verdict.bias}},
                     .margins = {{verdict.margin, verdict.support_rows}}};
  return model_figure(widest, rows, options);
}

View view_without_boundary(const NamedRows& rows, const PlotOptions& options) {
  const std::string features = grouped(column_count(rows.data));
  if (const auto axes = feature_axes(rows, options)) {
    View view = feature_view(rows, *axes);
    if (column_count(rows.data) > 2) view.figure.notes = {"Two of " + features + " features."};
    return view;
  }
  const std::vector<double> first = principal_component(rows.data, {});
  View view = projected_view(first, principal_component(rows.data, first),
                             "first principal component", "second principal component");
  view.figure.notes = {fmt::format(
      "A projection of {} features. The hulls meet in all of them, not only here.", features)};
  return view;
}

/// Adds each side's hull, and returns the point that the weights give on that side.
Point add_hull(View& view, const Separability& verdict, const NamedRows& rows, ClassId side) {
  Path corners;
  Point mean;
  for (const WitnessRow& member : verdict.witness) {
    if (rows.labels[member.row] != side) continue;
    const Point point = corners.emplace_back(view.points[member.row]);
    mean = {mean.x + (member.weight * point.x), mean.y + (member.weight * point.y)};
  }
  Layer hull = class_area(static_cast<std::size_t>(side), {convex_hull(std::move(corners))});
  hull.role = "hull";
  hull.paint = {
      .fill = hull.paint.fill, .fill_opacity = 0.2, .stroke = hull.paint.fill, .stroke_width = 2};
  view.figure.layers.push_back(std::move(hull));
  return mean;
}

}  // namespace
}  // namespace plot

Figure verdict_figure(const Separability& verdict, const NamedRows& rows,
                      const PlotOptions& options) {
  plot::check_rows(rows);
  if (rows.classes.size() != 2) {
    throw DataError("a verdict's picture needs two classes; make one of them the positive class");
  }
  if (verdict.verdict == Verdict::separable) return plot::margin_figure(verdict, rows, options);

  std::vector<std::size_t> witness;
  for (const WitnessRow& member : verdict.witness) {
    if (member.row >= rows.labels.size()) throw DataError("the verdict is about other rows");
    witness.push_back(member.row);
  }
  plot::View view = plot::view_without_boundary(rows, options);
  Figure& figure = view.figure;
  const plot::Scatter scatter{view.points, rows.labels, rows.classes};
  if (verdict.verdict == Verdict::undecided) {
    figure.title = "Undecided";
    figure.notes.assign(1, "No margin is wider than " + short_number(verdict.margin_upper_bound));
    plot::add_scatter(figure, scatter);
  } else {
    figure.title = "Not separable: the classes' hulls share a point";
    plot::add_scatter(figure, scatter);
    // The other rows recede, and the witness is drawn again over them.
    for (Layer& layer : figure.layers) layer.paint.fill_opacity = 0.4;
    const Point negative = plot::add_hull(view, verdict, rows, 0);
    const Point positive = plot::add_hull(view, verdict, rows, 1);
    for (Layer& layer : plot::class_layers(scatter, witness)) {
      layer.role = "witness-points";
      layer.label.clear();
      figure.layers.push_back(std::move(layer));
    }
    const double radius = plot::marker_radius(witness.size());
    figure.layers.push_back(
        plot::rings("witness", "witness row", plot::pick(view.points, witness), radius));
    plot::add_row_numbers(figure, view.points, witness, rows);
    // With one feature the classes lie on separate strips, and the point shows on each.
    figure.layers.push_back(plot::stars("common-point", "common point", {negative, positive}));
  }
  if (!options.title.empty()) figure.title = terminal_safe(options.title);
  return std::move(figure);
}

}  // namespace rosenblatt
