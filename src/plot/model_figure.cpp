// Draws a model's regions, boundary and mistakes over a set of rows.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "plot/projection.hpp"
#include "plot/scatter.hpp"
#include "plot/style.hpp"
#include "plot/view.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/plot.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt {
namespace plot {
namespace {

constexpr std::size_t most_support_rings = 400;

/// What a calibration and a threshold in effect add to each score. With that added, the boundary
/// lies at 0 or where two scores tie, as it does for any other model.
std::vector<double> score_shifts(const Model& model) {
  std::vector<double> shifts(hyperplane_count(model.classes.size()));
  if (!model.calibration || model.calibration->slope <= 0) return shifts;
  const double threshold = model.threshold.value_or(0.5);
  for (std::size_t k = 0; k < shifts.size(); ++k) {
    shifts[k] = (model.calibration->offsets[k] - std::log(threshold / (1 - threshold))) /
                model.calibration->slope;
  }
  return shifts;
}

/// Chooses the view of one model over one set of rows, and fills it in.
class ModelPicture {
 public:
  ModelPicture(const Model& model, const NamedRows& rows, const PlotOptions& options)
      : model_(model),
        rows_(rows),
        options_(options),
        linear_(std::get_if<LinearRule>(&model.rule)),
        width_(hyperplane_count(model.classes.size())),
        shifts_(score_shifts(model)),
        scores_(row_count(rows.data) * width_),
        predictions_(row_count(rows.data)),
        labelled_(!rows.labels.empty()) {
    if (rows_.classes.empty()) rows_.classes = model.classes;
    if (std::ranges::mismatch(model.classes, rows_.classes).in1 != model.classes.end()) {
      throw DataError("the rows' classes must begin with the model's");
    }
    apply(model, rows.data, {scores_, predictions_}, options.threads);
    shift(scores_);
    if (!labelled_) rows_.labels = predictions_;
    // A model that takes blanks has scored them as such, but each row needs a place on the axes.
    filled_ = with_blanks_filled(rows.data);
    if (filled_) rows_.data = filled_->view();
    check_rows(rows_);
  }

  Figure draw() {
    View view = choose_view();
    view.figure.title = options_.title.empty() ? title() : terminal_safe(options_.title);
    if (!labelled_) view.figure.notes.emplace_back("With no labels, rows show their predictions.");
    const double radius =
        add_scatter(view.figure, {view.points, rows_.labels, rows_.classes, predictions_});
    if (!model_.margins.empty()) add_support_rows(view, radius);
    return std::move(view.figure);
  }

 private:
  void shift(std::span<double> scores) const {
    for (std::size_t at = 0; at < scores.size(); ++at) scores[at] += shifts_[at % width_];
  }

  [[nodiscard]] double bias(std::size_t k) const { return linear_->bias[k] + shifts_[k]; }

  [[nodiscard]] std::span<const double> weights(std::size_t k) const {
    return std::span(linear_->weights).subspan(k * model_.features, model_.features);
  }

  [[nodiscard]] double norm(std::size_t k) const {
    double length = 0;
    for (const double weight : weights(k)) length = std::hypot(length, weight);
    return length;
  }

  [[nodiscard]] double score(std::size_t row, std::size_t k) const {
    return scores_[(row * width_) + k];
  }

  [[nodiscard]] std::string title() const {
    const Algorithm algorithm = model_.options.algorithm;
    const std::string name = algorithm == Algorithm::max_margin
                                 ? "widest margin"
                                 : fmt::format("{} perceptron", name_of(algorithm));
    const std::string rows = counted(predictions_.size(), "row");
    if (!labelled_) return fmt::format("The {} on {}", name, rows);
    std::size_t mistakes = 0;
    for (std::size_t row = 0; row < predictions_.size(); ++row) {
      mistakes += predictions_[row] != rows_.labels[row] ? 1 : 0;
    }
    return fmt::format("The {}: {} in {}", name,
                       mistakes == 0 ? "no mistakes" : counted(mistakes, "mistake"), rows);
  }

  [[nodiscard]] View choose_view() const {
    const auto* kernel = std::get_if<KernelRule>(&model_.rule);
    const bool has_features = kernel == nullptr || kernel->kernel != Kernel::precomputed;
    if (!has_features && options_.features) {
      throw OptionError("a precomputed kernel has no features to put on the axes");
    }
    const auto axes = has_features ? feature_axes(rows_, options_) : std::nullopt;
    if (axes) return on_features(*axes);

    View view = width_ == 1 ? along_the_score() : among_the_scores();
    view.figure.notes.insert(
        view.figure.notes.begin(),
        fmt::format("A projection of {} that keeps every row on its true side of the boundary.",
                    counted(model_.features, "feature")));
    return view;
  }

  [[nodiscard]] View on_features(FeatureAxes axes) const {
    View view = feature_view(rows_, axes);
    const std::vector<double> means = feature_means(rows_.data);
    if (model_.features > 2) {
      view.figure.notes = {
          fmt::format("Two of {} features. The boundary is drawn with the others at their means;",
                      grouped(model_.features)),
          "the mistakes are those of the whole model."};
    }
    if (filled_) view.figure.notes.emplace_back("A blank is drawn at its feature's mean.");
    if (linear_ == nullptr) {
      add_traced_regions(view.figure, model_.classes.size(), [&](std::span<const Point> places) {
        return scores_at(places, axes, means);
      });
      return view;
    }
    std::vector<AffineScore> planes;
    planes.reserve(width_);
    for (std::size_t k = 0; k < width_; ++k) {
      planes.push_back(slice(weights(k), bias(k), axes, means));
    }
    add_hyperplanes(view.figure, planes, 1);
    return view;
  }

  [[nodiscard]] std::vector<double> scores_at(std::span<const Point> places, FeatureAxes axes,
                                              std::vector<double> row) const {
    std::vector<double> values;
    for (const Point place : places) {
      row[axes.across] = place.x;
      if (axes.up) row[*axes.up] = place.y;
      values.insert(values.end(), row.begin(), row.end());
    }
    std::vector<double> found = scores(
        model_, DenseView<double>{values.data(), places.size(), row.size()}, options_.threads);
    shift(found);
    return found;
  }

  /// Two classes: the score across, and up, what varies most apart from it.
  [[nodiscard]] View along_the_score() const {
    const double length = linear_ == nullptr ? 0 : norm(0);
    const double unit = length > 0 ? length : 1;
    std::vector<double> across = scores_;
    for (double& value : across) value /= unit;
    const char* const score_name = shifts_[0] == 0 ? "score" : "score, less that of the boundary";
    View view = projected_view(across, principal_component(rows_.data, across),
                               length > 0 ? "signed distance to the boundary" : score_name,
                               "first principal component of the rest", {.x = {0, 0}});
    const bool flat = linear_ != nullptr && length == 0;
    const AffineScore plane = flat ? AffineScore{.offset = bias(0)} : AffineScore{.x = 1};
    add_hyperplanes(view.figure, {&plane, 1}, unit);
    return view;
  }

  /// Three classes: two differences of scores settle the prediction, so the regions are exact.
  /// More: each row's own score against its strongest rival's, which shows the mistakes exactly.
  [[nodiscard]] View among_the_scores() const {
    std::vector<double> across(predictions_.size());
    std::vector<double> up(predictions_.size());
    const Box origin{{0, 0}, {0, 0}};
    if (width_ == 3) {
      for (std::size_t row = 0; row < across.size(); ++row) {
        across[row] = score(row, 1) - score(row, 0);
        up[row] = score(row, 2) - score(row, 0);
      }
      const auto lead = [&](std::size_t k) {
        return fmt::format("score of {} − score of {}", caption(model_.classes[k]),
                           caption(model_.classes[0]));
      };
      View view = projected_view(across, up, lead(1), lead(2), origin);
      add_linear_regions(view.figure,
                         std::array{AffineScore{}, AffineScore{.x = 1}, AffineScore{.y = 1}});
      return view;
    }
    for (std::size_t row = 0; row < across.size(); ++row) {
      const auto all = std::span(scores_).subspan(row * width_, width_);
      const auto own = static_cast<std::size_t>(rows_.labels[row]);
      // A class that the model does not know stands last.
      across[row] = own < width_ ? all[own] : std::ranges::min(all);
      up[row] = std::numeric_limits<double>::lowest();
      for (std::size_t k = 0; k < width_; ++k) {
        if (k != own) up[row] = std::max(up[row], all[k]);
      }
    }
    View view = projected_view(across, up, "score of the row's own class",
                               "score of its strongest rival", origin);
    view.figure.notes.emplace_back("Rows below the diagonal are classified rightly.");
    view.figure.layers.push_back(boundary_lines(zero_line(view.figure, {.x = 1, .y = -1})));
    return view;
  }

  /// `unit` is the model's score where one of `planes` is 1.
  void add_hyperplanes(Figure& figure, std::span<const AffineScore> planes, double unit) const {
    add_linear_regions(figure, planes);
    if (width_ > 1 || linear_ == nullptr) return;
    if (norm(0) == 0) {
      figure.notes.push_back(fmt::format("w = 0, so there is no boundary: all is predicted {}.",
                                         caption(model_.classes[bias(0) >= 0 ? 1 : 0])));
    } else if (zero_line(figure, planes[0]).empty()) {
      figure.notes.emplace_back("The boundary lies outside this view.");
    }
    if (model_.margins.empty()) return;
    const double margin = model_.margins[0].margin;
    add_band(figure, planes[0], margin * norm(0) / unit, fmt::format("margin {:.4g}", margin));
    // The band lightens the regions, and must not lighten the boundary.
    std::ranges::stable_partition(figure.layers,
                                  [](const Layer& layer) { return layer.role != "boundary"; });
  }

  /// These rows need not be the training rows, so a listed row counts only if it is on the margin.
  void add_support_rows(View& view, double radius) const {
    std::vector<std::size_t> support;
    for (std::size_t k = 0; k < width_; ++k) {
      const double reach = model_.margins[k].margin * norm(k);
      for (const RowIndex row : model_.margins[k].support_rows) {
        if (row < predictions_.size() && std::abs(std::abs(score(row, k)) - reach) < reach / 100) {
          support.push_back(row);
        }
      }
    }
    if (support.empty()) return;
    support.resize(std::min(support.size(), most_support_rings));
    view.figure.layers.push_back(
        rings("support", "support row", pick(view.points, support), radius));
    add_row_numbers(view.figure, view.points, support, rows_);
  }

  const Model& model_;
  NamedRows rows_;
  const PlotOptions& options_;
  const LinearRule* linear_;
  std::size_t width_;
  std::vector<double> shifts_;
  std::vector<double> scores_;
  std::vector<ClassId> predictions_;
  bool labelled_;
  std::optional<Matrix> filled_;
};

}  // namespace
}  // namespace plot

Figure model_figure(const Model& model, const NamedRows& rows, const PlotOptions& options) {
  return plot::ModelPicture(model, rows, options).draw();
}

}  // namespace rosenblatt
