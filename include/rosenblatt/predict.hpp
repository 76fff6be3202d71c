// Applies a model to rows: scores, probabilities and classes.
#pragma once

#include <cstddef>
#include <optional>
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
  /// A score of 0 is positive; of tied classes the first wins. A model with a calibration goes by
  /// its probabilities, and by its threshold if it has one.
  std::span<ClassId> classes{};
  LabelOutput labels{};
  /// One value for each row and class, row by row. Only a model with a calibration has them.
  std::span<double> probabilities{};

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

/// One for each row and class, row by row. Throws OptionError for a model without a calibration.
[[nodiscard]] std::vector<double> probabilities(const Model& model, const DataView& data,
                                                unsigned threads = 0);
/// Only that check.
void check_probabilities(const Model& model);
/// Probabilities from scores that are at hand. For two classes, `out` is twice as long as `scores`.
void to_probabilities(const Calibration& calibration, std::span<const double> scores,
                      std::span<double> out);

/// Makes the model predict its positive class where that class's probability is at least this.
/// Throws OptionError unless it has two classes and a calibration, and 0 < probability < 1.
void set_threshold(Model& model, double probability);
/// As much of that check as can be made before there is a model.
void check_threshold(double probability, std::size_t classes = 2);

/// The model's w and b in the input's own units, if it has them: those of a linear rule, or those
/// that the dual form with the linear kernel adds up to.
[[nodiscard]] std::optional<LinearRule> linear_form(const Model& model);

/// Signed distances to each hyperplane of a linear model, laid out like the scores.
[[nodiscard]] std::vector<double> distances(const Model& model, const DataView& data);

/// The sum of `-y * score` over the misclassified rows, and over the hyperplanes, each against the
/// rest. `scores` holds the same number of values for each label.
[[nodiscard]] double perceptron_loss(std::span<const double> scores,
                                     std::span<const ClassId> labels);

}  // namespace rosenblatt
