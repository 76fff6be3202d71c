// Figures of a model, its results and its columns, of separability, and of training.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rosenblatt/explain.hpp"
#include "rosenblatt/figure.hpp"
#include "rosenblatt/labels.hpp"
#include "rosenblatt/metrics.hpp"
#include "rosenblatt/model.hpp"
#include "rosenblatt/observer.hpp"

namespace rosenblatt {

struct Separability;

/// Rows, with the words that a table or a picture shows them by. The rows and labels are not owned.
struct NamedRows {
  DataView data;
  /// Positions in `classes`.
  std::span<const ClassId> labels;
  std::vector<std::string> classes;
  /// One for each feature, or none for x1, x2 and so on.
  std::vector<std::string> features;
  /// The number that users know a row by; it rises with the row. The command counts from 1.
  std::function<std::uint64_t(std::size_t)> row_number = [](std::size_t row) { return row; };

  [[nodiscard]] std::string feature_name(std::size_t feature) const;
  [[nodiscard]] std::vector<std::string> feature_names() const;
};

struct PlotOptions {
  /// The two features to put on the axes. Unset, data with more than two is projected so that
  /// every point stays on its own side of the boundary.
  std::optional<std::array<std::size_t, 2>> features;
  /// Empty for one that describes the result.
  std::string title;
  unsigned threads = 0;
};

/// Finds two of a model's features. Each is given by its name, or else by the number, from 1, of
/// its column in the training file. Anything else is an OptionError that lists the names.
[[nodiscard]] std::array<std::size_t, 2> find_features(const Model& model,
                                                       std::span<const std::string> wanted);

/// The rows, the model's boundary or regions, its mistakes, and a `max-margin` model's band and
/// support rows. `rows.classes` begins with the model's classes. With no labels, the rows are
/// marked by their predictions. Throws Interrupted if `observer` cancels.
[[nodiscard]] Figure model_figure(const Model& model, const NamedRows& rows,
                                  const PlotOptions& options = {}, Observer* observer = nullptr);

/// The evidence for a verdict on two classes: the widest margin with its support rows, or the
/// witness with the point that both hulls share.
[[nodiscard]] Figure verdict_figure(const Separability& verdict, const NamedRows& rows,
                                    const PlotOptions& options = {});

/// The updates of each epoch as a share of its steps, and any error on the validation rows.
[[nodiscard]] Figure learning_curve(std::span<const Pass> history, const std::string& title = {});

// Figures of how good a model is. `classes` names the model's classes, then any that only the data
// has. The curves are of the class `only`. By default that is the rarer of two classes; of more,
// each gets a curve against the rest. They throw DataError if the rows cannot give such a curve.

[[nodiscard]] Figure confusion_figure(const Metrics& metrics, std::span<const std::string> classes);
[[nodiscard]] Figure roc_figure(const Metrics& metrics, std::span<const std::string> classes,
                                std::optional<ClassId> only = {});
[[nodiscard]] Figure precision_recall_figure(const Metrics& metrics,
                                             std::span<const std::string> classes,
                                             std::optional<ClassId> only = {});
/// With more than two classes, it is of each row's predicted class.
[[nodiscard]] Figure calibration_figure(const Metrics& metrics,
                                        std::span<const std::string> classes,
                                        std::optional<ClassId> only = {});

/// A bar for each of the most important columns. Throws DataError if `importances(model)` is empty.
[[nodiscard]] Figure importance_figure(const Model& model);
/// What each of these columns, given by `Importance::index`, adds to the score, all on one scale.
/// A number gets a curve and categories get bars. Other kinds of column are left out.
[[nodiscard]] std::vector<Figure> effect_figures(const Model& model,
                                                 std::span<const std::size_t> columns);

}  // namespace rosenblatt
