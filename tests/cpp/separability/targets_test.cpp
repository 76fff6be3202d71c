// Separability gives the same bits on every instruction set.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <vector>

#include "base/random.hpp"
#include "rosenblatt/separability.hpp"

namespace rosenblatt {
namespace {

TEST(Separability, HasTheSameBitsOnEveryInstructionSet) {
  constexpr std::size_t rows = 500;
  constexpr std::size_t columns = 53;
  Random random(3);
  std::vector<double> values(rows * columns);
  for (double& value : values) value = random.uniform();
  std::vector<ClassId> labels(rows);
  for (std::size_t row = 0; row < rows; ++row) labels[row] = values[row * columns] > 0.5 ? 1 : 0;
  const Examples examples{DenseView<double>{values.data(), rows, columns}, labels};

  const Separability expected = separability(examples);
  ASSERT_EQ(expected.verdict, Verdict::separable);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const Separability result = separability(examples);
    EXPECT_EQ(result.weights, expected.weights) << hwy::TargetName(target);
    EXPECT_EQ(result.unit_weights, expected.unit_weights) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace rosenblatt
