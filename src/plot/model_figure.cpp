// Draws a model's regions, boundary and mistakes over a set of rows.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/checks.hpp"
#include "data/rows.hpp"
#include "linalg/top_two.hpp"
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
/// The most scores, or features of grid points, that are held at once.
constexpr std::size_t most_values = std::size_t{1} << 20U;

/// How many rows to score between two looks at the observer.
std::size_t rows_per_slice(const Model& model) {
  const std::size_t fitting = 1 + (most_values / hyperplane_count(model.classes.size()));
  // Each call lays out all the weights, which takes as many rows as there are features to repay.
  if (std::holds_alternative<LinearRule>(model.rule)) return std::max(fitting, model.features);
  const bool slow = std::holds_alternative<KernelRule>(model.rule) ||
                    std::holds_alternative<VotedRule>(model.rule);
  return slow ? std::min<std::size_t>(fitting, 960) : fitting;
}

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
  ModelPicture(const Model& model, const NamedRows& rows, const PlotOptions& options,
               Observer* observer)
      : model_(model),
        rows_(rows),
        options_(options),
        observer_(observer),
        linear_(std::get_if<LinearRule>(&model.rule)),
        width_(hyperplane_count(model.classes.size())),
        shifts_(score_shifts(model)),
        predictions_(row_count(rows.data)),
        labelled_(!rows.labels.empty()) {
    if (rows_.classes.empty()) rows_.classes = model.classes;
    if (std::ranges::mismatch(model.classes, rows_.classes).in1 != model.classes.end()) {
      throw DataError("the rows' classes must begin with the model's");
    }
    check_width(rows.data, model.features);
    if (!labelled_) rows_.labels = predictions_;
    // A model that takes blanks scores them as such, but each row needs a place on the axes.
    if (model.options.algorithm == Algorithm::automatic) filled_ = with_blanks_filled(rows.data);
    if (filled_) rows_.data = filled_->view();
    check_rows(rows_);
    score_rows(rows.data);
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
  /// The shifted scores of a few rows.
  [[nodiscard]] std::vector<double> scores_of(const DataView& rows,
                                              std::span<ClassId> classes = {}) const {
    if (observer_ != nullptr && observer_->cancelled()) throw Interrupted();
    std::vector<double> scores(row_count(rows) * width_);
    apply(model_, rows, {scores, classes}, options_.threads);
    for (std::size_t first = 0; first < scores.size(); first += width_) {
      for (std::size_t k = 0; k < width_; ++k) scores[first + k] += shifts_[k];
    }
    return scores;
  }

  /// Predicts each row, and keeps no more of its scores than a projection shows.
  void score_rows(const DataView& data) {
    const std::size_t slice = rows_per_slice(model_);
    for (std::size_t first = 0; first < predictions_.size(); first += slice) {
      const std::size_t count = std::min(slice, predictions_.size() - first);
      const std::vector<double> scores =
          scores_of(slice_rows(data, first, count), std::span(predictions_).subspan(first, count));
      for (std::size_t i = 0; i < count; ++i) {
        project(std::span(scores).subspan(i * width_, width_), rows_.labels[first + i]);
      }
    }
  }

  /// Three classes: two differences of scores settle the prediction, so the regions are exact.
  /// More: the row's own score against its strongest rival's, which shows the mistakes exactly.
  void project(std::span<const double> scores, ClassId label) {
    if (width_ == 1) return across_.push_back(scores[0]);
    if (width_ == 3) {
      across_.push_back(scores[1] - scores[0]);
      up_.push_back(scores[2] - scores[0]);
      return;
    }
    const auto own = static_cast<std::size_t>(label);
    // A class that the model does not know stands last.
    across_.push_back(own < width_ ? scores[own] : std::ranges::min(scores));
    up_.push_back(TopTwo(scores, own).first_score);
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

  [[nodiscard]] double linear_score(std::size_t row, std::size_t k) const {
    double sum = 0;
    for_each_value(rows_.data, row, [&](std::size_t j, double x) { sum += weights(k)[j] * x; });
    return sum + bias(k);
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
    std::vector<double> found;
    std::vector<double> values;
    for (const Point& place : places) {
      row[axes.across] = place.x;
      if (axes.up) row[*axes.up] = place.y;
      values.insert(values.end(), row.begin(), row.end());
      if (values.size() < most_values && &place != &places.back()) continue;
      const std::vector<double> more =
          scores_of(DenseView<double>{values.data(), values.size() / row.size(), row.size()});
      found.insert(found.end(), more.begin(), more.end());
      values.clear();
    }
    return found;
  }

  /// Two classes: the score across, and up, what varies most apart from it.
  [[nodiscard]] View along_the_score() const {
    const double length = linear_ == nullptr ? 0 : norm(0);
    const double unit = length > 0 ? length : 1;
    std::vector<double> across = across_;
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

  [[nodiscard]] View among_the_scores() const {
    const Box origin{{0, 0}, {0, 0}};
    if (width_ == 3) {
      const auto lead = [&](std::size_t k) {
        return fmt::format("score of {} − score of {}", caption(model_.classes[k]),
                           caption(model_.classes[0]));
      };
      View view = projected_view(across_, up_, lead(1), lead(2), origin);
      add_linear_regions(view.figure,
                         std::array{AffineScore{}, AffineScore{.x = 1}, AffineScore{.y = 1}});
      return view;
    }
    View view = projected_view(across_, up_, "score of the row's own class",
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
        if (row < predictions_.size() &&
            std::abs(std::abs(linear_score(row, k)) - reach) < reach / 100) {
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
  Observer* observer_;
  const LinearRule* linear_;
  std::size_t width_;
  std::vector<double> shifts_;
  /// Each row's place among the scores. Two classes have only `across_`.
  std::vector<double> across_;
  std::vector<double> up_;
  std::vector<ClassId> predictions_;
  bool labelled_;
  std::optional<Matrix> filled_;
};

}  // namespace
}  // namespace plot

Figure model_figure(const Model& model, const NamedRows& rows, const PlotOptions& options,
                    Observer* observer) {
  return plot::ModelPicture(model, rows, options, observer).draw();
}

}  // namespace rosenblatt
