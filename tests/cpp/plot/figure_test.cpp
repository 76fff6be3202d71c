// Figures of models, verdicts and training show what is true of the rows.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/random.hpp"
#include "plot/contour.hpp"
#include "plot/projection.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/generate.hpp"
#include "rosenblatt/plot.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/separability.hpp"
#include "rosenblatt/train.hpp"

namespace rosenblatt {
namespace {

using testing::HasSubstr;

std::vector<Layer> layers_of(const Figure& figure, std::string_view role) {
  std::vector<Layer> found = figure.layers;
  std::erase_if(found, [&](const Layer& layer) { return layer.role != role; });
  return found;
}

Path points_of(const Figure& figure, std::string_view role) {
  Path all;
  for (const Layer& layer : layers_of(figure, role)) {
    for (const Path& path : layer.paths) all.insert(all.end(), path.begin(), path.end());
  }
  return all;
}

/// By the winding number, which is how SVG and matplotlib fill.
bool covers(const std::vector<Path>& outlines, Point p) {
  int winding = 0;
  for (const Path& path : outlines) {
    for (std::size_t i = 0; i < path.size(); ++i) {
      const Point a = path[i];
      const Point b = path[(i + 1) % path.size()];
      if ((a.y <= p.y) == (b.y <= p.y)) continue;
      if (a.x + ((p.y - a.y) / (b.y - a.y) * (b.x - a.x)) > p.x) winding += b.y > a.y ? 1 : -1;
    }
  }
  return winding != 0;
}

NamedRows rows_of(const Synthetic& made) {
  return {made.data.view(), made.labels.ids, made.labels.classes};
}

Model line_model(std::vector<double> weights, double bias) {
  const std::size_t features = weights.size();
  return {
      .classes = {"-1", "1"}, .features = features, .rule = LinearRule{std::move(weights), {bias}}};
}

Synthetic blobs(std::size_t classes, std::size_t features) {
  Random random(classes, features);
  GenerateOptions options{.rows = 120, .spreads = {0.8}};
  for (std::size_t k = 0; k < classes; ++k) {
    for (double& value : options.centers.emplace_back(features)) value = 3 * random.uniform();
  }
  return generate(options);
}

/// How many rows are drawn anywhere but in the region of the class that the model predicts.
int misplaced_rows(const Model& model, const Synthetic& made) {
  const Figure figure = model_figure(model, rows_of(made));
  const std::vector<Layer> regions = layers_of(figure, "region");
  const std::vector<Layer> points = layers_of(figure, "points");
  const std::vector<ClassId> predicted = predict(model, made.data.view());
  std::vector<std::size_t> drawn(points.size());
  int misplaced = 0;
  for (std::size_t row = 0; row < predicted.size(); ++row) {
    const auto label = static_cast<std::size_t>(made.labels.ids[row]);
    const Point point = points.at(label).paths[0].at(drawn[label]++);
    misplaced += covers(regions.at(static_cast<std::size_t>(predicted[row])).paths, point) ? 0 : 1;
  }
  return misplaced;
}

TEST(ModelFigure, EveryRowLiesInTheRegionOfItsPrediction) {
  for (const auto& [classes, features] : std::vector<std::pair<std::size_t, std::size_t>>{
           {2, 1}, {2, 2}, {2, 7}, {3, 1}, {3, 2}, {3, 7}, {6, 2}}) {
    const Synthetic made = blobs(classes, features);
    for (const Algorithm algorithm : {Algorithm::averaged, Algorithm::kernel, Algorithm::voted}) {
      Options options = Options::defaults(algorithm);
      options.epochs = 3;
      const Model model = train(made.data.view(), made.labels, options).model;
      // A curved boundary is traced on a grid, so a row within a cell of it may fall either side.
      const int allowed = algorithm != Algorithm::averaged && features <= 2 ? 5 : 0;
      EXPECT_LE(misplaced_rows(model, made), allowed)
          << classes << " classes, " << features << " features, " << name_of(algorithm);
    }
  }
}

TEST(ModelFigure, WithManyClassesTheMistakesAreTheRowsAboveTheDiagonal) {
  const Synthetic made = blobs(6, 4);
  const Model model = train(made.data.view(), made.labels).model;
  const Figure figure = model_figure(model, rows_of(made));
  const auto above = [](Point point) { return point.y > point.x; };
  const Path mistakes = points_of(figure, "mistakes");
  ASSERT_FALSE(mistakes.empty());
  EXPECT_TRUE(std::ranges::all_of(mistakes, above));
  EXPECT_EQ(std::ranges::count_if(points_of(figure, "points"), above), std::ssize(mistakes));
}

TEST(ModelFigure, RowsThatAreScoredInSlicesKeepTheirOwnScores) {
  // Class k scores -|x - k|^2, less a constant; the rows lie at whole numbers.
  constexpr std::size_t classes = 1500;
  Model model{.features = 3};
  LinearRule rule;
  std::vector<double> values;
  std::vector<ClassId> labels;
  for (std::size_t k = 0; k < classes; ++k) {
    const auto x = static_cast<double>(k);
    model.classes.push_back(std::to_string(k));
    rule.weights.insert(rule.weights.end(), {2 * x, 0, 0});
    rule.bias.push_back(-x * x);
    values.insert(values.end(), {x, 0, 0});
    labels.push_back(static_cast<ClassId>(k));
  }
  model.rule = rule;
  const Figure figure = model_figure(model, {DenseView<double>{values.data(), classes, 3}, labels});
  const Path points = points_of(figure, "points");
  ASSERT_EQ(points.size(), classes);
  for (std::size_t k = 0; k < classes; ++k) {
    const auto square = static_cast<double>(k * k);
    EXPECT_EQ(points[k], (Point{square, square - 1}));
  }
}

TEST(ModelFigure, CanBeCancelledBetweenRowsAndOnTheGrid) {
  struct Countdown : Observer {
    bool cancelled() override { return --left < 0; }
    int left = 0;
  };
  const Synthetic made = generate({.rows = 3000});
  const Model model =
      train(made.data.view(), made.labels, Options::defaults(Algorithm::kernel)).model;
  for (const int looks : {2, 50}) {
    Countdown observer;
    observer.left = looks;
    EXPECT_THROW(std::ignore = model_figure(model, rows_of(made), {}, &observer), Interrupted);
  }
}

TEST(ModelFigure, SparseRowsStaySparseWhenTheirBlanksAreFilled) {
  const Matrix rows = Matrix::csr({2, std::nan(""), 7}, {1, 1, 4}, {0, 1, 3, 3}, 5);
  const Matrix filled = plot::with_blanks_filled(rows.view()).value_or(Matrix());
  ASSERT_EQ(value_count(filled.view()), 3U);
  std::vector<double> row(5);
  copy_row(filled.view(), 1, row);
  EXPECT_THAT(row, testing::ElementsAre(0, 1, 0, 0, 7));
}

TEST(ModelFigure, AVerticalLineRunsFromBottomToTop) {
  const Figure figure = model_figure(line_model({4, 0}, -1), rows_of(generate({})));
  const Path ends = points_of(figure, "boundary");
  ASSERT_EQ(ends.size(), 2U);
  EXPECT_NEAR(ends[0].x, 0.25, 1e-12);
  EXPECT_NEAR(ends[1].x, 0.25, 1e-12);
  EXPECT_DOUBLE_EQ(std::abs(ends[0].y - ends[1].y), figure.y.high - figure.y.low);
}

TEST(ModelFigure, ZeroWeightsGiveOneRegionAndNoLine) {
  for (const std::size_t features : {2U, 5U}) {
    for (const double bias : {-2.0, 0.0}) {
      const Model model = line_model(std::vector(features, 0.0), bias);
      const Figure figure = model_figure(model, rows_of(generate({.features = features})));
      EXPECT_TRUE(points_of(figure, "boundary").empty());
      EXPECT_EQ(layers_of(figure, "region")[0].paths.size(), bias < 0 ? 1U : 0U);
      EXPECT_EQ(layers_of(figure, "region")[1].paths.size(), bias < 0 ? 0U : 1U);
      EXPECT_THAT(figure.notes, testing::Contains(HasSubstr("w = 0")));
    }
  }
}

TEST(ModelFigure, ChosenFeaturesHoldTheOthersAtTheirMeans) {
  const std::vector<double> values{0, 1, 0, 4, 5, 3};
  const std::vector<ClassId> labels{0, 1};
  const Figure figure =
      model_figure(line_model({1, 2, 1}, -9), {DenseView<double>{values.data(), 2, 3}, labels},
                   {.features = {{0, 2}}});
  const Path ends = points_of(figure, "boundary");
  ASSERT_EQ(ends.size(), 2U);
  for (const Point end : ends) EXPECT_NEAR(end.x + (2 * 3) + end.y - 9, 0, 1e-12);
}

TEST(ModelFigure, AMillionRowsGiveASmallFileThatKeepsTheLoneMistake) {
  Synthetic made = generate({.rows = 1'000'000, .spreads = {0.2}});
  made.labels.ids[654'321] ^= 1;
  const Figure figure = model_figure(line_model({1, 1}, 0), rows_of(made));
  EXPECT_EQ(points_of(figure, "mistakes").size(), 1U);
  EXPECT_THAT(figure.title, HasSubstr("1 mistake in 1,000,000 rows"));
  EXPECT_LT(to_svg(figure).size(), 200'000U);
}

TEST(VerdictFigure, TheBooksBandPassesThroughItsSupportRows) {
  const std::vector<double> values{3, 3, 4, 3, 1, 1};
  const std::vector<ClassId> labels{1, 1, 0};
  const NamedRows rows{DenseView<double>{values.data(), 3, 2}, labels, {"-1", "1"}};
  const Figure figure = verdict_figure(separability({rows.data, labels}), rows);
  EXPECT_EQ(points_of(figure, "support"), (Path{{3, 3}, {1, 1}}));
  const std::vector<Path> edges = layers_of(figure, "margin").at(0).paths;
  for (const Point end : edges.at(0)) EXPECT_NEAR(end.x + end.y, 2, 1e-9);
  for (const Point end : edges.at(1)) EXPECT_NEAR(end.x + end.y, 6, 1e-9);
}

TEST(VerdictFigure, BothSidesOfAWitnessMeetInAnyProjection) {
  for (const std::size_t features : {2U, 6U}) {
    const Synthetic made = generate({.rows = 200, .features = features, .noise = 0.3});
    const Separability verdict = separability({made.data.view(), made.labels.ids});
    const Figure figure = verdict_figure(verdict, rows_of(made));
    EXPECT_EQ(points_of(figure, "witness").size(), verdict.witness.size());
    const Path common = points_of(figure, "common-point");
    EXPECT_NEAR(common.at(0).x, common.at(1).x, 1e-8);
    EXPECT_NEAR(common.at(0).y, common.at(1).y, 1e-8);
  }
}

TEST(Contour, ARingHasAHole) {
  const plot::Grid grid{.columns = 81, .rows = 61, .low = {-3, -3}, .high = {3, 3}};
  std::vector<double> values;
  for (std::size_t node = 0; node < grid.columns * grid.rows; ++node) {
    const double radius = std::hypot(grid.place(node).x, grid.place(node).y);
    values.push_back(std::min(radius - 1, 2 - radius));
  }
  const std::vector<Path> outlines = plot::outlines_of_positive(grid, values);
  ASSERT_EQ(outlines.size(), 2U);
  for (const Point point : outlines[0]) EXPECT_NEAR(std::hypot(point.x, point.y), 2, 0.01);
  for (const Point point : outlines[1]) EXPECT_NEAR(std::hypot(point.x, point.y), 1, 0.01);
  EXPECT_TRUE(covers(outlines, {1.5, 0.01}));
  EXPECT_FALSE(covers(outlines, {0, 0.01}));
}

TEST(LearningCurve, ALongHistoryIsThinnedButKeepsItsPeak) {
  std::vector<Pass> history(300'000, {.steps = 200, .updates = 10});
  history[123'456].updates = 150;
  const Path curve = points_of(learning_curve(history), "updates");
  EXPECT_LT(curve.size(), 1000U);
  EXPECT_THAT(curve, testing::Contains(Point{123'457, 75}));
  EXPECT_EQ(curve.back(), (Point{300'000, 5}));
}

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
