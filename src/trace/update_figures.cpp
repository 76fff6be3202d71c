// Chooses the plane on which an update is seen, and draws it.
#include "trace/update_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "plot/scatter.hpp"
#include "plot/style.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/trace_output.hpp"
#include "trace/trace_words.hpp"

namespace rosenblatt {
namespace plot {
namespace {

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// The unit vector along what is left of the first candidate that `against` does not span.
std::vector<double> first_direction(std::span<const std::vector<double>> candidates,
                                    std::span<const double> against) {
  for (std::vector<double> vector : candidates) {
    const double whole = std::sqrt(dot(vector, vector));
    const double along = dot(against, vector);
    for (std::size_t j = 0; j < against.size(); ++j) vector[j] -= along * against[j];
    const double length = std::sqrt(dot(vector, vector));
    if (length <= 1e-9 * whole) continue;
    for (double& value : vector) value /= length;
    return vector;
  }
  return candidates.back();
}

}  // namespace

UpdateFigures::UpdateFigures(const NamedRows& rows, std::size_t most_rows)
    : rows_(rows), axes_(feature_axes(rows, {})) {
  // The first lines of a run pass close to the origin.
  View view = feature_view(rows, axes_.value_or(FeatureAxes{0, 1}), Point{});
  shown_ = rows_to_show(view.figure, {view.points, rows.labels, rows.classes}, most_rows);
  shown_data_ = take_rows(rows.data, std::vector<RowIndex>(shown_.begin(), shown_.end()));
  if (axes_) fixed_ = std::move(view);
}

std::vector<double> UpdateFigures::scores(std::span<const double> weights, double bias,
                                          std::size_t also) const {
  const LinearView rule{weights, {&bias, 1}};
  std::vector<double> all(shown_.size() + 1);
  apply(rule, shown_data_.view(), {.scores = std::span(all).first(shown_.size())});
  apply(rule, slice_rows(rows_.data, also, 1), {.scores = std::span(all).last(1)});
  return all;
}

UpdateFigures::Scene UpdateFigures::fixed_scene(const TraceStep& before,
                                                const TraceStep& after) const {
  Scene scene{{fixed_->figure, pick(fixed_->points, shown_)},
              slice(before.weights, before.bias, *axes_, {}),
              slice(after.weights, after.bias, *axes_, {})};
  scene.view.points.push_back(fixed_->points[after.row]);
  return scene;
}

UpdateFigures::Scene UpdateFigures::turning_scene(const TraceStep& before,
                                                  const TraceStep& after) const {
  // Where the weights do not span a plane, as at the start, the first features complete it.
  std::array candidates{after.weights, before.weights, std::vector<double>(after.weights.size()),
                        std::vector<double>(after.weights.size())};
  candidates[2][0] = 1;
  candidates[3][1] = 1;
  const std::vector<double> across = first_direction(candidates, {});
  const std::vector<double> up = first_direction(candidates, across);

  const auto on_plane = [&](const TraceStep& step) {
    return AffineScore{dot(step.weights, across), dot(step.weights, up), step.bias};
  };
  Scene scene{projected_view(scores(across, 0, after.row), scores(up, 0, after.row),
                             "along w after the update", "at right angles to it"),
              on_plane(before), on_plane(after)};
  scene.view.figure.notes = {
      fmt::format("{} features, projected on the plane of w before and after: both lines are true.",
                  grouped(across.size()))};
  return scene;
}

Figure UpdateFigures::figure(const TraceStep& before, const TraceStep& after) const {
  Scene scene = fixed_ ? fixed_scene(before, after) : turning_scene(before, after);
  Figure& figure = scene.view.figure;
  const Path& points = scene.view.points;
  if (shown_.size() < rows_.labels.size()) {
    figure.notes.push_back(sample_note(shown_.size(), rows_.labels.size()));
  }

  const std::vector<double> shown_scores = scores(after.weights, after.bias, after.row);
  std::vector<ClassId> labels;
  Path mistakes;
  for (std::size_t i = 0; i < shown_.size(); ++i) {
    labels.push_back(rows_.labels[shown_[i]]);
    if ((labels[i] == 1 ? shown_scores[i] : -shown_scores[i]) <= 0) mistakes.push_back(points[i]);
  }
  std::vector<std::size_t> positions(shown_.size());
  std::iota(positions.begin(), positions.end(), std::size_t{0});
  const double radius = marker_radius(shown_.size());
  const bool updated = after.update > 0;

  std::vector<Layer>& layers = figure.layers;
  layers = half_planes(figure, scene.after);
  layers.push_back(dashed_lines("before", "line before",
                                zero_line(figure, updated ? scene.before : AffineScore{})));
  layers.push_back(boundary_lines(zero_line(figure, scene.after), "line after"));
  for (Layer& layer : class_layers({points, labels, rows_.classes}, positions)) {
    layers.push_back(std::move(layer));
  }
  // Row numbers appear only where the rows are few, and so all shown.
  add_row_numbers(figure, points, positions, rows_);

  const Path corrected = updated ? Path{points.back()} : Path{};
  const bool hidden = std::ranges::find(shown_, after.row) == shown_.end();
  layers.push_back(class_markers(static_cast<std::size_t>(rows_.labels[after.row]), "",
                                 hidden ? corrected : Path{}, radius));
  layers.back().role = "corrected-point";
  layers.push_back(crosses("mistake", std::move(mistakes), radius));
  layers.push_back(rings("corrected", "row corrected", corrected, radius + 1));
  return std::move(figure);
}

namespace {

class Painter final : public TraceSink {
 public:
  Painter(Figure& figure, std::optional<std::uint64_t> update) : figure_(figure), update_(update) {}

  void begin(const TraceSetup& setup, const TraceStep& start) override {
    rows_ = &setup.rows;
    before_ = after_ = start;
  }

  void step(const TraceStep& step) override {
    if (step.update > update_.value_or(step.update)) return;
    std::swap(before_, after_);
    after_ = step;
  }

  void end(const TraceResult& /*result*/) override {
    if (update_ && *update_ != after_.update) {
      throw OptionError(
          fmt::format("there is no update {}: the run made {}", *update_, after_.update));
    }
    figure_ = UpdateFigures(*rows_, most_markers).figure(before_, after_);
    figure_.title = after_.update == 0 ? "The start"
                                       : fmt::format("Update {}, on row {}", after_.update,
                                                     rows_->row_number(after_.row));
    figure_.notes.insert(figure_.notes.begin(), standing_text(after_));
  }

 private:
  Figure& figure_;
  std::optional<std::uint64_t> update_;
  const NamedRows* rows_ = nullptr;
  TraceStep before_;
  TraceStep after_;
};

}  // namespace
}  // namespace plot

std::unique_ptr<TraceSink> trace_painter(Figure& figure, std::optional<std::uint64_t> update) {
  return std::make_unique<plot::Painter>(figure, update);
}

}  // namespace rosenblatt
