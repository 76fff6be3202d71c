// A picture's boundary is where the model's answer changes, which a threshold moves.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "rosenblatt/plot.hpp"

namespace rosenblatt {
namespace {

TEST(ModelFigure, TheBoundaryFollowsTheCalibrationAndTheThreshold) {
  // 1 / (1 + exp(-(2 x + 1))) is 0.2 at x = (ln(1 / 4) - 1) / 2.
  const Model model{.classes = {"no", "yes"},
                    .features = 2,
                    .rule = LinearRule{{1, 0}, {0}},
                    .calibration = Calibration{2, {1}},
                    .threshold = 0.2};
  const std::array<double, 4> values{-3, 0, 3, 1};
  const Figure figure = model_figure(model, {.data = DenseView<double>{values.data(), 2, 2}});
  const auto boundary = std::ranges::find(figure.layers, "boundary", &Layer::role);
  ASSERT_NE(boundary, figure.layers.end());
  for (const Point end : boundary->paths.at(0)) EXPECT_NEAR(end.x, (std::log(0.25) - 1) / 2, 1e-12);
}

}  // namespace
}  // namespace rosenblatt
