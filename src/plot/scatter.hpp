// Marks rows in a figure by their class, and crosses out the mistakes.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "rosenblatt/plot.hpp"

namespace rosenblatt::plot {

/// More would only hide each other, and swell the file.
inline constexpr std::size_t most_markers = 4000;

/// Every row's place in a figure, and what to mark it as.
struct Scatter {
  std::span<const Point> points;
  std::span<const ClassId> labels;
  std::span<const std::string> classes;
  /// One for each row, or none.
  std::span<const ClassId> predictions{};

  [[nodiscard]] bool wrong(std::size_t row) const {
    return !predictions.empty() && predictions[row] != labels[row];
  }
};

/// Smaller as the picture fills up.
[[nodiscard]] double marker_radius(std::size_t points);

/// About `most` rows at the most. A random sample shows the density, and further rows show
/// wherever a class or a mistake would otherwise be missing, so that outliers stay in sight.
[[nodiscard]] std::vector<std::size_t> rows_to_show(const Figure& figure, const Scatter& scatter,
                                                    std::size_t most);

[[nodiscard]] std::string sample_note(std::size_t shown, std::size_t rows);

/// One layer for each class.
[[nodiscard]] std::vector<Layer> class_layers(const Scatter& scatter,
                                              std::span<const std::size_t> shown);

/// Adds the classes and the mistakes, and a note if rows are left out. Returns the markers' radius.
double add_scatter(Figure& figure, const Scatter& scatter);

/// Writes each row's number beside it, if they are few enough to read.
void add_row_numbers(Figure& figure, std::span<const Point> points,
                     std::span<const std::size_t> rows, const NamedRows& names);

[[nodiscard]] Path pick(std::span<const Point> points, std::span<const std::size_t> rows);

}  // namespace rosenblatt::plot
