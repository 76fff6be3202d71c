// Chooses which rows a crowded picture shows, and makes their markers.
#include "plot/scatter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "plot/style.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt::plot {
namespace {

constexpr std::size_t most_legend_classes = 14;
constexpr std::size_t most_numbered_rows = 12;

std::size_t cell_along(const Axis& axis, double value, std::size_t cells) {
  const double share = std::clamp((value - axis.low) / (axis.high - axis.low), 0.0, 1.0);
  return std::min(cells - 1, static_cast<std::size_t>(share * static_cast<double>(cells)));
}

/// Adds a row to `shown` for each cell of a square grid in which its kind does not show yet.
void add_outliers(const Figure& figure, const Scatter& scatter, std::size_t cells,
                  std::vector<std::size_t>& shown) {
  std::vector<bool> taken(2 * scatter.classes.size() * cells * cells);
  const auto take = [&](std::size_t row) {
    const std::size_t kind = (2 * static_cast<std::size_t>(scatter.labels[row])) +
                             static_cast<std::size_t>(scatter.wrong(row));
    const std::size_t line = (kind * cells) + cell_along(figure.y, scatter.points[row].y, cells);
    const std::size_t cell = (line * cells) + cell_along(figure.x, scatter.points[row].x, cells);
    const bool fresh = !taken[cell];
    taken[cell] = true;
    return fresh;
  };
  for (const std::size_t row : shown) take(row);
  for (std::size_t row = 0; row < scatter.points.size(); ++row) {
    if (take(row)) shown.push_back(row);
  }
}

}  // namespace

double marker_radius(std::size_t points) {
  return std::clamp(11 / std::pow(static_cast<double>(points), 0.2), 2.2, 6.5);
}

std::vector<std::size_t> rows_to_show(const Figure& figure, const Scatter& scatter,
                                      std::size_t most) {
  const std::size_t rows = scatter.points.size();
  std::vector<std::size_t> sample(rows <= most ? rows : most * 2 / 3);
  std::iota(sample.begin(), sample.end(), std::size_t{0});
  if (rows <= most) return sample;

  // One row from each equal stretch of the data.
  Random random(0);
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const std::size_t first = i * rows / sample.size();
    sample[i] = first + random.below(((i + 1) * rows / sample.size()) - first);
  }
  for (std::size_t cells = 32; cells > 0; cells /= 2) {
    std::vector<std::size_t> shown = sample;
    add_outliers(figure, scatter, cells, shown);
    if (shown.size() <= most) return shown;
  }
  return sample;
}

std::string sample_note(std::size_t shown, std::size_t rows) {
  return fmt::format("Shows {} of {} rows: a sample, and the outliers.", grouped(shown),
                     grouped(rows));
}

std::vector<Layer> class_layers(const Scatter& scatter, std::span<const std::size_t> shown) {
  std::vector<Path> places(scatter.classes.size());
  for (const std::size_t row : shown) {
    places[static_cast<std::size_t>(scatter.labels[row])].push_back(scatter.points[row]);
  }
  std::vector<Layer> layers;
  for (std::size_t k = 0; k < places.size(); ++k) {
    const std::string label = k < most_legend_classes ? caption(scatter.classes[k]) : "";
    layers.push_back(class_markers(k, label, std::move(places[k]), marker_radius(shown.size())));
  }
  return layers;
}

double add_scatter(Figure& figure, const Scatter& scatter) {
  const std::size_t rows = scatter.points.size();
  std::vector<std::size_t> shown = rows_to_show(figure, scatter, most_markers);
  const double radius = marker_radius(shown.size());
  for (Layer& layer : class_layers(scatter, shown)) figure.layers.push_back(std::move(layer));
  if (shown.size() < rows) figure.notes.push_back(sample_note(shown.size(), rows));
  if (scatter.classes.size() > most_legend_classes) {
    figure.notes.push_back(fmt::format("The legend names the first {} of {} classes.",
                                       most_legend_classes, scatter.classes.size()));
  }

  std::erase_if(shown, [&](std::size_t row) { return !scatter.wrong(row); });
  if (!shown.empty()) {
    figure.layers.push_back(crosses("mistake", pick(scatter.points, shown), radius));
  }
  return radius;
}

void add_row_numbers(Figure& figure, std::span<const Point> points,
                     std::span<const std::size_t> rows, const NamedRows& names) {
  if (rows.size() > most_numbered_rows) return;
  Layer layer = texts("row-numbers", pick(points, rows));
  for (const std::size_t row : rows) layer.texts.push_back(std::to_string(names.row_number(row)));
  figure.layers.push_back(std::move(layer));
}

Path pick(std::span<const Point> points, std::span<const std::size_t> rows) {
  Path picked;
  picked.reserve(rows.size());
  for (const std::size_t row : rows) picked.push_back(points[row]);
  return picked;
}

}  // namespace rosenblatt::plot
