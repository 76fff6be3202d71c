// Draws the updates and the validation errors of each epoch.
#include <fmt/format.h>

#include <algorithm>

#include "base/buffer.hpp"
#include "plot/axes.hpp"
#include "plot/style.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/plot.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/train.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t most_stretches = 400;
constexpr std::size_t most_marked_epochs = 40;

/// Keeps the ends, and the lowest and the highest point of each stretch, which looks the same.
Path thinned(const Path& points) {
  const std::size_t length = divide_up(points.size(), most_stretches);
  if (length <= 2) return points;
  Path kept{points.front()};
  for (std::size_t first = 0; first < points.size(); first += length) {
    const auto stretch = std::span(points).subspan(first, std::min(length, points.size() - first));
    const auto [low, high] = std::ranges::minmax_element(stretch, {}, &Point::y);
    kept.push_back(*std::min(low, high));
    kept.push_back(*std::max(low, high));
  }
  kept.push_back(points.back());
  return kept;
}

std::string ending(std::span<const Pass> history) {
  if (history.size() == Report::longest_history) {
    return fmt::format("Only the first {} epochs are recorded.", grouped(history.size()));
  }
  return fmt::format("{} in epoch {}, the last.", counted(history.back().updates, "update"),
                     grouped(history.size()));
}

void add_series(Figure& figure, std::size_t id, const char* role, const char* label,
                const Path& points) {
  if (points.empty()) return;
  const bool marked = points.size() <= most_marked_epochs;
  figure.layers.push_back(plot::curve(id, role, marked ? "" : label, thinned(points)));
  figure.layers.back().paint.dashed = id > 0;
  if (marked) figure.layers.push_back(plot::class_markers(id, label, points, 4));
}

}  // namespace

Figure learning_curve(std::span<const Pass> history, const std::string& title) {
  if (history.empty()) throw DataError("no epoch was run, so there is no learning curve to draw");
  Path updates;
  Path errors;
  for (const Pass& epoch : history) {
    const auto number = static_cast<double>(updates.size() + 1);
    const auto steps = static_cast<double>(std::max<std::uint64_t>(epoch.steps, 1));
    updates.push_back({number, 100 * static_cast<double>(epoch.updates) / steps});
    if (epoch.validation_accuracy)
      errors.push_back({number, 100 * (1 - *epoch.validation_accuracy)});
  }

  plot::Box box = plot::box_around(updates);
  for (const Point error : errors) box.include(error);
  const double top = box.y.high > 0 ? box.y.high : 1;
  Figure figure{.title = title.empty() ? "Learning curve" : terminal_safe(title),
                .notes = {ending(history)},
                .x = plot::make_axis("epoch", plot::padded(box.x), 7, 1),
                .y = plot::make_axis("per 100 rows", {-0.03 * top, 1.06 * top}, 6),
                .height = 320};
  add_series(figure, 0, "updates", "updates", updates);
  add_series(figure, 1, "validation", "validation errors", errors);
  return figure;
}

}  // namespace rosenblatt
