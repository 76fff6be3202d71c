// Marching squares: an outline crosses a cell's side where its two ends differ in sign.
#include "plot/contour.hpp"

#include <array>
#include <map>
#include <utility>

namespace rosenblatt::plot {
namespace {

/// A side of a cell that an outline crosses: its node inside, then its node outside.
using Crossing = std::pair<std::size_t, std::size_t>;

std::vector<bool> inside_nodes(const Grid& grid, std::span<const double> values) {
  std::vector<bool> inside(values.size());
  for (std::size_t row = 1; row + 1 < grid.rows; ++row) {
    for (std::size_t column = 1; column + 1 < grid.columns; ++column) {
      const std::size_t node = (row * grid.columns) + column;
      inside[node] = values[node] > 0;
    }
  }
  return inside;
}

/// Going round each cell, links the side that leaves the region to the next side that enters it.
std::map<Crossing, Crossing> link_crossings(const Grid& grid, const std::vector<bool>& inside) {
  std::map<Crossing, Crossing> next;
  for (std::size_t node = 0; node + grid.columns < inside.size(); ++node) {
    if ((node + 1) % grid.columns == 0) continue;
    const std::array cell{node, node + 1, node + 1 + grid.columns, node + grid.columns};
    const auto corner = [&](std::size_t turns) { return cell[turns % cell.size()]; };
    for (std::size_t leave = 0; leave < cell.size(); ++leave) {
      if (!inside[corner(leave)] || inside[corner(leave + 1)]) continue;
      std::size_t enter = leave + 2;
      while (!inside[corner(enter)]) ++enter;
      next[{corner(leave), corner(leave + 1)}] = {corner(enter), corner(enter - 1)};
    }
  }
  return next;
}

Point place_of(const Grid& grid, std::span<const double> values, Crossing crossing) {
  const auto [in, out] = crossing;
  const double share = values[out] > 0 ? 1 : values[in] / (values[in] - values[out]);
  const Point from = grid.place(in);
  const Point to = grid.place(out);
  return {from.x + (share * (to.x - from.x)), from.y + (share * (to.y - from.y))};
}

}  // namespace

Point Grid::place(std::size_t node) const {
  const std::size_t row = node / columns;
  const double across = static_cast<double>(node % columns) / static_cast<double>(columns - 1);
  const double up = static_cast<double>(row) / static_cast<double>(rows - 1);
  return {low.x + (across * (high.x - low.x)), low.y + (up * (high.y - low.y))};
}

std::vector<Path> outlines_of_positive(const Grid& grid, std::span<const double> values) {
  std::map<Crossing, Crossing> next = link_crossings(grid, inside_nodes(grid, values));
  std::vector<Path> outlines;
  while (!next.empty()) {
    Path& outline = outlines.emplace_back();
    for (auto link = next.begin(); link != next.end();) {
      outline.push_back(place_of(grid, values, link->first));
      const Crossing onward = link->second;
      next.erase(link);
      link = next.find(onward);
    }
  }
  return outlines;
}

}  // namespace rosenblatt::plot
