// Finds the test that best sets apart the rows whose scores are too high from those too low.
//
// A test is judged by how much of the log loss its group could then remove:
//
//   gain = sum over units of (sum of y - p)^2 / (smoothing + sum of p (1 - p))
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "train/auto/row_errors.hpp"
#include "train/auto/sample.hpp"

namespace rosenblatt::association {

/// Holds every row's class probabilities, as they would be after a short Newton step on each group
/// so far. That keeps later groups from going after the same mistakes.
class MistakeSearch {
 public:
  /// Only `rows` count, and they start from the scores in `prior`. The levels must outlive it.
  MistakeSearch(const TrainingRows& sample, const Levels& levels, std::span<const RowIndex> rows,
                std::span<const double> prior);

  /// Starts a group for one class, on about `count` rows that are drawn by their errors on it.
  void begin_group(ClassId positive, std::size_t count, Random& random);

  struct Split {
    Test test;
    float gain = -1;
  };

  /// The best next test on one binning, whose highest level is `top`.
  [[nodiscard]] Split best_split(std::uint32_t binning, unsigned top, Random& random);
  void add_test(Test test);
  /// Moves each row's probability part of the way that its unit calls for.
  void end_group(std::span<const Test> tests);

 private:
  /// The first and second derivatives of the log loss, of one row or summed, in multiples of
  /// `slope_unit_`. They are the upper and lower half of one integer, so that one addition serves
  /// both.
  using Slope = std::int64_t;

  [[nodiscard]] ClassOdds class_odds() {
    return {size_, &odds_[positive_ * size_], totals_.data()};
  }

  const Levels& levels_;
  /// The sample's rows, padded.
  std::size_t size_;
  std::vector<ClassId> labels_;
  /// Class by class.
  std::vector<float> odds_;
  std::vector<float> totals_;
  /// 0 for a row that does not count.
  std::vector<float> weights_;

  // Of the present group.
  ClassId positive_ = 0;
  std::size_t depth_ = 0;
  Buffer<RowIndex> drawn_;
  Buffer<Slope> slopes_;
  float slope_unit_ = 0;
  /// For each drawn row, the outcomes of the tests so far.
  std::vector<std::uint8_t> outcomes_;

  // Scratch space.
  Buffer<float> errors_;
  Buffer<std::int32_t> sizes_;
  Buffer<std::uint8_t> fired_;
  std::vector<Slope> sums_;
};

}  // namespace rosenblatt::association
