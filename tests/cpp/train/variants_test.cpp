// Scaling, shuffling and the perceptron's variants, against plain references.
#include "train/reference.hpp"

namespace rosenblatt::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

Options as(Algorithm algorithm, Options options) {
  options.algorithm = algorithm;
  return options;
}

/// (1 x.z + 0)^1 has the bits of the linear kernel, but is never estimated from weights.
Options by_gram_matrix(Options options) {
  options.algorithm = Algorithm::kernel;
  options.kernel = Kernel::poly;
  options.gamma = 1;
  options.degree = 1;
  options.coef0 = 0;
  return options;
}

double kernel_value(const Problem& problem, const Options& options, std::size_t a, std::size_t b) {
  const double* other = &problem.values[b * problem.columns];
  if (options.kernel == Kernel::poly) {
    return std::pow((*options.gamma * problem.dot(a, other)) + options.coef0, options.degree);
  }
  double distance = 0;
  for (std::size_t j = 0; j < problem.columns; ++j) {
    distance += std::pow(problem.values[(a * problem.columns) + j] - other[j], 2);
  }
  return std::exp(-*options.gamma * distance);
}

/// The averaged dual form by the book: each row's scores, summed over all steps.
std::vector<double> reference_dual_scores(const Problem& problem, const Options& options,
                                          std::uint64_t epochs) {
  const std::size_t lines = hyperplane_count(problem.classes);
  std::vector<double> now(problem.rows * lines);
  std::vector<double> mean = now;
  const auto all_steps = static_cast<double>(epochs * problem.rows);
  double left = all_steps;
  for (std::uint64_t epoch = 0; epoch < epochs; ++epoch) {
    for (const RowIndex row : rows_of_epoch(problem, options, epoch)) {
      const std::vector<double> scores(&now[row * lines], &now[row * lines] + lines);
      const std::vector<double> steps = reference_steps(problem, options, row, scores);
      for (std::size_t at = 0; at < now.size(); ++at) {
        if (steps[at % lines] == 0) continue;
        const double change =
            steps[at % lines] * (kernel_value(problem, options, row, at / lines) + 1);
        now[at] += change;
        mean[at] += change * left / all_steps;
      }
      left -= 1;
    }
  }
  return mean;
}

TEST(Dual, ReproducesExample22) {
  Options options = as(Algorithm::kernel, plain(Order::restart));
  options.kernel = Kernel::linear;
  const KernelRule rule = std::get<KernelRule>(book().train(options).model.rule);
  EXPECT_THAT(rule.support_rows, ElementsAre(0, 2));
  EXPECT_THAT(rule.coefficients, ElementsAre(2, -5));
  EXPECT_THAT(rule.bias, ElementsAre(-3));
}

TEST(Dual, MakesThePrimalUpdatesOnIntegers) {
  for (const Order order : {Order::shuffle, Order::cyclic, Order::restart, Order::random}) {
    for (const Multiclass multiclass : {Multiclass::ovr, Multiclass::joint}) {
      const Problem problem(450, 6, 3, Values::integers, 1);
      Options options = plain(order, 3);
      options.multiclass = multiclass;
      options.kernel = Kernel::linear;
      const Trained primal = problem.train(options);
      const Trained dual = problem.train(as(Algorithm::kernel, options));
      EXPECT_EQ(dual.report.updates, primal.report.updates);
      EXPECT_EQ(scores(dual.model, problem.dense()), scores(primal.model, problem.dense()));
    }
  }
}

TEST(Dual, AgreesWithTheBooksLoopWhateverTheCacheStorageOrTarget) {
  for (const Kernel kernel : {Kernel::rbf, Kernel::poly}) {
    for (const std::size_t classes : {2, 4}) {
      const Problem problem(260, 5, classes, Values::continuous, classes);
      Options options = Options::defaults(Algorithm::kernel);
      options.kernel = kernel;
      options.scale = false;
      options.gamma = 0.3;
      options.margin = 0.7;
      options.epochs = 3;
      const std::vector<double> expected = scores(problem.train(options).model, problem.dense());
      EXPECT_THAT(expected,
                  Pointwise(DoubleNear(1e-9), reference_dual_scores(problem, options, 3)));
      const Matrix sparse = problem.sparse();
      options.cache_mb = 0;
      on_every_target([&] {
        EXPECT_EQ(scores(problem.train(options).model, sparse.view()), expected);
        EXPECT_EQ(scores(problem.train(sparse.view(), options).model, problem.dense()), expected);
      });
    }
  }
}

TEST(Dual, GivesTheSameModelWhetherRowsAreKeptFilledInOrComputedAgain) {
  // Narrow rows are seldom kept; of wide ones the whole matrix is filled in.
  for (const std::size_t columns : {6, 130, 300}) {
    const Problem problem(1010, columns, 2, Values::integers, columns, 0.3);
    Options options = by_gram_matrix(plain(Order::shuffle, 4));
    const std::vector<double> expected =
        scores(problem.train(plain(Order::shuffle, 4)).model, problem.dense());
    for (const std::uint64_t cache_mb : {0, 2, 500}) {
      options.cache_mb = cache_mb;
      EXPECT_EQ(scores(problem.train(options).model, problem.dense()), expected);
    }
  }
}

void expect_the_updates_of_the_gram_matrix(const Problem& problem, Options options) {
  options.algorithm = Algorithm::kernel;
  options.kernel = Kernel::linear;
  const Trained expected = problem.train(by_gram_matrix(options));
  const Matrix sparse = problem.sparse();
  for (const DataView& rows : {problem.dense(), sparse.view()}) {
    const Trained trained = problem.train(rows, options);
    EXPECT_EQ(trained.report.updates, expected.report.updates);
    EXPECT_EQ(trained.report.stop_reason, expected.report.stop_reason);
    const auto& rule = std::get<KernelRule>(trained.model.rule);
    EXPECT_EQ(rule.coefficients, std::get<KernelRule>(expected.model.rule).coefficients);
    EXPECT_EQ(rule.bias, std::get<KernelRule>(expected.model.rule).bias);
  }
}

TEST(Dual, TheLinearKernelDecidesAsItsGramMatrixDoesEvenOnTies) {
  for (const Values values : {Values::integers, Values::one_decimal, Values::continuous}) {
    for (const Order order : {Order::shuffle, Order::cyclic, Order::restart, Order::random}) {
      for (const auto& [classes, multiclass] :
           {std::pair{2U, Multiclass::ovr}, {3U, Multiclass::ovr}, {4U, Multiclass::joint}}) {
        Options options = plain(order, 4);
        options.multiclass = multiclass;
        options.intercept = classes != 3;
        options.eta = order == Order::cyclic ? 0.1 : 1;
        expect_the_updates_of_the_gram_matrix(Problem(600, 3, classes, values, classes), options);
      }
    }
  }
}

TEST(Dual, TheLinearKernelDecidesAsItsGramMatrixDoesAtAnyScale) {
  for (const double size : {1e-170, 1e-9, 1e9, 1e150}) {
    Problem problem(600, 4, 2, Values::one_decimal, 5);
    for (std::size_t at = 0; at < problem.values.size(); at += 4) problem.values[at] *= size;
    expect_the_updates_of_the_gram_matrix(problem, plain(Order::shuffle, 4));
    for (double& value : problem.values) value *= std::min(size, 1.0);
    expect_the_updates_of_the_gram_matrix(problem, plain(Order::shuffle, 4));
    expect_the_updates_of_the_gram_matrix(problem, Options::defaults(Algorithm::kernel));
  }
}

TEST(Dual, APrecomputedKernelGivesTheSameModel) {
  const Problem problem(70, 4, 3, Values::integers, 2);
  Problem gram = problem;
  gram.columns = 70;
  gram.values.clear();
  for (std::size_t at = 0; at < 4900; ++at) {
    gram.values.push_back(problem.dot(at / 70, &problem.values[at % 70 * 4]));
  }
  Options options = Options::defaults(Algorithm::kernel);
  options.scale = false;
  options.kernel = Kernel::linear;
  const std::vector<double> expected = scores(problem.train(options).model, problem.dense());
  options.kernel = Kernel::precomputed;
  EXPECT_EQ(scores(gram.train(options).model, gram.dense()), expected);
  EXPECT_EQ(scores(gram.train(gram.sparse().view(), options).model, gram.dense()), expected);
  EXPECT_THROW(std::ignore = problem.train(options), DataError);
}

TEST(Dual, SolvesXorByDefault) {
  const Problem problem = exclusive_or();
  const Trained trained = problem.train(Options::defaults(Algorithm::kernel));
  EXPECT_EQ(predict(trained.model, problem.dense()), problem.labels);
}

TEST(Threads, NeverChangeAKernelOrPocketModel) {
  const Problem problem(3000, 50, 3, Values::continuous, 3);
  for (const Algorithm algorithm : {Algorithm::kernel, Algorithm::pocket, Algorithm::voted}) {
    Options options = Options::defaults(algorithm);
    options.epochs = 1;
    options.cache_mb = 5;
    options.threads = 1;
    const std::vector<double> expected = scores(problem.train(options).model, problem.dense(), 1);
    options.threads = 3;
    EXPECT_EQ(scores(problem.train(options).model, problem.dense(), 3), expected);
  }
}

/// The pocket's weights and each row's vote, after two epochs over 300 rows.
std::pair<LinearRule, std::vector<double>> reference_pocket_and_votes(const Problem& problem,
                                                                      const Options& options) {
  LinearRule now{std::vector<double>(problem.columns), {0}};
  LinearRule best = now;
  std::vector<double> signs(problem.rows, 1);
  std::vector<double> votes(problem.rows);
  auto fewest = std::ranges::count(problem.labels, 0);
  const auto update = [&](RowIndex row, double y) {
    for (std::size_t j = 0; j < problem.columns; ++j) {
      now.weights[j] += y * problem.values[(row * problem.columns) + j];
    }
    now.bias[0] += y;
    std::ptrdiff_t errors = 0;
    for (std::size_t i = 0; i < problem.rows; ++i) {
      signs[i] = problem.dot(i, now.weights.data()) + now.bias[0] >= 0 ? 1 : -1;
      errors += static_cast<int>((signs[i] > 0) != (problem.labels[i] == 1));
    }
    if (errors < fewest) best = now;
    fewest = std::min(fewest, errors);
  };
  for (const std::uint64_t epoch : {0, 1}) {
    for (const RowIndex row : rows_of_epoch(problem, options, epoch)) {
      const double y = (2 * problem.labels[row]) - 1;
      if (y * (problem.dot(row, now.weights.data()) + now.bias[0]) <= 0) update(row, y);
      for (std::size_t i = 0; i < problem.rows; ++i) votes[i] += signs[i] / 600;
    }
  }
  return {best, votes};
}

TEST(PocketAndVoted, TakeRowsThatAreWideAndNearlyEmpty) {
  const Matrix rows = Matrix::csr({1}, {5}, {0, 0, 1}, 1U << 20U);
  const Model model =
      train(rows.view(), Labels::from({0, 1}), Options::defaults(Algorithm::pocket)).model;
  EXPECT_THAT(predict(model, rows.view()), ElementsAre(0, 1));
}

TEST(PocketAndVoted, AgreeWithLoopsThatKeepEveryWeightVector) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const Problem problem(300, seed % 2 == 0 ? 4 : 21, 2, Values::integers, seed, 0.3);
    const Options options = plain(Order::shuffle, 2);
    const auto expected = reference_pocket_and_votes(problem, options);
    const Matrix sparse = problem.sparse();
    on_every_target([&] {
      for (const DataView& data : {problem.dense(), sparse.view()}) {
        EXPECT_EQ(linear(problem.train(data, as(Algorithm::pocket, options))), expected.first);
        EXPECT_THAT(scores(problem.train(data, as(Algorithm::voted, options)).model, data),
                    Pointwise(DoubleNear(1e-12), expected.second));
      }
    });
  }
}

}  // namespace
}  // namespace rosenblatt::test
