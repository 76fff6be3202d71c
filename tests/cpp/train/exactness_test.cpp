// Every fast path makes the decisions of the plain loop.
#include <map>

#include "train/reference.hpp"

namespace rosenblatt::test {
namespace {

struct Drawn {
  Problem problem;
  Options options;
};

Drawn draw(std::uint64_t seed, Values values) {
  Random random(seed, 1);
  const auto pick = [&]<class T>(std::initializer_list<T> choices) {
    return choices.begin()[random.below(choices.size())];
  };
  Drawn drawn{Problem(20 + random.below(100), pick({1, 2, 3, 7, 8, 9, 16, 17, 31, 33, 70}),
                      pick({2, 2, 2, 3, 5, 6, 11, 35}), values, seed),
              plain(pick({Order::cyclic, Order::shuffle, Order::random}), 4)};
  Options& options = drawn.options;
  options.seed = seed;
  options.eta = pick({1.0, 1.0, 0.1});
  options.margin = pick({0.0, 0.0, 0.3});
  options.intercept = random.below(4) != 0;
  options.multiclass = pick({Multiclass::ovr, Multiclass::joint});
  if (random.below(3) == 0) {
    for (std::size_t i = 0; i < drawn.problem.rows; ++i) {
      drawn.problem.sample_weights.push_back(pick({0.0, 0.5, 1.0, 3.0}));
    }
    for (std::size_t k = 0; k < drawn.problem.classes; ++k)
      options.class_weights.push_back(pick({0.3, 2.0}));
  }
  return drawn;
}

struct Tracing : Observer {
  [[nodiscard]] bool wants_updates() const override { return true; }
};

TEST(Exactness, MakesThePlainLoopsDecisionsOnDataFullOfTies) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    const Drawn drawn = draw(seed, seed % 3 == 0 ? Values::integers : Values::one_decimal);
    const Problem& problem = drawn.problem;
    const LinearRule expected = Reference(problem, drawn.options, 4).last;
    const Matrix sparse = problem.sparse();
    Tracing tracing;
    on_every_target([&] {
      for (const DataView& data : {problem.dense(), sparse.view()}) {
        ASSERT_EQ(linear(problem.train(data, drawn.options)), expected);
        ASSERT_EQ(linear(problem.train(data, drawn.options, &tracing)), expected);
      }
    });
  }
}

TEST(Exactness, AveragesAsASumOverAllVisitsWould) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    auto [problem, options] = draw(seed, Values::one_decimal);
    options.average = true;
    const Trained dense = problem.train(options);
    expect_close(linear(dense), Reference(problem, options, dense.report.epochs).mean, 1e-10);
  }
}

TEST(Exactness, PenaltiesAgreeWithTheEagerLoopToRounding) {
  for (std::uint64_t seed = 0; seed < 90; ++seed) {
    SCOPED_TRACE(seed);
    auto [problem, options] = draw(seed, Values::continuous);
    options.penalty = std::array{Penalty::l2, Penalty::l1, Penalty::elasticnet}[seed % 3];
    options.alpha = std::array{1e-4, 0.03, 0.3, 0.01, 2.0}[seed % 5];
    options.average = seed % 2 == 0;
    // Off the exact ties that weights clipped to 0 would make.
    options.margin = 0.0123;
    options.multiclass = options.penalty == Penalty::l2 ? options.multiclass : Multiclass::ovr;
    const Reference reference(problem, options, 4);
    const Matrix sparse = problem.sparse();
    for (const DataView& data : {problem.dense(), sparse.view()}) {
      expect_close(linear(problem.train(data, options)),
                   options.average ? reference.mean : reference.last, 1e-8);
    }
  }
}

TEST(Reproducibility, StorageAndTargetNeverChangeTheDefaultModel) {
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    SCOPED_TRACE(seed);
    Problem problem = draw(seed, Values::continuous).problem;
    const std::vector<float> narrow(problem.values.begin(), problem.values.end());
    problem.values.assign(narrow.begin(), narrow.end());
    const Matrix sparse = problem.sparse();
    const auto csr = std::get<CsrView<double, std::int32_t>>(sparse.view());
    const std::size_t stored = value_count(csr);
    const std::vector<float> values(csr.values, csr.values + stored);
    const std::vector<std::int64_t> indices(csr.indices, csr.indices + stored);
    const std::vector<std::int64_t> starts(csr.starts, csr.starts + csr.rows + 1);
    Options options;
    if (seed % 2 == 0) options.tol = 1e-3;
    const Trained expected = problem.train(options);
    const std::vector<double> expected_scores = scores(expected.model, problem.dense());
    on_every_target([&] {
      for (const DataView& data :
           {problem.dense(), sparse.view(),
            DataView(DenseView<float>{narrow.data(), csr.rows, csr.columns}),
            DataView(CsrView<float, std::int64_t>{values.data(), indices.data(), starts.data(),
                                                  csr.rows, csr.columns})}) {
        ASSERT_EQ(linear(problem.train(data, options)), linear(expected));
        ASSERT_EQ(scores(expected.model, data), expected_scores);
      }
    });
  }
}

TEST(Threads, NeverChangeTheModel) {
  for (const auto [rows, columns, classes] : {std::array{90'000, 5, 2},
                                              {20'000, 61, 2},
                                              {7'000, 45, 7},
                                              {40'000, 6, 3},
                                              {3'000, 40, 23}}) {
    const Problem problem(rows, columns, classes, Values::one_decimal, columns);
    const Matrix sparse = problem.sparse();
    for (const Order order : {Order::cyclic, Order::shuffle}) {
      Options options = plain(order, 2);
      Options recipe;
      recipe.order = order;
      recipe.epochs = 2;
      recipe.threads = 1;
      const LinearRule expected = Reference(problem, options, 2).last;
      const LinearRule expected_recipe = linear(problem.train(recipe));
      for (const unsigned threads : {1, 2, 4}) {
        options.threads = recipe.threads = threads;
        for (const DataView& data : {problem.dense(), sparse.view()}) {
          ASSERT_EQ(linear(problem.train(data, options)), expected);
          ASSERT_EQ(linear(problem.train(data, recipe)), expected_recipe);
        }
      }
    }
  }
}

TEST(Scores, AreThePlainLoopsSums) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Drawn drawn = draw(seed, Values::one_decimal);
    const Problem& problem = drawn.problem;
    const Trained trained = problem.train(drawn.options);
    const LinearRule& rule = linear(trained);
    std::vector<double> expected;
    for (std::size_t i = 0; i < problem.rows; ++i) {
      for (std::size_t k = 0; k < rule.bias.size(); ++k) {
        expected.push_back(problem.dot(i, &rule.weights[k * problem.columns]) + rule.bias[k]);
      }
    }
    on_every_target([&] { ASSERT_EQ(scores(trained.model, problem.dense()), expected); });
  }
}

TEST(Scaling, EqualsTrainingOnColumnsScaledByHand) {
  Problem raw(80, 6, 3, Values::continuous, 5);
  for (std::size_t i = 0; i < raw.rows; ++i) raw.values[i * 6] = 1e4 + (raw.values[i * 6] * 50);
  Problem scaled = raw;
  double square_norm = 0;
  for (std::size_t j = 0; j < 6; ++j) {
    double mean = 0;
    double variance = 0;
    double squares = 0;
    double nonzeros = 0;
    for (std::size_t i = 0; i < 80; ++i) mean += raw.values[(i * 6) + j] / 80;
    for (std::size_t i = 0; i < 80; ++i) {
      variance += std::pow(raw.values[(i * 6) + j] - mean, 2) / 80;
      squares += std::pow(raw.values[(i * 6) + j], 2);
      nonzeros += raw.values[(i * 6) + j] != 0 ? 1 : 0;
    }
    for (std::size_t i = 0; i < 80; ++i) {
      double& value = scaled.values[(i * 6) + j];
      value =
          j % 3 == 1 ? value / std::sqrt(squares / nonzeros) : (value - mean) / std::sqrt(variance);
      square_norm += value * value / 80;
    }
  }
  Options options;
  options.epochs = 5;
  const Trained trained = raw.train(options);
  EXPECT_NEAR(trained.report.margin, square_norm + 1, 1e-9);
  options.margin = square_norm + 1;
  Model by_hand = trained.model;
  by_hand.rule = Reference(scaled, options, 5).mean;
  EXPECT_THAT(scores(trained.model, raw.dense()),
              testing::Pointwise(testing::DoubleNear(1e-8), scores(by_hand, scaled.dense())));
}

TEST(Shuffle, VisitsEachRowOnce) {
  for (const std::size_t rows : {1, 2, 63, 64, 65, 1000, 4097}) {
    const Problem problem(rows, 1, 2, Values::integers, 0);
    const std::vector<RowIndex> expected = rows_of_epoch(problem, plain(Order::shuffle), 3);
    on_every_target([&] { EXPECT_EQ(rows_of_epoch(problem, plain(Order::shuffle), 3), expected); });
    std::vector<RowIndex> sorted = expected;
    std::ranges::sort(sorted);
    EXPECT_EQ(sorted, rows_of_epoch(problem, plain(), 0));
  }
}

TEST(Shuffle, FavoursNoOrder) {
  const Problem problem(5, 1, 2, Values::integers, 0);
  std::map<std::vector<RowIndex>, double> counts;
  for (std::uint64_t epoch = 0; epoch < 24'000; ++epoch) {
    ++counts[rows_of_epoch(problem, plain(Order::shuffle), epoch)];
  }
  double chi_square = 0;
  for (const auto& [order, count] : counts) chi_square += (count - 200) * (count - 200) / 200;
  EXPECT_EQ(counts.size(), 120);
  // The 99.9th percentile at 119 degrees of freedom.
  EXPECT_LT(chi_square, 172.4);
}

}  // namespace
}  // namespace rosenblatt::test
