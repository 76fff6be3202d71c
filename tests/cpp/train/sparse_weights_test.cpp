// Sparse weights against the plain loop and against dense weights, and the rule that they give.
#include <limits>

#include "rosenblatt/error.hpp"
#include "rosenblatt/model_file.hpp"
#include "train/reference.hpp"

namespace rosenblatt::test {
namespace {

/// A problem's columns, spread over so many features that its weights are held sparsely.
struct Spread {
  explicit Spread(const Problem& problem, std::size_t weights = 1U << 19U) {
    gap = (weights / problem.classes / problem.columns) + 1;
    const Matrix narrow = problem.sparse();
    const auto view = std::get<CsrView<double, std::int32_t>>(narrow.view());
    const std::size_t size = value_count(view);
    std::vector<std::int32_t> indices(view.indices, view.indices + size);
    for (std::int32_t& index : indices) index *= static_cast<std::int32_t>(gap);
    matrix = Matrix::csr({view.values, view.values + size}, indices,
                         {view.starts, view.starts + view.rows + 1}, gap * problem.columns);
  }

  /// The weights of the problem's own columns.
  [[nodiscard]] LinearRule narrowed(const Rule& rule) const {
    const auto* given = std::get_if<SparseRule>(&rule);
    const SparseRule sparse = given != nullptr ? *given : SparseRule(std::get<LinearRule>(rule));
    LinearRule narrow{{}, sparse.bias};
    for (std::size_t k = 0; k < sparse.bias.size(); ++k) {
      for (std::size_t j = 0; j < sparse.features(); j += gap) {
        narrow.weights.push_back(sparse.weight(k, j));
      }
    }
    return narrow;
  }

  std::size_t gap;
  Matrix matrix;
};

/// Most columns are rare, so that features have short lists as well as full rows.
Problem with_rare_columns(std::size_t classes, Values values, std::uint64_t seed) {
  Problem problem(120, 150, classes, values, seed);
  Random random(seed, 2);
  for (std::size_t at = 0; at < problem.values.size(); ++at) {
    if (random.below(1 + (at % problem.columns)) > 2) problem.values[at] = 0;
  }
  return problem;
}

Options joint(std::uint64_t epochs) {
  Options options = plain(Order::shuffle, epochs);
  options.multiclass = Multiclass::joint;
  return options;
}

TEST(SparseWeights, MakeThePlainLoopsDecisionsOnDataFullOfTies) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem =
        with_rare_columns(std::array{9, 40, 200}.at(seed % 3),
                          seed % 2 == 0 ? Values::integers : Values::one_decimal, seed);
    Options options = joint(3);
    if (seed % 3 != 0 && seed % 4 > 0) options.multiclass = Multiclass::ovr;
    options.threads = 1 + (seed % 5);
    options.margin = seed % 4 < 2 ? 0 : 0.3;
    const Spread spread(problem);
    const LinearRule expected = Reference(problem, options, 3).last;
    on_every_target([&] {
      ASSERT_EQ(spread.narrowed(problem.train(spread.matrix.view(), options).model.rule), expected);
    });
  }
}

TEST(SparseWeights, GiveTheBitsAndTheReportOfDenseWeights) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    Problem problem = with_rare_columns(seed < 8 ? 40 : 200, Values::continuous, seed);
    // Out of the range of single precision, on either side.
    const double size = std::array{1.0, 1e-30, 1e25, 1.0}.at(seed % 4);
    for (double& value : problem.values) value *= size;
    for (std::size_t i = 0; i < problem.rows; ++i)
      problem.sample_weights.push_back(static_cast<double>(i % 3) * 0.7);
    Options options = joint(4);
    options.average = true;
    options.margin = size * size;
    options.intercept = seed % 4 != 1;
    if (seed >= 7) options.multiclass = Multiclass::ovr;
    options.threads = 3;
    if (seed % 5 == 3) options.max_updates = 333;
    if (seed % 5 == 4) options.max_steps = 200;
    const Spread spread(problem);
    const Trained dense = problem.train(problem.sparse().view(), options);
    const Trained sparse = problem.train(spread.matrix.view(), options);
    EXPECT_EQ(spread.narrowed(sparse.model.rule), linear(dense));
    EXPECT_EQ(sparse.report.steps, dense.report.steps);
    EXPECT_EQ(sparse.report.updates, dense.report.updates);
    EXPECT_EQ(sparse.report.history.back().loss, dense.report.history.back().loss);
  }
}

TEST(SparseWeights, GiveTheBitsOfDenseWeightsUnderL2) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = with_rare_columns(40, Values::one_decimal, seed);
    Options options = joint(4);
    options.penalty = Penalty::l2;
    // The strongest multiplies its scale into the weights every 40 steps.
    options.alpha = std::array{1e-4, 0.1, 0.02}.at(seed % 3);
    options.average = seed % 2 == 0;
    if (seed >= 4) options.multiclass = Multiclass::ovr;
    if (seed >= 6) options.epochs.reset();
    if (seed >= 6) options.tol = 1e-3;
    const Spread spread(problem);
    EXPECT_EQ(spread.narrowed(problem.train(spread.matrix.view(), options).model.rule),
              linear(problem.train(options)));
  }
}

TEST(SparseWeights, SurviveSavingAndALaterPenalty) {
  const Problem problem = with_rare_columns(30, Values::continuous, 1);
  Options options = joint(2);
  options.average = true;
  const Spread spread(problem);
  const auto train = [&](const DataView& data, bool saves) {
    Trainer trainer(column_count(data), problem.classes, options);
    trainer.fit(problem.examples(data));
    if (saves) trainer = Trainer::load(trainer.save());
    trainer.fit(problem.examples(data));
    Options penalised = options;
    penalised.penalty = Penalty::l2;
    trainer.set_options(penalised);
    trainer.fit(problem.examples(data));
    return trainer.rule();
  };
  const LinearRule resumed = spread.narrowed(train(spread.matrix.view(), true));
  EXPECT_EQ(resumed, spread.narrowed(train(spread.matrix.view(), false)));
  expect_close(resumed, std::get<LinearRule>(train(problem.dense(), false)), 1e-9);
}

TEST(SparseWeights, KeepTheirBitsOnThreadsAndPastTheRoomForShortRows) {
  // 40,000 features in use are more than a bank of 60 classes holds without lists.
  constexpr std::size_t rows = 2000;
  constexpr std::int32_t per_row = 50;
  constexpr std::int32_t stretch = 1000;
  Random random(5);
  std::vector<double> values;
  std::vector<std::int32_t> indices;
  std::vector<std::int32_t> starts{0};
  std::vector<ClassId> labels;
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::int32_t at = 0; at < per_row; ++at) {
      indices.push_back((at * stretch) + static_cast<std::int32_t>(random.below(stretch)));
      values.push_back(static_cast<double>(1 + random.below(9)) / 10);
    }
    starts.push_back(static_cast<std::int32_t>(values.size()));
    labels.push_back(static_cast<ClassId>(random.below(60)));
  }
  const Matrix matrix = Matrix::csr(values, indices, starts, std::size_t{per_row} * stretch);
  struct Watcher : Observer {
    [[nodiscard]] bool wants_updates() const override { return true; }
  } dense_weights;
  const auto train = [&](unsigned threads, Observer* observer) {
    Options options = plain(Order::shuffle, 2);
    options.threads = threads;
    Trainer trainer(column_count(matrix.view()), 60, options);
    trainer.fit({matrix.view(), labels}, observer);
    return std::get<LinearRule>(trainer.rule());
  };
  const LinearRule expected = train(1, &dense_weights);
  EXPECT_TRUE(train(1, nullptr) == expected);
  EXPECT_TRUE(train(3, nullptr) == expected);
}

TEST(SparseWeights, GiveTheVotesOfDenseWeights) {
  const Problem problem = with_rare_columns(40, Values::one_decimal, 3);
  Options options = plain(Order::shuffle, 2);
  options.algorithm = Algorithm::voted;
  const Spread spread(problem);
  EXPECT_EQ(scores(problem.train(spread.matrix.view(), options).model, spread.matrix.view()),
            scores(problem.train(options).model, problem.dense()));
}

TEST(SparseWeights, GoOnUnderANewScalingAsDenseWeightsDo) {
  // Too few rows for the extra care that dense weights take of new features.
  Problem first(15, 30, 300, Values::continuous, 1);
  Problem second(15, 30, 300, Values::continuous, 2);
  // A narrower spread, which does not shrink any weight.
  for (double& value : second.values) value = value == 0 ? 0 : 0.1 + (value / 20);
  const Spread spread(first, 1U << 24U);
  const auto train = [&](const DataView& one, const DataView& other, Penalty penalty) {
    Options options = Options::defaults(Algorithm::averaged);
    options.margin = 1;
    options.penalty = penalty;
    options.alpha = 0.01;
    Trainer trainer(column_count(one), 300, options);
    trainer.learn(first.examples(one));
    trainer.learn(second.examples(other));
    trainer.learn(second.examples(other));
    return trainer.rule();
  };
  for (const Penalty penalty : {Penalty::none, Penalty::l2}) {
    const Rule wide = train(spread.matrix.view(), Spread(second, 1U << 24U).matrix.view(), penalty);
    ASSERT_TRUE(std::holds_alternative<SparseRule>(wide));
    expect_close(spread.narrowed(wide),
                 std::get<LinearRule>(train(first.dense(), second.dense(), penalty)), 1e-9);
  }
}

TEST(DenseWeights, ThatCannotFitAreRefusedWithTheirSizeAndARemedy) {
  Options options = plain();
  options.algorithm = Algorithm::pocket;
  EXPECT_THAT([&] { Trainer(1'000'000'000, 100'000, options); },
              testing::ThrowsMessage<DataError>(testing::ContainsRegex(
                  "1,000,000,000 features and 100,000 classes needs 3200000.0 GB.*averaged")));
  SparseRule rule(std::vector<double>(10'000'000));
  for (std::size_t j = 0; j < 100'000; ++j) rule.add_feature({});
  EXPECT_THAT([&] { return rule.dense(); },
              testing::ThrowsMessage<DataError>(testing::HasSubstr("needs 8000.0 GB")));
}

TEST(SparseWeights, RefuseAValueThatIsNotFinite) {
  Problem problem = with_rare_columns(30, Values::continuous, 1);
  problem.values.back() = std::numeric_limits<double>::quiet_NaN();
  const Options options = joint(1);
  EXPECT_THROW(std::ignore = problem.train(Spread(problem).matrix.view(), options), DataError);
}

TEST(SparseRule, ScoresAndReloadsToTheBitsOfTheDenseRule) {
  for (const std::size_t classes : {2, 5, 70}) {
    const Problem problem = with_rare_columns(classes, Values::continuous, classes);
    const Model dense = problem.train(joint(2)).model;
    Model sparse = dense;
    sparse.rule = SparseRule(std::get<LinearRule>(dense.rule));
    EXPECT_EQ(linear_form(sparse), linear_form(dense));
    on_every_target([&] {
      EXPECT_EQ(scores(sparse, problem.sparse().view()), scores(dense, problem.dense()));
      EXPECT_EQ(scores(sparse, problem.dense()), scores(dense, problem.dense()));
    });
    EXPECT_EQ(std::get<SparseRule>(model_from_text(model_to_text(sparse)).rule),
              std::get<SparseRule>(sparse.rule));
  }
}

TEST(SparseRule, RefusesHyperplanesThatDoNotRise) {
  SparseRule rule(std::vector<double>(3));
  EXPECT_THROW(rule.add_feature({{{1, 0.5}, {1, 0.5}}}), DataError);
  EXPECT_THROW(rule.add_feature({{{2, 0.5}, {3, 0.5}}}), DataError);
}

}  // namespace
}  // namespace rosenblatt::test
