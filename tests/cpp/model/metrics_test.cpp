// The confusion matrix, AUC and the curves, against worked examples and plain loops.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "rosenblatt/metrics.hpp"

namespace rosenblatt {
namespace {

TEST(Confusion, GivesTheMeasuresOfAWorkedExample) {
  constexpr std::array<std::array<int, 3>, 3> cells{{{5, 1, 0}, {2, 6, 0}, {1, 1, 0}}};
  Confusion confusion;
  for (ClassId actual = 0; actual < 3; ++actual) {
    for (ClassId predicted = 0; predicted < 3; ++predicted) {
      for (int n = 0; n < cells[actual][predicted]; ++n) confusion.add(actual, predicted);
      EXPECT_EQ(confusion.count(actual, predicted), cells[actual][predicted]);
    }
  }
  EXPECT_EQ(confusion.accuracy(), 11.0 / 16);
  EXPECT_EQ(confusion.majority(), 1);
  EXPECT_EQ(confusion.baseline(), 0.5);
  EXPECT_EQ(confusion.precision(0), 5.0 / 8);
  EXPECT_EQ(confusion.recall(0), 5.0 / 6);
  EXPECT_EQ(confusion.f1(0), 10.0 / 14);
  EXPECT_EQ(confusion.precision(2), 0);
  EXPECT_EQ(confusion.f1(7), 0);
  EXPECT_DOUBLE_EQ(confusion.balanced_accuracy(), ((5.0 / 6) + (6.0 / 8) + 0) / 3);
  EXPECT_EQ(confusion.minority(), 2);
  EXPECT_EQ(confusion.only_prediction(), std::nullopt);
}

TEST(Confusion, NoticesThatOnlyOneClassWasPredicted) {
  Confusion confusion;
  confusion.add(1, 1, 99);
  EXPECT_EQ(confusion.only_prediction(), std::nullopt);
  confusion.add(0, 1);
  EXPECT_EQ(confusion.only_prediction(), 1);
}

TEST(Confusion, CountsOnlyTheChosenRows) {
  const Model model{.classes = {"no", "yes"}, .features = 1, .rule = LinearRule{{1}, {0}}};
  const std::array<double, 4> values{-1, 0, 2, -3};
  const std::array<ClassId, 4> labels{0, 0, 1, 1};
  const std::array<RowIndex, 3> rows{1, 2, 3};
  Confusion confusion;
  confusion.add(model, {DenseView<double>{values.data(), 4, 1}, labels, {}, rows});
  EXPECT_EQ(confusion.rows(), 3);
  EXPECT_EQ(confusion.count(0, 1), 1);
  EXPECT_EQ(confusion.count(1, 0), 1);
  EXPECT_EQ(confusion.correct(), 1);
}

TEST(Metrics, ATieCountsHalfAndAnUnknownClassIsNotRanked) {
  const std::array<ClassId, 6> actual{0, 0, 1, 1, 0, 2};
  const std::array<ClassId, 6> predicted{0, 1, 1, 1, 1, 1};
  const std::array<double, 6> scores{-1, 2, 2, 3, 0.5, 9};
  Metrics metrics;
  metrics.add({actual, predicted, scores});
  EXPECT_EQ(metrics.auc(), 5.5 / 6);
  EXPECT_EQ(metrics.auc(0), 5.5 / 6);
  EXPECT_EQ(metrics.auc(2), std::nullopt);
  EXPECT_EQ(metrics.log_loss(), std::nullopt);
  EXPECT_EQ(metrics.confusion.rows(), 6);
}

TEST(Metrics, RowsOfOneClassHaveNoAuc) {
  const std::array<ClassId, 2> ones{1, 1};
  Metrics metrics;
  metrics.add({ones, ones, std::array{1.0, 2.0}});
  EXPECT_EQ(metrics.auc(), std::nullopt);
}

TEST(Metrics, AThresholdIncludesTheRowsAtItForEitherClass) {
  const std::array<ClassId, 4> actual{0, 1, 0, 1};
  const std::array<double, 8> probabilities{0.875, 0.125, 0.75, 0.25, 0.25, 0.75, 0, 1};
  Metrics metrics;
  metrics.add({actual, actual, std::array<double, 4>{}, probabilities});
  const std::array thresholds{0.0, 0.25, 0.75, 0.9, 1.5};
  for (const ClassId id : {0, 1}) {
    for (const OperatingPoint& point : metrics.at_thresholds(id, thresholds)) {
      std::array<std::uint64_t, 2> chosen{};
      for (std::size_t i = 0; i < actual.size(); ++i) {
        if (probabilities[(2 * i) + id] >= point.threshold) ++chosen[actual[i] == id ? 1 : 0];
      }
      EXPECT_EQ(point.true_positives, chosen[1]) << id << " at " << point.threshold;
      EXPECT_EQ(point.false_positives, chosen[0]);
      EXPECT_EQ(point.false_negatives, 2 - chosen[1]);
      EXPECT_EQ(point.true_negatives, 2 - chosen[0]);
    }
  }
}

/// Mann and Whitney's count of ordered pairs, for values with no ties.
double auc_by_ranks(std::span<const double> values, std::span<const ClassId> labels) {
  std::vector<std::pair<double, ClassId>> rows;
  rows.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) rows.emplace_back(values[i], labels[i]);
  std::ranges::sort(rows);
  std::array<double, 2> seen{};
  double pairs = 0;
  for (const auto& [value, label] : rows) {
    pairs += label == 1 ? seen[0] : 0;
    ++seen[label];
  }
  return pairs / (seen[0] * seen[1]);
}

TEST(Metrics, TheHistogramOfAHugeFileKeepsFiveDigitsAtAnyOffset) {
  constexpr std::size_t rows = 140'000;
  std::mt19937_64 random(1);
  std::normal_distribution<double> noise;
  std::vector<ClassId> labels;
  std::vector<double> scores;
  std::vector<double> probabilities;
  for (std::size_t i = 0; i < rows; ++i) {
    // Sorted by class, as files often are.
    labels.push_back(i < rows - 5000 ? 0 : 1);
    const double signal = noise(random) + labels.back();
    scores.push_back(1e6 + (signal / 1000));
    probabilities.insert(probabilities.end(), {0, 1 / (1 + std::exp(-12 - signal))});
  }
  const double expected = auc_by_ranks(scores, labels);
  for (const auto& given : {std::vector<double>{}, probabilities}) {
    Metrics metrics;
    metrics.add({labels, labels, scores, given});
    EXPECT_FALSE(metrics.exact());
    EXPECT_LT(metrics.curve(1).size(), rows / 4);
    EXPECT_NEAR(*metrics.auc(), expected, 1e-5);
  }
}

}  // namespace
}  // namespace rosenblatt
