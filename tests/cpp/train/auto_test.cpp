// `auto`: its scores against a plain loop, its bits on every machine, and what it can learn.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/elementary.hpp"
#include "rosenblatt/explain.hpp"
#include "rosenblatt/model_file.hpp"
#include "train/problems.hpp"

namespace rosenblatt::test {
namespace {

constexpr double blank = std::numeric_limits<double>::quiet_NaN();

/// Synthetic rows of three numbers, the last one noise and sometimes blank, and one of four
/// categories. The class turns with the angle of the first two, and category 2 shifts it.
struct Sectors {
  static constexpr std::size_t width = 7;

  Sectors(std::size_t rows, std::size_t classes, std::uint64_t seed) : names(classes) {
    for (std::size_t k = 0; k < classes; ++k) names[k] = std::to_string(k);
    Random random(seed);
    for (std::size_t i = 0; i < rows; ++i) {
      const double x = random.uniform() - 0.5;
      const double y = random.uniform() - 0.5;
      values.insert(values.end(), {x, 1e9 + y, i % 5 == 0 ? blank : random.uniform(), 0, 0, 0, 0});
      const std::size_t category = random.below(4);
      values[(i * width) + 3 + category] = 1;
      const std::size_t quarter = (x > 0 ? 1 : 0) + (y > 0 ? (x > 0 ? 1 : 3) : 0);
      labels.push_back(static_cast<ClassId>((quarter + (category == 2 ? 1 : 0)) % classes));
    }
    options.feature_groups = {{FeatureGroup::Kind::category, 3, 4}};
  }

  [[nodiscard]] DataView dense() const {
    return DenseView<double>{values.data(), labels.size(), width};
  }
  [[nodiscard]] Examples part(std::size_t first, std::size_t count) const {
    return {slice_rows(dense(), first, count), std::span(labels).subspan(first, count)};
  }
  [[nodiscard]] Trained trained() const { return train({dense(), labels}, names, options); }
  [[nodiscard]] double accuracy(const Model& model) const {
    const std::vector<ClassId> predicted = predict(model, dense());
    return std::inner_product(labels.begin(), labels.end(), predicted.begin(), 0.0, std::plus{},
                              std::equal_to{}) /
           static_cast<double>(labels.size());
  }

  std::vector<std::string> names;
  std::vector<double> values;
  std::vector<ClassId> labels;
  Options options = Options::defaults(Algorithm::automatic);
};

unsigned level_by_the_manual(const AssociationRule& rule, const AssociationRule::Binning& binning,
                             const double* x) {
  const AssociationRule::Variable& variable = rule.variables[binning.variable];
  for (std::size_t c = 0; c < binning.levels.size(); ++c) {
    if (x[variable.first + c] != 0) return binning.levels[c];
  }
  if (!binning.levels.empty() || std::isnan(x[variable.first])) return binning.blank;
  return 1 +
         std::ranges::count_if(binning.cuts, [&](double cut) { return x[variable.first] > cut; });
}

/// The score as docs/model-format.md states it.
double score_by_the_manual(const AssociationRule& rule, const double* x, std::size_t k) {
  double score = rule.bias[k];
  for (const AssociationRule::Variable& variable : rule.variables) {
    for (std::size_t j = variable.first; j < variable.first + variable.count; ++j) {
      const double value =
          std::isnan(x[j]) ? variable.mean : std::clamp(x[j], variable.low, variable.high);
      score += rule.weights[(k * rule.features()) + j] * value;
    }
  }
  for (const AssociationRule::Group& group : rule.groups) {
    std::size_t unit = 0;
    for (const auto [binning, level] : group.tests) {
      unit = (2 * unit) + (level_by_the_manual(rule, rule.binnings[binning], x) > level ? 1 : 0);
    }
    score += group.weights[(unit * rule.bias.size()) + k] / 16384.0;
  }
  return score;
}

TEST(Auto, ScoresAsThePlainLoopDoesAndExplainsEachScoreInFull) {
  for (const std::size_t classes : {2, 3}) {
    const Model model = model_from_text(model_to_text(Sectors(600, classes, 1).trained().model));
    const auto& rule = std::get<AssociationRule>(model.rule);
    ASSERT_FALSE(rule.groups.empty());
    const Sectors fresh(70, classes, 2);
    const std::vector<double> found = scores(model, fresh.dense());
    const Explainer explainer(model);
    const std::vector<ClassId> last{static_cast<ClassId>(classes - 1)};
    const std::vector<double> reasons = explainer.explain(fresh.dense(), last);
    const std::size_t hyperplanes = rule.bias.size();
    for (std::size_t i = 0; i < 70; ++i) {
      // The second column's offset of 1e9 costs the sum some digits.
      for (std::size_t k = 0; k < hyperplanes; ++k) {
        EXPECT_NEAR(found[(i * hyperplanes) + k],
                    score_by_the_manual(rule, &fresh.values[i * Sectors::width], k), 1e-5);
      }
      const auto own = std::span(reasons).subspan(i * Sectors::width, Sectors::width);
      EXPECT_NEAR(std::accumulate(own.begin(), own.end(), explainer.base_score(last[0])),
                  found[((i + 1) * hyperplanes) - 1], 1e-5);
    }
    EXPECT_GT(fresh.accuracy(model), 0.9);
    // The noise is not among the three that matter.
    for (std::size_t rank = 0; rank < 3; ++rank) EXPECT_NE(explainer.importances()[rank].index, 2);
  }
}

TEST(Auto, HasTheSameBitsOnEveryInstructionSetThreadCountAndStorage) {
  for (const std::size_t classes : {2, 4}) {
    Sectors rows(200, classes, 3);
    rows.options.threads = 1;
    const std::string expected = model_to_text(rows.trained().model);
    rows.options.threads = 3;
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_TRUE(model_to_text(rows.trained().model) == expected) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
    const Matrix sparse = Problem(rows.values, rows.labels).sparse();
    EXPECT_TRUE(
        model_to_text(train({sparse.view(), rows.labels}, rows.names, rows.options).model) ==
        expected);
  }
}

TEST(Auto, IsLinearAndFindsTheTrueOddsWhereTheyAreLinear) {
  Random random(4);
  std::vector<double> values;
  std::vector<ClassId> labels;
  for (int i = 0; i < 4000; ++i) {
    values.insert(values.end(), {(4 * random.uniform()) - 2, 10 * random.uniform()});
    const double log_odds = (2 * values.end()[-2]) - (0.5 * values.back()) + 1;
    labels.push_back(random.uniform() < 1 / (1 + std::exp(-log_odds)) ? 1 : 0);
  }
  const Problem rows(values, labels);
  const auto linear = linear_form(
      train({rows.dense(), labels}, {"0", "1"}, Options::defaults(Algorithm::automatic)).model);
  ASSERT_TRUE(linear);
  EXPECT_NEAR(linear->weights[0], 2, 0.3);
  EXPECT_NEAR(linear->weights[1], -0.5, 0.08);
  EXPECT_NEAR(linear->bias[0], 1, 0.3);
}

TEST(Auto, ReportsNoSkillOnNoise) {
  const Problem rows(1500, 10, 2, Values::continuous, 5, 1.0);
  const Trained trained =
      train({rows.dense(), rows.labels}, {"0", "1"}, Options::defaults(Algorithm::automatic));
  const Metrics held_out = held_out_metrics(trained).value();
  EXPECT_NEAR(held_out.confusion.accuracy(), 0.5, 0.05);
  EXPECT_NEAR(held_out.log_loss().value(), std::log(2), 0.01);
}

TEST(Auto, LearnsInBatchesAndResumesFromItsSavedState) {
  const Sectors rows(600, 2, 6);
  Trainer trainer(Sectors::width, 2, rows.options);
  Trainer resumed = trainer;
  for (std::size_t first = 0; first < 600; first += 100) {
    trainer.learn(rows.part(first, 100));
    resumed.learn(rows.part(first, 100));
    resumed = Trainer::load(resumed.save());
  }
  EXPECT_FALSE(trainer.end_pass());
  EXPECT_TRUE(std::get<AssociationRule>(resumed.rule()) ==
              std::get<AssociationRule>(trainer.rule()));
  const Sectors fresh(2000, 2, 7);
  EXPECT_GT(fresh.accuracy(trainer.model(rows.names)), fresh.accuracy(rows.trained().model) - 0.02);
}

TEST(Auto, IsNotRuinedByAFewRowsOfOneClass) {
  const Sectors rows(1000, 2, 8);
  const Model model = rows.trained().model;
  Sectors more(30, 2, 9);
  std::ranges::fill(more.labels, 1);
  Trainer trainer(model, rows.options);
  trainer.fit({more.dense(), more.labels});
  const Sectors fresh(2000, 2, 10);
  EXPECT_NE(scores(trainer.model(rows.names), fresh.dense()), scores(model, fresh.dense()));
  EXPECT_GT(fresh.accuracy(trainer.model(rows.names)), fresh.accuracy(model) - 0.01);
}

TEST(Auto, TakesInANewCategoryAndANewClass) {
  Sectors rows(800, 2, 15);
  Trainer trainer(rows.trained().model, rows.options);
  // A fifth category follows the fourth, and all of its rows are of a third class.
  const std::vector<std::size_t> features{0, 1, 2, 3, 4, 5, 6};
  const std::vector<std::size_t> classes{0, 1};
  trainer.extend(features, 8, classes, 3);
  const auto widened = [](const Sectors& from) {
    Problem wide(from.values, from.labels);
    wide.values.clear();
    wide.columns = 8;
    for (std::size_t i = 0; i < wide.rows; ++i) {
      const bool is_new = i % 4 == 0;
      for (std::size_t j = 0; j < 7; ++j)
        wide.values.push_back(is_new && j > 2 ? 0 : from.values[(i * 7) + j]);
      wide.values.push_back(is_new ? 1 : 0);
      if (is_new) wide.labels[i] = 2;
    }
    return wide;
  };
  trainer.fit(widened(Sectors(200, 2, 16)).examples());
  const Problem fresh = widened(Sectors(1000, 2, 17));
  Confusion confusion;
  confusion.add(model_from_text(model_to_text(trainer.model({"0", "1", "2"}))), fresh.examples());
  EXPECT_GT(confusion.accuracy(), 0.93);
}

TEST(Auto, SharesOfPartitionsImproveASmallSample) {
  const Sectors rows(2100, 2, 11);
  Trainer trainer(Sectors::width, 2, rows.options);
  trainer.learn(rows.part(0, 100));
  const Sectors fresh(2000, 2, 12);
  const double before = fresh.accuracy(trainer.model(rows.names));
  Share total = trainer.share(rows.part(100, 1000), 0);
  total += trainer.share(rows.part(1100, 1000), 1);
  EXPECT_FALSE(trainer.mix(total));
  EXPECT_GT(fresh.accuracy(trainer.model(rows.names)), before);
}

TEST(Auto, NamesAnInfinityAndARuleThatCannotBeScored) {
  Sectors rows(60, 2, 13);
  Model model = rows.trained().model;
  rows.values[(7 * Sectors::width) + 1] = std::numeric_limits<double>::infinity();
  const auto names_the_cell =
      testing::ThrowsMessage<DataError>(testing::HasSubstr("infinity at row 7, column 1"));
  EXPECT_THAT([&] { std::ignore = rows.trained(); }, names_the_cell);
  EXPECT_THAT([&] { std::ignore = predict(model, rows.dense()); }, names_the_cell);

  std::get<AssociationRule>(model.rule).groups.push_back({{{1000, 0}}, {0, 0}, {1, 1}});
  EXPECT_THAT([&] { std::ignore = model_to_text(model); },
              testing::ThrowsMessage<DataError>(testing::HasSubstr("a test of no binning")));
}

TEST(Elementary, AgreesWithTheSystemLibrary) {
  Random random(14);
  for (int i = 0; i < 2000; ++i) {
    const double x = (random.uniform() - 0.5) * (i % 2 == 0 ? 1300 : 4);
    EXPECT_NEAR(exponential(x) / std::exp(x), 1, 1e-15);
    EXPECT_NEAR(logarithm(std::exp(x)), std::log(std::exp(x)), 1e-15 * std::abs(x));
  }
}

}  // namespace
}  // namespace rosenblatt::test
