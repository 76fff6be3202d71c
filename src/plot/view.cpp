// Checks the rows, finds the features to show, and sets the axes around them.
#include "plot/view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/rows.hpp"
#include "plot/style.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/text_table.hpp"

namespace rosenblatt {
namespace plot {
namespace {

constexpr double ticks_across = 7;
constexpr double ticks_up = 6;

void include_if_near(Range& range, double value) {
  const double span = range.span();
  if (value < range.low - span || value > range.high + span) return;
  range.include(value - (span / 4));
  range.include(value + (span / 4));
}

Axis class_strips(const NamedRows& rows) {
  const std::size_t classes = rows.classes.size();
  Axis axis{.label = "class", .low = -0.75, .high = static_cast<double>(classes) - 0.25};
  for (std::size_t k = 0; k < classes; k += 1 + (classes / 25)) {
    axis.ticks.push_back({static_cast<double>(k), caption(rows.classes[k])});
  }
  return axis;
}

}  // namespace

void check_shape(const NamedRows& rows) {
  const std::size_t count = row_count(rows.data);
  const std::size_t width = column_count(rows.data);
  if (count == 0 || width == 0) throw DataError("the data has no rows or no features");
  if (rows.labels.size() != count) {
    throw DataError(fmt::format("there are {} rows but {} labels", count, rows.labels.size()));
  }
  if (!rows.features.empty() && rows.features.size() != width) {
    throw DataError(fmt::format("there are {} features but {} names", width, rows.features.size()));
  }
  const auto [lowest, highest] = std::ranges::minmax(rows.labels);
  if (lowest < 0 || static_cast<std::size_t>(highest) >= rows.classes.size()) {
    throw DataError("a label is not among the classes");
  }
}

void check_rows(const NamedRows& rows) {
  check_shape(rows);
  check_values(rows.data);
}

std::optional<FeatureAxes> feature_axes(const NamedRows& rows, const PlotOptions& options) {
  const std::size_t width = column_count(rows.data);
  if (options.features) {
    const auto [across, up] = *options.features;
    if (across == up || std::max(across, up) >= width) {
      throw OptionError(fmt::format("choose two different features of the {} there are", width));
    }
    return FeatureAxes{across, up};
  }
  if (width > 2) return std::nullopt;
  return width == 2 ? FeatureAxes{0, 1} : FeatureAxes{};
}

View feature_view(const NamedRows& rows, FeatureAxes axes, std::optional<Point> also) {
  View view{.points = Path(row_count(rows.data))};
  for (std::size_t row = 0; row < view.points.size(); ++row) {
    Point& point = view.points[row];
    if (!axes.up) point.y = rows.labels[row];
    for_each_value(rows.data, row, [&](std::size_t feature, double value) {
      if (feature == axes.across) point.x = value;
      if (feature == axes.up) point.y = value;
    });
  }
  Box box = box_around(view.points);
  if (also) {
    include_if_near(box.x, also->x);
    include_if_near(box.y, also->y);
  }
  box = {padded(box.x), padded(box.y)};
  if (axes.up) box = with_equal_units(box, view.figure);
  view.figure.x = make_axis(caption(rows.feature_name(axes.across)), box.x, ticks_across);
  view.figure.y = axes.up ? make_axis(caption(rows.feature_name(*axes.up)), box.y, ticks_up)
                          : class_strips(rows);
  return view;
}

View projected_view(std::span<const double> across, std::span<const double> up,
                    std::string across_label, std::string up_label, Box also) {
  View view{.points = Path(across.size())};
  for (std::size_t row = 0; row < across.size(); ++row) {
    view.points[row] = {across[row], up[row]};
    also.include(view.points[row]);
  }
  view.figure.x = make_axis(std::move(across_label), padded(also.x), ticks_across);
  view.figure.y = make_axis(std::move(up_label), padded(also.y), ticks_up);
  return view;
}

AffineScore slice(std::span<const double> weights, double bias, FeatureAxes axes,
                  std::span<const double> held) {
  AffineScore slope{weights[axes.across], axes.up ? weights[*axes.up] : 0, bias};
  for (std::size_t j = 0; j < held.size(); ++j) {
    if (j != axes.across && j != axes.up) slope.offset += weights[j] * held[j];
  }
  return slope;
}

}  // namespace plot

namespace {

/// The training file's column, from 1, of each feature; 0 for a category, which is only part of
/// one.
std::vector<std::size_t> column_numbers(const Model& model) {
  const std::string& layout = model.schema.layout;
  std::vector<std::size_t> numbers;
  auto column = model.schema.columns.begin();
  for (std::size_t at = 0; at < layout.size(); ++at) {
    if (layout[at] != 'f') continue;
    if (column->kind == Column::Kind::number) numbers.push_back(at + 1);
    numbers.resize(numbers.size() + column->categories.size() + column->terms.size());
    ++column;
  }
  while (numbers.size() < model.features) numbers.push_back(numbers.size() + 1);
  return numbers;
}

}  // namespace

std::string NamedRows::feature_name(std::size_t feature) const {
  return features.empty() ? fmt::format("x{}", feature + 1) : features[feature];
}

std::vector<std::string> NamedRows::feature_names() const {
  std::vector<std::string> all(column_count(data));
  for (std::size_t feature = 0; feature < all.size(); ++feature)
    all[feature] = feature_name(feature);
  return all;
}

std::array<std::size_t, 2> find_features(const Model& model, std::span<const std::string> wanted) {
  if (wanted.size() != 2) {
    throw OptionError(fmt::format("a picture needs two features, not {}", wanted.size()));
  }
  const std::vector<std::string> names = feature_names(model.schema, model.features);
  const std::vector<std::size_t> columns = column_numbers(model);
  const auto find = [&](const std::string& name) {
    const auto named = std::ranges::find(names, name);
    if (named != names.end()) return static_cast<std::size_t>(named - names.begin());
    for (std::size_t feature = 0; feature < names.size(); ++feature) {
      if (columns[feature] != 0 && name == std::to_string(columns[feature])) return feature;
    }
    throw OptionError(fmt::format("there is no feature '{}'; there are {}", name, listed(names)));
  };
  return {find(wanted[0]), find(wanted[1])};
}

}  // namespace rosenblatt
