// Makes the tests of association units: at random, or where the scores so far are most wrong.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "train/auto/sample.hpp"

namespace rosenblatt::association {

class MistakeSearch;

/// A group has between these many tests.
struct Depths {
  std::size_t least;
  std::size_t most;
};

class GroupMaker {
 public:
  /// Tests use the `usable` ones of `binnings`, whose columns are `levels`, and only `rows` guide
  /// them. All of these must outlive it.
  GroupMaker(const TrainingRows& sample, std::span<const Binning> binnings, const Levels& levels,
             std::span<const std::uint32_t> usable, std::span<const RowIndex> rows, Random& random);

  /// Groups that each test one variable, and so add up to a curve for each.
  [[nodiscard]] std::vector<Group> additive();
  /// From now on, draws each variable by the spread of its effect in these trained groups.
  void weigh_variables(std::span<const Group> additive);

  [[nodiscard]] std::vector<Group> at_random(std::size_t count, Depths depths);
  /// Each test is the best that a few variables offer against the mistakes that the earlier groups
  /// leave, starting from the scores in `prior`.
  [[nodiscard]] std::vector<Group> from_mistakes(std::size_t count, Depths depths,
                                                 std::span<const double> prior);

 private:
  // Variables are counted by their place in `choices_`.
  [[nodiscard]] std::size_t draw_variable();
  [[nodiscard]] std::uint32_t draw_binning(std::size_t variable);
  [[nodiscard]] Test draw_test(std::size_t choice);
  [[nodiscard]] std::size_t draw_depth(Depths depths);
  template <class DrawVariable>
  [[nodiscard]] Group random_group(Depths depths, DrawVariable draw);
  /// `gain` is the group's so far. The variable's `credits` grow with what its test adds.
  void add_best_test(MistakeSearch& search, Group& group, float& gain, std::span<double> credits);

  const TrainingRows& sample_;
  std::span<const Binning> binnings_;
  const Levels& levels_;
  std::span<const RowIndex> rows_;
  Random& random_;
  /// The binnings of each variable that has any, and the running total of the variables' chances.
  std::vector<std::vector<std::uint32_t>> choices_;
  std::vector<double> chances_;
  /// The highest level of each binning.
  std::vector<std::uint8_t> tops_;
};

}  // namespace rosenblatt::association
