// The checks must refuse false evidence, which no correct search would offer them.

#include "separability/certificates.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <utility>
#include <vector>

namespace rosenblatt::hulls {
namespace {

class Line {
 public:
  Line(std::vector<double> values, std::vector<ClassId> labels, std::size_t hyperplanes = 1)
      : values_(std::move(values)),
        labels_(std::move(labels)),
        sample_({DenseView<double>{values_.data(), values_.size(), 1}, labels_}, 3, budget_),
        problem_{.points = sample_, .hyperplanes = hyperplanes} {}

  [[nodiscard]] bool proves(const LinearRule& rule) const {
    return check_rule(problem_, rule, budget_).has_value();
  }
  [[nodiscard]] WitnessCheck witness_check(const Combination& terms) const {
    return check_witness(problem_, terms, budget_);
  }

 private:
  Budget budget_{{}, nullptr};
  std::vector<double> values_;
  std::vector<ClassId> labels_;
  PointSet sample_;
  Problem problem_;
};

TEST(Evidence, ARuleMustClearEveryRow) {
  const Line line({1, 2, 3, 4}, {0, 0, 1, 1});
  EXPECT_TRUE(line.proves({{2}, {-5}}));
  EXPECT_FALSE(line.proves({{2}, {-7}}));
  EXPECT_FALSE(line.proves({{1}, {-3}}));
  EXPECT_FALSE(line.proves({{0}, {0}}));
  EXPECT_FALSE(line.proves({{1e308}, {-1e308}}));
  EXPECT_FALSE(line.proves({{NAN}, {0}}));
}

TEST(Evidence, ARuleMustAlsoClearTheRoundingOfTheInput) {
  const Line line({0, 1.75}, {0, 1});
  const double last_place = 0x1p-52;
  EXPECT_TRUE(line.proves({{1}, {-1.75 + last_place}}));
  // This lead is positive, but not for every decimal number that is read as 1.75.
  const double product = 1.75 * 0.69;
  const double exact_lead = std::fma(1.75, 0.69, -(product - last_place));
  ASSERT_LT(exact_lead, product * 0x1p-53);
  EXPECT_FALSE(line.proves({{0.69}, {-(product - last_place)}}));
}

TEST(Evidence, AWitnessMustBalanceOnBothSides) {
  const Line line({0, 1, 4}, {1, 0, 1});
  EXPECT_TRUE(line.witness_check({{{0}, 0.75}, {{1}, 1}, {{2}, 0.25}}).exact);
  const WitnessCheck off = line.witness_check({{{0}, 0.75 + 1e-12}, {{1}, 1}, {{2}, 0.25 - 1e-12}});
  EXPECT_FALSE(off.exact || off.within_rounding);
  EXPECT_NEAR(off.half_gap, 2e-12, 1e-15);
  EXPECT_FALSE(line.witness_check({{{0}, 1}}).exact);
  EXPECT_FALSE(line.witness_check({}).exact);
}

TEST(Evidence, AWitnessCannotUseNegativeWeights) {
  const Line line({0, 1, 2}, {1, 1, 0});
  EXPECT_FALSE(line.witness_check({{{0}, -1}, {{1}, 2}, {{2}, 1}}).exact);
}

TEST(Evidence, AJointWitnessMustGiveEachClassEqualWeights) {
  const Line line({1, 1, 1}, {0, 1, 2}, 3);
  EXPECT_TRUE(line.witness_check({{{0, 1}, 1}, {{1, 2}, 1}, {{2, 0}, 1}}).exact);
  EXPECT_FALSE(line.witness_check({{{0, 1}, 1}, {{1, 2}, 2}, {{2, 0}, 1}}).exact);
  EXPECT_FALSE(line.witness_check({{{0, 1}, 1}, {{1, 2}, 1}}).exact);
}

}  // namespace
}  // namespace rosenblatt::hulls
