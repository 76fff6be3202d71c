#include <gtest/gtest.h>

#include <array>

#include "rosenblatt/evaluate.hpp"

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

}  // namespace
}  // namespace rosenblatt
