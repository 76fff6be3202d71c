// The averaged perceptron with a random margin, over a sample's features and association units.
//
//   two classes:  if y score <= m,  w += eta y x,   with m drawn from the logistic distribution
//   more:         g = argmax over k of (score_k + m_k);  if g != y,  w_y += eta x,  w_g -= eta x,
//                 with each m_k drawn from the Gumbel distribution
//
// An update then has the chance 1 - softmax(score)_y, so on average the weights descend the log
// loss, and the scores become log-odds. A fixed margin would say nothing of how sure an answer is.
// Each unit is scaled to the same mean square, so a rare one learns as soon as a common one.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "train/auto/sample.hpp"

namespace rosenblatt::association {

[[nodiscard]] inline std::int32_t nearest_whole(double value) {
  return static_cast<std::int32_t>(value + std::copysign(0.5, value));
}

/// Which weights a perceptron learns.
struct Scope {
  /// Whether the features have weights, besides the units.
  bool linear = false;
  /// A group that has no counts of rows yet gets them from the sample.
  std::vector<Group> groups{};
  /// If not empty, only these features learn, and the bias does not.
  std::span<const std::uint32_t> only_features{};
  /// If not empty, whether each hyperplane learns.
  std::vector<bool> only_hyperplanes{};
  /// The rows that the model has learnt from, besides the sample's.
  std::uint64_t earlier_rows = 0;
};

class Perceptron {
 public:
  /// The weights start at 0, and add to `base`: a score for each hyperplane, either of each row or
  /// shared by all. The sample must outlive it.
  Perceptron(const TrainingRows& sample, const Levels& levels, Scope scope,
             std::vector<double> base);

  struct Counts {
    std::uint64_t steps = 0;
    std::uint64_t updates = 0;
  };

  /// Steps through `rows`, each as often as its weight says, and averages. A row that is wrong at
  /// every step moves its own score by about `rate`.
  Counts epoch(std::span<const RowIndex> rows, double rate, Random& random);

  /// The rows' scores under the present average, base included.
  [[nodiscard]] std::vector<double> scores(std::span<const RowIndex> rows) const;
  /// Sets the present average aside, as the result so far.
  void keep() { kept_ = average_; }
  /// Frees all but the result.
  void finish();

  /// Adds the result's bias and weights of features, times `factor`, in the input's own units.
  void add_linear_part(double factor, AssociationRule& rule) const;
  /// The groups, with the result's weights times `factor`.
  [[nodiscard]] std::vector<Group> groups(double factor) const;

 private:
  struct Weights {
    /// For each hyperplane: the bias, the sample's `numbers`, and then every feature.
    std::vector<double> linear;
    /// In multiples of `resolution`.
    Buffer<std::int32_t> units;
  };

  static constexpr double resolution = 0x1p-20;

  /// These two return the mean square length that they add to a row.
  double prepare_units(const Levels& levels);
  double prepare_features();
  void score(const Weights& weights, RowIndex row, std::int32_t* sums, double* scores) const;
  void update(RowIndex row, std::size_t k, double eta);
  void add_to_average(float share);
  void prefetch_row(RowIndex row) const;

  const TrainingRows& sample_;
  Scope scope_;
  std::vector<double> base_;
  UnitLayout layout_;
  /// For each row, the unit that fires in each group.
  Buffer<std::uint8_t> units_;
  /// The square of each unit's scale, and what an update adds to its weight in this epoch. They are
  /// laid out as for one hyperplane.
  UnitLayout rate_layout_;
  std::vector<float> unit_rates_;
  std::vector<std::int32_t> unit_changes_;
  /// The square of the scale of each feature of a category or a text.
  std::vector<double> entry_rates_;
  /// How many of the sample's `numbers` learn: all or none.
  std::size_t numbers_;
  std::size_t width_;
  double square_length_ = 0;
  double bias_rate_ = 0;
  bool averaging_ = false;
  Weights present_;
  Weights average_;
  Weights kept_;
};

}  // namespace rosenblatt::association
