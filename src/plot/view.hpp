// Where rows fall in a picture: on two of their features, or on a projection.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plot/axes.hpp"
#include "plot/regions.hpp"
#include "rosenblatt/plot.hpp"

namespace rosenblatt::plot {

/// A figure with its axes set, and where each row falls in it.
struct View {
  Figure figure;
  Path points;
};

/// The features on the two axes. A lone feature has one strip for each class.
struct FeatureAxes {
  std::size_t across = 0;
  std::optional<std::size_t> up;
};

/// Throws DataError unless there are rows, with one label each, within the classes.
void check_shape(const NamedRows& rows);
/// Also checks the values.
void check_rows(const NamedRows& rows);

/// Those that were asked for, or all if there are at most two. Otherwise the rows need projecting.
[[nodiscard]] std::optional<FeatureAxes> feature_axes(const NamedRows& rows,
                                                      const PlotOptions& options);

/// `also` is a further place to keep in sight, unless it is far off.
[[nodiscard]] View feature_view(const NamedRows& rows, FeatureAxes axes,
                                std::optional<Point> also = {});

/// Rows at places worked out elsewhere. The axes take in the box `also` as well.
[[nodiscard]] View projected_view(std::span<const double> across, std::span<const double> up,
                                  std::string across_label, std::string up_label, Box also = {});

/// A hyperplane's score over the two axes, with the other features as they are in `held`.
[[nodiscard]] AffineScore slice(std::span<const double> weights, double bias, FeatureAxes axes,
                                std::span<const double> held);

}  // namespace rosenblatt::plot
