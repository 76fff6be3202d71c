// Draws how good a model is: its confusion matrix, and its ROC, precision-recall and calibration
// curves.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "plot/axes.hpp"
#include "plot/style.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/plot.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t most_curves = 6;
constexpr std::size_t most_counted_classes = 12;
constexpr std::size_t most_named_classes = 26;
constexpr std::size_t most_cells = 5000;

Axis share_axis(std::string label) {
  return {.label = std::move(label),
          .low = -0.02,
          .high = 1.02,
          .ticks = {{0, "0"}, {0.25, "25%"}, {0.5, "50%"}, {0.75, "75%"}, {1, "100%"}}};
}

Figure share_figure(std::string title, std::string across, std::string up) {
  return {.title = std::move(title),
          .x = share_axis(std::move(across)),
          .y = share_axis(std::move(up)),
          .width = 360,
          .height = 300};
}

/// Leaves out the points that lie within about half a pixel of the one before.
Path without_close_points(const Path& points) {
  Path kept;
  for (const Point& point : points) {
    const bool apart = kept.empty() || std::abs(point.x - kept.back().x) > 0.002 ||
                       std::abs(point.y - kept.back().y) > 0.002;
    if (apart || &point == &points.back()) kept.push_back(point);
  }
  return kept;
}

/// The classes whose curves are drawn, with a note on the choice if there are too many for all.
std::vector<ClassId> classes_to_draw(const Metrics& metrics, std::optional<ClassId> only,
                                     Figure& figure) {
  if (!only && metrics.class_count() == 2) only = metrics.confusion.minority() == 0 ? 0 : 1;
  std::vector<std::pair<double, ClassId>> areas;
  for (ClassId id = 0; std::cmp_less(id, metrics.class_count()); ++id) {
    if (only && id != *only) continue;
    if (const auto area = metrics.auc(id)) areas.emplace_back(*area, id);
  }
  if (areas.empty()) throw DataError("this curve needs rows both of a class and of the others");
  if (areas.size() > most_curves) {
    figure.notes.push_back(fmt::format(
        "Of {} classes: the three of lowest AUC, the median and the highest.", areas.size()));
    std::ranges::sort(areas);
    areas = {areas[0], areas[1], areas[2], areas[areas.size() / 2], areas.back()};
  } else if (areas.size() > 1) {
    figure.notes.emplace_back("Each class against the rest.");
  }
  std::vector<ClassId> chosen(areas.size());
  std::ranges::transform(areas, chosen.begin(), [](const auto& area) { return area.second; });
  return chosen;
}

/// Every other curve is dashed, so that neighbours differ in more than colour.
void add_class_curve(Figure& figure, std::size_t position, const char* role, std::string label,
                     const Path& points) {
  figure.layers.push_back(
      plot::curve(position, role, std::move(label), without_close_points(points)));
  figure.layers.back().paint.dashed = position % 2 == 1;
}

/// Where the model's own answers put one class.
OperatingPoint as_predicted(const Confusion& confusion, ClassId id) {
  const std::uint64_t found = confusion.count(id, id);
  const std::uint64_t false_alarms = confusion.predictions(id) - found;
  return {.true_positives = found,
          .false_positives = false_alarms,
          .false_negatives = confusion.rows(id) - found,
          .true_negatives = confusion.rows() - confusion.rows(id) - false_alarms};
}

void check_names(const Metrics& metrics, std::span<const std::string> classes) {
  if (metrics.confusion.rows() == 0) throw DataError("there are no rows to draw the results of");
  if (classes.size() < metrics.class_count()) throw DataError("each class needs a name");
}

/// Right answers are blue and mistakes orange, deeper as they take more of their class's rows.
void add_cells(Figure& figure, const Confusion& confusion, std::size_t count) {
  constexpr std::size_t shades = 8;
  std::array<std::array<std::vector<Path>, shades>, 2> squares;
  std::vector<Confusion::Cell> cells = confusion.mistakes();
  cells.resize(std::min(cells.size(), most_cells));
  for (ClassId id = 0; std::cmp_less(id, count); ++id) {
    if (confusion.count(id, id) > 0) cells.push_back({id, id, confusion.count(id, id)});
  }
  std::array counts{plot::texts("counts", {}), plot::texts("counts", {})};
  counts[1].paint.fill = "#ffffff";
  // Cells get a gap between them while they are large, and never shrink below two pixels.
  const double half = count > most_named_classes
                          ? std::max(0.5, static_cast<double>(count) / figure.width)
                          : 0.5 - (static_cast<double>(count) / figure.width);
  for (const auto& [actual, predicted, rows] : cells) {
    const double share = static_cast<double>(rows) / static_cast<double>(confusion.rows(actual));
    const std::size_t shade =
        std::min(static_cast<std::size_t>(std::sqrt(share) * shades), shades - 1);
    const Point at{static_cast<double>(predicted), -static_cast<double>(actual)};
    squares[actual == predicted ? 0 : 1][shade].push_back(
        plot::rectangle({at.x - half, at.y - half}, {at.x + half, at.y + half}));
    Layer& ink = counts[actual == predicted && shade >= 6 ? 1 : 0];
    ink.paths[0].push_back(at);
    ink.texts.push_back(count > 5 && rows > 9999 ? fmt::format("{}k", rows / 1000) : grouped(rows));
  }
  // Tiny cells need more colour to be seen.
  const double palest = count > most_named_classes ? 0.7 : 0.1;
  for (std::size_t side = 0; side < squares.size(); ++side) {
    for (std::size_t shade = 0; shade < shades; ++shade) {
      const double depth = std::pow(static_cast<double>(shade) / (shades - 1), 1.5);
      figure.layers.push_back(plot::areas(side == 0 ? "right" : "wrong", side,
                                          palest + ((1 - palest) * depth),
                                          std::move(squares[side][shade])));
    }
  }
  if (count > most_counted_classes) return;
  for (Layer& layer : counts) {
    layer.anchor = Layer::Anchor::centre;
    figure.layers.push_back(std::move(layer));
  }
}

/// Names stand down the side. Where they do not fit along the foot too, numbers stand for them.
void name_classes(Figure& figure, std::span<const std::string> classes) {
  if (classes.size() > most_named_classes) {
    figure.notes.push_back(fmt::format("{} classes, in sorted order.", grouped(classes.size())));
    return;
  }
  const auto room = static_cast<std::size_t>(figure.width / 7.5) / classes.size();
  const bool numbered = room < 10 && std::ranges::any_of(
                                         classes,
                                         [&](const std::string& name) {
                                           return display_width(plot::caption(name)) > room;
                                         });
  for (std::size_t id = 0; id < classes.size(); ++id) {
    const std::string name = plot::caption(classes[id]);
    const auto at = static_cast<double>(id);
    figure.x.ticks.push_back({at, numbered ? std::to_string(id + 1) : shorten(name, room)});
    figure.y.ticks.push_back(
        {-at, shorten(name, 16) + (numbered ? fmt::format(" ({})", id + 1) : "")});
  }
}

}  // namespace

Figure confusion_figure(const Metrics& metrics, std::span<const std::string> classes) {
  check_names(metrics, classes);
  const auto count = static_cast<double>(classes.size());
  const double side = std::clamp(34 * count, 290.0, 440.0);
  Figure figure{.title = "Confusion matrix",
                .notes = {"Blue is right, orange wrong; darker is more of the class."},
                .x = {.label = "predicted", .low = -0.5, .high = count - 0.5, .grid = false},
                .y = {.label = "true", .low = 0.5 - count, .high = 0.5, .grid = false},
                .width = side,
                .height = count <= 4 ? 200 : side};
  name_classes(figure, classes);
  add_cells(figure, metrics.confusion, classes.size());
  return figure;
}

Figure roc_figure(const Metrics& metrics, std::span<const std::string> classes,
                  std::optional<ClassId> only) {
  check_names(metrics, classes);
  Figure figure =
      share_figure("ROC curve", "false positive rate: other rows flagged", "recall: rows found");
  const std::vector<ClassId> chosen = classes_to_draw(metrics, only, figure);
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    const std::vector<OperatingPoint> curve = metrics.curve(chosen[at]);
    Path points{{0, 0}};
    for (const OperatingPoint& point : curve) {
      points.push_back({point.false_positive_rate(), point.recall()});
    }
    add_class_curve(
        figure, at, "roc",
        fmt::format("{}: AUC {:.3f}", plot::caption(classes[chosen[at]]), *area_under_roc(curve)),
        points);
  }
  figure.layers.push_back(plot::dashed_lines("chance", "chance", {{{0, 0}, {1, 1}}}));
  if (chosen.size() == 1) {
    const OperatingPoint now = as_predicted(metrics.confusion, chosen[0]);
    figure.layers.push_back(plot::rings("threshold", "the model's answers",
                                        {{now.false_positive_rate(), now.recall()}}, 1.5));
  }
  return figure;
}

Figure precision_recall_figure(const Metrics& metrics, std::span<const std::string> classes,
                               std::optional<ClassId> only) {
  check_names(metrics, classes);
  Figure figure =
      share_figure("Precision and recall", "recall: rows found", "precision: flags that are right");
  const std::vector<ClassId> chosen = classes_to_draw(metrics, only, figure);
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    const std::vector<OperatingPoint> curve = metrics.curve(chosen[at]);
    // A staircase, since a straight line between two thresholds would overstate the precision.
    Path points;
    double recall = 0;
    for (const OperatingPoint& point : curve) {
      if (point.recall() == recall) continue;
      points.insert(points.end(),
                    {{recall, point.precision()}, {point.recall(), point.precision()}});
      recall = point.recall();
    }
    add_class_curve(figure, at, "precision-recall",
                    fmt::format("{}: average precision {:.3f}", plot::caption(classes[chosen[at]]),
                                average_precision(curve)),
                    points);
  }
  if (chosen.size() > 1) return figure;
  const double share = static_cast<double>(metrics.confusion.rows(chosen[0])) /
                       static_cast<double>(metrics.confusion.rows());
  figure.layers.push_back(plot::dashed_lines("chance", "chance", {{{0, share}, {1, share}}}));
  const OperatingPoint now = as_predicted(metrics.confusion, chosen[0]);
  if (now.true_positives + now.false_positives > 0) {
    figure.layers.push_back(
        plot::rings("threshold", "the model's answers", {{now.recall(), now.precision()}}, 1.5));
  }
  return figure;
}

Figure calibration_figure(const Metrics& metrics, std::span<const std::string> classes,
                          std::optional<ClassId> only) {
  check_names(metrics, classes);
  if (!metrics.log_loss()) throw DataError("a calibration curve needs a model with probabilities");
  const ClassId id = only.value_or(metrics.confusion.minority() == 0 ? 0 : 1);
  const std::string of =
      metrics.class_count() == 2 ? plot::caption(classes[id]) : "the predicted class";
  Figure figure =
      share_figure("Calibration", "probability given to " + of, "how often it was true");
  figure.layers.push_back(plot::dashed_lines("ideal", "ideal", {{{0, 0}, {1, 1}}}));
  Path points;
  std::vector<Path> intervals;
  for (const CalibrationBin& bin : metrics.calibration(id)) {
    points.push_back({bin.predicted, bin.observed});
    // Wilson's interval, which stays honest for a few rows or a share near 0 or 1.
    const double pull = 1.96 * 1.96 / static_cast<double>(bin.rows);
    const double middle = (bin.observed + (pull / 2)) / (1 + pull);
    const double reach =
        std::sqrt(pull * ((bin.observed * (1 - bin.observed)) + (pull / 4))) / (1 + pull);
    intervals.push_back({{bin.predicted, middle - reach}, {bin.predicted, middle + reach}});
  }
  figure.layers.push_back({.role = "intervals",
                           .label = "95% interval",
                           .paint = {.stroke = "#9cc7e0", .stroke_width = 2},
                           .paths = std::move(intervals)});
  figure.layers.push_back(plot::class_markers(0, "rows of about one probability", points, 4.5));
  return figure;
}

}  // namespace rosenblatt
