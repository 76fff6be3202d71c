// The rows that `auto` works on at one time, in the forms that its parts need.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "model/association/units.hpp"
#include "rosenblatt/labels.hpp"

namespace rosenblatt::association {

/// One for each class, as the options ask.
[[nodiscard]] std::vector<double> class_weights(const Examples& examples, const Options& options,
                                                std::size_t classes);

/// Divides positive weights by their mean, even if their sum is too large for a double.
void scale_to_mean_one(std::span<double> weights);

/// The rows that have any weight, in one of the seed's random orders.
[[nodiscard]] std::vector<RowIndex> shuffled_rows(const Examples& examples, const Options& options,
                                                  std::size_t classes, std::uint64_t stream);

struct TrainingRows {
  /// Reads these rows. `class_weights` has one for each class.
  TrainingRows(const Examples& examples, std::span<const RowIndex> rows,
               std::span<const double> class_weights, std::vector<Variable> variables);

  /// Sets each numeric variable's mean, spread and bounds from the rows.
  void measure(unsigned threads);
  /// Fills `varying` and `numbers` by the variables' means, spreads and bounds.
  void standardise(unsigned threads);

  [[nodiscard]] std::size_t size() const { return labels.size(); }
  /// Equal for rows with equal features.
  [[nodiscard]] std::uint64_t hash(RowIndex row) const;

  std::size_t features;
  std::size_t classes;
  std::size_t hyperplanes;
  std::vector<Variable> variables;
  Cells cells;
  std::vector<ClassId> labels;
  /// Sample weight times class weight, with a mean of 1.
  std::vector<double> weights;

  /// The numeric variables that vary.
  std::vector<std::uint32_t> varying;
  /// Those variables, bounded and standardised, row by row.
  Buffer<double> numbers;
};

/// Moves the rule's means and variances of effects this `share` of the way to those on the sample's
/// first rows. `levels` are those of the rule's binnings.
void measure_effects(AssociationRule& rule, const TrainingRows& sample, const Levels& levels,
                     double share, unsigned threads);

/// Ways to bin a numeric variable: none if it is constant, and two if it has blanks, which go below
/// all numbers in one and above them in the other.
[[nodiscard]] std::vector<Binning> bin_numbers(const TrainingRows& sample, std::uint32_t variable);

/// Ways to put a variable's categories in order: by the rate of some class on `rows`, or at random.
[[nodiscard]] std::vector<Binning> order_categories(const TrainingRows& sample,
                                                    std::uint32_t variable,
                                                    std::span<const RowIndex> rows, Random& random);

}  // namespace rosenblatt::association
