// Probabilities and thresholds, against the formulas with the standard library's exp.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/predict.hpp"

namespace rosenblatt {
namespace {

/// One feature, so that score k is `weight[k] * x`.
Model calibrated_model(std::size_t classes) {
  Model model{.features = 1, .calibration = Calibration{.slope = 0.7}};
  for (std::size_t k = 0; k < classes; ++k) model.classes.push_back(std::to_string(k));
  LinearRule rule;
  for (std::size_t k = 0; k < hyperplane_count(classes); ++k) {
    rule.weights.push_back(std::cos(static_cast<double>(k)));
    rule.bias.push_back(0);
    model.calibration->offsets.push_back(std::sin(static_cast<double>(k) + 1));
  }
  model.rule = rule;
  return model;
}

Matrix one_column(std::size_t rows) {
  Random random(1);
  std::vector<double> values(rows);
  for (double& x : values) x = (20 * random.uniform()) - 10;
  return Matrix::dense(values, rows, 1);
}

TEST(Probabilities, FollowTheFormulaAndChooseTheClass) {
  const Matrix data = one_column(1001);
  for (const std::size_t classes : {2, 3, 11}) {
    const Model model = calibrated_model(classes);
    const std::size_t hyperplanes = hyperplane_count(classes);
    const std::vector<double> score = scores(model, data.view());
    const std::vector<double> found = probabilities(model, data.view());
    const std::vector<ClassId> predicted = predict(model, data.view());
    for (std::size_t i = 0; i < predicted.size(); ++i) {
      std::vector<double> powers(classes - hyperplanes, 1);
      for (std::size_t k = 0; k < hyperplanes; ++k) {
        powers.push_back(
            std::exp((0.7 * score[(i * hyperplanes) + k]) + model.calibration->offsets[k]));
      }
      double total = 0;
      for (const double power : powers) total += power;
      for (std::size_t k = 0; k < classes; ++k) {
        EXPECT_NEAR(found[(i * classes) + k] / (powers[k] / total), 1, 1e-14);
      }
      EXPECT_EQ(predicted[i], std::ranges::max_element(powers) - powers.begin());
    }
    std::vector<double> from_scores(found.size());
    to_probabilities(*model.calibration, score, from_scores);
    EXPECT_EQ(from_scores, found);
  }
}

TEST(Probabilities, HugeScoresGiveZeroAndOne) {
  const Matrix data = Matrix::dense({1e300, -1e300}, 2, 1);
  EXPECT_THAT(probabilities(calibrated_model(2), data.view()), testing::ElementsAre(0, 1, 1, 0));
}

TEST(Threshold, IsReachedAtEqualityAndSaved) {
  const Matrix data = one_column(300);
  Model model = calibrated_model(2);
  const std::vector<double> found = probabilities(model, data.view());
  set_threshold(model, found[1]);
  const Model loaded = model_from_text(model_to_text(model));
  EXPECT_EQ(loaded.calibration, model.calibration);
  const std::vector<ClassId> predicted = predict(loaded, data.view());
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    EXPECT_EQ(predicted[i] == 1, found[(2 * i) + 1] >= found[1]);
  }
}

TEST(Threshold, NeedsTwoClassesAndProbabilities) {
  Model many = calibrated_model(3);
  EXPECT_THROW(set_threshold(many, 0.3), OptionError);
  Model two = calibrated_model(2);
  for (const double bad : {0.0, 1.0, std::nan("")})
    EXPECT_THROW(set_threshold(two, bad), OptionError);
  two.calibration.reset();
  EXPECT_THROW(set_threshold(two, 0.3), OptionError);
  EXPECT_THROW((void)probabilities(two, one_column(1).view()), OptionError);
}

}  // namespace
}  // namespace rosenblatt
