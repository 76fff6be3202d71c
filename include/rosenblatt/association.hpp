// The rule that `auto` learns: a hyperplane over the features and over fixed association units.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "rosenblatt/options.hpp"

namespace rosenblatt {

/// Score k is `bias[k] + weights[k] . x`, plus the weight of the one unit that fires in each group.
/// Scores are log-odds. A number may be NaN, for a blank.
struct AssociationRule {
  /// The weights of units are whole multiples of this, so their sum is exact in any order.
  static constexpr double resolution = 0x1p-14;
  static constexpr std::size_t most_tests = 8;
  static constexpr std::size_t most_cuts = 253;

  struct Variable : FeatureGroup {
    static constexpr double unbounded = std::numeric_limits<double>::max();

    /// In the linear part, a number is held between `low` and `high`, and a blank counts as `mean`.
    double low = -unbounded;
    double high = unbounded;
    double mean = 0;
    /// The standard deviation of the number, so held, over the training rows.
    double spread = 0;

    bool operator==(const Variable&) const = default;
  };

  /// Turns a variable into a level from 0 to 255.
  struct Binning {
    std::uint32_t variable = 0;
    /// A number's level is 1 more than the count of these, rising, that it exceeds.
    std::vector<double> cuts;
    /// The level of each category. Any further category counts as a blank.
    std::vector<std::uint8_t> levels;
    std::uint8_t blank = 0;

    bool operator==(const Binning&) const = default;
  };

  /// Whether a binning gives more than `level`.
  struct Test {
    std::uint32_t binning = 0;
    std::uint8_t level = 0;

    bool operator==(const Test&) const = default;
  };

  /// The outcomes of the tests, read as a binary number from the first, pick the unit that fires.
  struct Group {
    std::vector<Test> tests;
    /// For each unit, one for each hyperplane.
    std::vector<std::int32_t> weights;
    /// For each unit, how many of a sample of the training rows fired it.
    std::vector<std::uint32_t> rows;

    bool operator==(const Group&) const = default;
  };

  /// They cover the features, in order.
  std::vector<Variable> variables;
  /// One row for each hyperplane, end to end, in the input's own units.
  std::vector<double> weights;
  std::vector<double> bias;
  std::vector<Binning> binnings;
  std::vector<Group> groups;

  /// The mean and variance of what each variable adds to a training row's score: one row for each
  /// hyperplane, end to end.
  std::vector<double> effect_means;
  std::vector<double> effect_variances;
  /// The training rows so far, which decides how much further rows may change.
  std::uint64_t rows = 0;

  [[nodiscard]] std::size_t features() const { return weights.size() / bias.size(); }
  bool operator==(const AssociationRule&) const = default;
};

}  // namespace rosenblatt
