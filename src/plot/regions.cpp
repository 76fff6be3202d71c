// Clips polygons for linear scores (Sutherland and Hodgman), and traces contours for others.
#include "plot/regions.hpp"

#include <algorithm>
#include <limits>

#include "plot/contour.hpp"
#include "plot/style.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt::plot {
namespace {

/// The corners of the axes, moved out by a share of their size.
Path corners(const Figure& figure, double outwards = 0) {
  const double across = (figure.x.high - figure.x.low) * outwards;
  const double up = (figure.y.high - figure.y.low) * outwards;
  const Point low{figure.x.low - across, figure.y.low - up};
  const Point high{figure.x.high + across, figure.y.high + up};
  return rectangle(low, high);
}

/// Walks round a convex polygon: its corners where the score is at least 0, and the crossings.
template <class Corner, class Crossing>
void walk(const Path& polygon, const AffineScore& score, Corner corner, Crossing crossing) {
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Point from = polygon[i];
    const Point to = polygon[(i + 1) % polygon.size()];
    const double here = score.at(from);
    const double there = score.at(to);
    if (here >= 0) corner(from);
    if ((here >= 0) == (there >= 0)) continue;
    const double share = here / (here - there);
    crossing(Point{from.x + (share * (to.x - from.x)), from.y + (share * (to.y - from.y))});
  }
}

Path clip(const Path& polygon, const AffineScore& score) {
  Path kept;
  const auto keep = [&](Point point) { kept.push_back(point); };
  walk(polygon, score, keep, keep);
  return kept;
}

std::vector<Path> unless_empty(Path path) {
  if (path.empty()) return {};
  return {std::move(path)};
}

/// Where class `k` has the highest score. Of tied classes the first wins.
Path winning_region(const Figure& figure, std::span<const AffineScore> scores, std::size_t k) {
  // The outline is stroked as the boundary, so its outer sides must fall outside the axes.
  Path region = corners(figure, 0.02);
  for (std::size_t rival = 0; rival < scores.size() && !region.empty(); ++rival) {
    const AffineScore lead = scores[k] - scores[rival];
    if (rival < k && lead.flat() && lead.offset == 0) return {};
    region = clip(region, lead);
  }
  return region;
}

void add_outlined(Figure& figure, std::vector<std::vector<Path>> regions) {
  std::vector<Path> borders;
  for (std::size_t k = 0; k < regions.size(); ++k) {
    // Every border has two sides, so the first class's outline adds nothing.
    for (Path outline : k == 0 ? std::vector<Path>{} : regions[k]) {
      outline.push_back(outline.front());
      borders.push_back(std::move(outline));
    }
    figure.layers.push_back(class_area(k, std::move(regions[k])));
  }
  if (!borders.empty()) figure.layers.push_back(boundary_lines(std::move(borders)));
}

/// The two highest scores at one place. Of tied classes the first wins.
struct Leaders {
  explicit Leaders(std::span<const double> scores) {
    winner = static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin());
    for (std::size_t k = 0; k < scores.size(); ++k) {
      if (k != winner) second = std::max(second, scores[k]);
    }
  }

  std::size_t winner = 0;
  double second = std::numeric_limits<double>::lowest();
};

/// How far class `k` leads its strongest rival: above 0 exactly where it is predicted.
double lead_of(std::span<const double> scores, const Leaders& leaders, std::size_t k) {
  constexpr double tie_break = std::numeric_limits<double>::min();
  if (scores.size() == 1) return k == 1 ? scores[0] + tie_break : -scores[0];
  return k == leaders.winner ? scores[k] - leaders.second + tie_break
                             : scores[k] - scores[leaders.winner];
}

}  // namespace

std::vector<Path> zero_line(const Figure& figure, const AffineScore& score) {
  Path ends;
  walk(corners(figure), score, [](Point) {}, [&](Point point) { ends.push_back(point); });
  return unless_empty(std::move(ends));
}

std::vector<Layer> half_planes(const Figure& figure, const AffineScore& score) {
  const bool all_positive = score.flat() && score.offset >= 0;
  const Path negative = all_positive ? Path{} : clip(corners(figure), AffineScore{} - score);
  return {class_area(0, unless_empty(negative)),
          class_area(1, unless_empty(clip(corners(figure), score)))};
}

void add_linear_regions(Figure& figure, std::span<const AffineScore> scores) {
  if (scores.size() == 1) {
    for (Layer& side : half_planes(figure, scores[0])) figure.layers.push_back(std::move(side));
    const std::vector<Path> line = zero_line(figure, scores[0]);
    if (!line.empty()) figure.layers.push_back(boundary_lines(line));
    return;
  }
  std::vector<std::vector<Path>> regions;
  regions.reserve(scores.size());
  for (std::size_t k = 0; k < scores.size(); ++k) {
    regions.push_back(unless_empty(winning_region(figure, scores, k)));
  }
  add_outlined(figure, std::move(regions));
}

void add_band(Figure& figure, const AffineScore& score, double reach, std::string label) {
  const AffineScore above = score - AffineScore{.offset = -reach};
  const AffineScore below = AffineScore{.offset = reach} - score;
  figure.layers.push_back({.kind = Layer::Kind::areas,
                           .role = "band",
                           .paint = {.fill = "#ffffff", .fill_opacity = 0.7},
                           .paths = unless_empty(clip(clip(corners(figure), above), below))});
  std::vector<Path> edges = zero_line(figure, above);
  for (Path& edge : zero_line(figure, below)) edges.push_back(std::move(edge));
  figure.layers.push_back(dashed_lines("margin", std::move(label), std::move(edges)));
}

void add_traced_regions(Figure& figure, std::size_t classes,
                        const std::function<std::vector<double>(std::span<const Point>)>& score) {
  const Path frame = corners(figure, 0.02);
  const Grid grid{.columns = 160, .rows = 120, .low = frame[0], .high = frame[2]};
  const std::size_t width = hyperplane_count(classes);
  std::vector<double> scores;
  scores.reserve(grid.rows * grid.columns * width);
  Path places(grid.columns);
  for (std::size_t row = 0; row < grid.rows; ++row) {
    for (std::size_t column = 0; column < grid.columns; ++column) {
      places[column] = grid.place((row * grid.columns) + column);
    }
    const std::vector<double> more = score(places);
    scores.insert(scores.end(), more.begin(), more.end());
  }

  std::vector<std::vector<Path>> regions;
  std::vector<double> leads(grid.rows * grid.columns);
  const auto scores_at = [&](std::size_t node) {
    return std::span(scores).subspan(node * width, width);
  };
  std::vector<Leaders> all_leaders;
  all_leaders.reserve(leads.size());
  for (std::size_t node = 0; node < leads.size(); ++node) all_leaders.emplace_back(scores_at(node));
  for (std::size_t k = 0; k < classes; ++k) {
    for (std::size_t node = 0; node < leads.size(); ++node) {
      leads[node] = lead_of(scores_at(node), all_leaders[node], k);
    }
    regions.push_back(outlines_of_positive(grid, leads));
  }
  add_outlined(figure, std::move(regions));
}

}  // namespace rosenblatt::plot
