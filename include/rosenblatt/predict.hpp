#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "rosenblatt/labels.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// Linear weights that the caller owns, laid out as in LinearRule.
struct LinearView {
  std::span<const double> weights;
  std::span<const double> bias;
};

/// Classes as values of any plain type, such as the caller's own labels.
struct LabelOutput {
  /// The bytes of one value.
  std::size_t size = 0;
  /// A value for each class, and room for one for each row.
  std::span<const std::byte> of_classes{};
  std::span<std::byte> of_rows{};
};

/// Where to put results. Any may be empty.
struct Outputs {
  /// One value for each row and hyperplane, row by row.
  std::span<double> scores{};
  /// A score of 0 is positive; of tied classes the first wins.
  std::span<ClassId> classes{};
  LabelOutput labels{};

  /// The part that belongs to `count` rows from `first` on.
  [[nodiscard]] Outputs slice(std::size_t first, std::size_t count, std::size_t hyperplanes) const;
};

/// Scores are summed left to right, so they have the same bits on every machine, dense or sparse.
/// Throws DataError for the wrong width, a value that is not finite, or overflow.
void apply(const LinearView& rule, const DataView& data, Outputs out, unsigned threads = 0);
void apply(const Model& model, const DataView& data, Outputs out, unsigned threads = 0);

/// Each row's position in `model.classes`.
[[nodiscard]] std::vector<ClassId> predict(const Model& model, const DataView& data,
                                           unsigned threads = 0);
[[nodiscard]] std::vector<double> scores(const Model& model, const DataView& data,
                                         unsigned threads = 0);

/// Signed distances to each hyperplane of a linear model, laid out like the scores.
[[nodiscard]] std::vector<double> distances(const Model& model, const DataView& data);

/// The sum of `-y * score` over the misclassified rows, and over the hyperplanes, each against the
/// rest. `scores` holds the same number of values for each label.
[[nodiscard]] double perceptron_loss(std::span<const double> scores,
                                     std::span<const ClassId> labels);

}  // namespace rosenblatt
