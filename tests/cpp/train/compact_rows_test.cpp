// Training on compact rows makes the plain loop's decisions, whatever the values.
#include "linalg/compact_rows.hpp"

#include <functional>

#include "rosenblatt/error.hpp"
#include "train/learners/working_copy.hpp"
#include "train/reference.hpp"

namespace rosenblatt::test {
namespace {

constexpr std::uint64_t epochs = 4;

/// Just large enough for the compact form.
Problem large(std::size_t columns, Values values, std::uint64_t seed, std::size_t classes = 2) {
  return {(121'000 / columns) + 1, columns, classes, values, seed};
}

Problem changed(Problem problem,
                const std::function<double(double, std::size_t, std::size_t)>& by) {
  for (std::size_t at = 0; at < problem.values.size(); ++at) {
    problem.values[at] = by(problem.values[at], at / problem.columns, at % problem.columns);
  }
  return problem;
}

/// The bytes that a value takes in the compact form, negative if it is read in place; or 0.
int form_of(const Problem& problem, const DataView& data, const Options& options) {
  WorkingCopy copy;
  copy.reset(epochs);
  const simd::CompactRows* rows = copy.for_epoch(
      rosenblatt::Setup(problem.columns, problem.classes, options), problem.examples(data));
  const auto size = [](const auto& elements) {
    return static_cast<int>(sizeof(elements.copy[0])) * (elements.copy.empty() ? -1 : 1);
  };
  return rows == nullptr ? 0 : std::visit(size, rows->elements);
}

void expect_plain_loop(const Problem& problem, const DataView& data, const Options& options,
                       int form) {
  ASSERT_EQ(form_of(problem, data, options), form);
  const LinearRule expected = Reference(problem, options, epochs).last;
  on_every_target([&] { ASSERT_EQ(linear(problem.train(data, options)), expected); });
}

TEST(CompactRows, DecideTiesAsThePlainLoopDoes) {
  std::uint64_t seed = 0;
  for (const std::size_t columns : {65, 96, 131, 700}) {
    for (const Values values : {Values::integers, Values::one_decimal, Values::continuous}) {
      SCOPED_TRACE(++seed);
      const Problem problem = large(columns, values, seed, seed % 5 == 0 ? 3 : 2);
      Options options =
          plain(seed % 2 == 0 && columns > 94 ? Order::cyclic : Order::shuffle, epochs);
      options.eta = seed % 3 == 0 ? 0.1 : 1;
      options.intercept = seed % 4 != 0;
      expect_plain_loop(problem, problem.dense(), options, 2);
    }
  }
}

TEST(CompactRows, SurviveOutliersAndWildScales) {
  using Change = double (*)(double, std::size_t, std::size_t);
  const std::vector<Change> changes{
      [](double x, std::size_t i, std::size_t j) { return i % 97 == 5 && j == 3 ? x * 1e9 : x; },
      [](double x, std::size_t, std::size_t j) {
        return x * std::pow(10.0, static_cast<double>(j % 13) - 6);
      },
      [](double x, std::size_t i, std::size_t) {
        return x * std::pow(10.0, static_cast<double>(i % 61) - 40);
      },
      [](double x, std::size_t, std::size_t j) { return j == 0 ? 1.7e9 + x : x; },
      [](double x, std::size_t i, std::size_t) { return i % 3 == 0 ? 0 : x; },
      [](double x, std::size_t, std::size_t) { return x * 1e100; },
      [](double x, std::size_t, std::size_t) { return x * 1e10; },
      [](double x, std::size_t, std::size_t) { return x * 1e-11; },
      [](double x, std::size_t, std::size_t) { return x * 1e-42; }};
  for (std::size_t seed = 0; seed < changes.size(); ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = changed(large(103, Values::one_decimal, seed), changes[seed]);
    Options options = plain(Order::cyclic, epochs);
    options.intercept = seed < 4;
    expect_plain_loop(problem, problem.dense(), options, 2);
  }
}

TEST(CompactRows, HeedWeightsAndTheMargin) {
  Problem problem = large(154, Values::one_decimal, 1);
  for (std::size_t i = 0; i < problem.rows; ++i) {
    problem.sample_weights.push_back(std::array{0.0, 0.5, 1e-9, 30.0}[i % 4]);
  }
  Options options = plain(Order::shuffle, epochs);
  options.margin = 0.3;
  options.class_weights = {0.3, 2};
  expect_plain_loop(problem, problem.dense(), options, 2);
}

TEST(CompactRows, ReadFloatsAndBytesWhereTheyLie) {
  const Options options = plain(Order::shuffle, epochs);
  Problem problem = large(69, Values::one_decimal, 2);
  const std::vector<float> floats(problem.values.begin(), problem.values.end());
  problem.values.assign(floats.begin(), floats.end());
  expect_plain_loop(problem, DenseView<float>{floats.data(), problem.rows, 69}, options, -4);

  problem =
      changed(large(69, Values::integers, 3, 7), [](double x, auto, auto) { return (x + 3) * 42; });
  std::vector<std::uint8_t> padded(problem.rows * 76, 255);
  for (std::size_t at = 0; at < problem.values.size(); ++at) {
    padded[(at / 69 * 76) + (at % 69)] = static_cast<std::uint8_t>(problem.values[at]);
  }
  expect_plain_loop(problem, DenseView<std::uint8_t>{padded.data(), problem.rows, 69, 76}, options,
                    -1);
}

TEST(CompactRows, HoldCountsAsBytesAndDecideOtherRowsFromTheirValues) {
  Problem problem =
      changed(large(98, Values::integers, 4), [](double x, auto, auto) { return x + 3; });
  // Between the rows that are sampled.
  std::size_t row = 1;
  for (const double stray : {0.5, -1.0, 256.0, 1e12, 2 + 1e-12}) problem.values[98 * row++] = stray;
  expect_plain_loop(problem, problem.dense(), plain(Order::cyclic, epochs), 1);
}

TEST(CompactRows, ChangeNeitherAScaledAverageNorItsHistory) {
  const Problem problem = changed(large(148, Values::continuous, 5), [](double x, auto i, auto j) {
    return (i % 200 == 7 && j == 2 ? 99'999 : x) + static_cast<double>(j % 2 * 1000);
  });
  for (const bool by_loss : {false, true}) {
    Options options;
    if (by_loss) options.tol = 1e-3;
    options.max_epochs = 8;
    const Trained copied = problem.train(options);
    options.working_copy = false;
    const Trained direct = problem.train(options);
    EXPECT_EQ(linear(copied), linear(direct));
    ASSERT_EQ(copied.report.epochs, direct.report.epochs);
    EXPECT_EQ(copied.report.updates, direct.report.updates);
    EXPECT_NEAR(copied.report.history.back().loss, direct.report.history.back().loss,
                by_loss ? 0 : 1e-9);
  }
}

TEST(CompactRows, ShowEachUpdateOfARestartingRun) {
  struct Recorder : Observer {
    [[nodiscard]] bool wants_updates() const override { return true; }
    void on_update(const Update& update) override {
      seen.insert(seen.end(), {static_cast<double>(update.step), static_cast<double>(update.row),
                               update.weights.front(), update.weights.back(), update.bias});
    }
    std::vector<double> seen;
  };
  for (const Values values : {Values::integers, Values::one_decimal, Values::continuous}) {
    // Rows this wide are separable, so the scans grow long.
    const Problem problem(300, 1500, 2, values, 3);
    Options options = plain(Order::restart);
    options.average = values == Values::continuous;
    options.max_updates = 2000;
    options.working_copy = false;
    Recorder direct;
    const Trained expected = problem.train(options, &direct);
    ASSERT_TRUE(expected.report.converged());
    options.working_copy = true;
    on_every_target([&] {
      Recorder copied;
      EXPECT_EQ(linear(problem.train(options, &copied)), linear(expected));
      EXPECT_EQ(copied.seen, direct.seen);
    });
  }
}

TEST(CompactRows, AreNotCopiedWhenThatIsForbidden) {
  const Problem problem = large(108, Values::continuous, 6);
  Options options = plain(Order::cyclic, epochs);
  options.working_copy = false;
  expect_plain_loop(problem, problem.dense(), options, 0);
}

TEST(CompactRows, LetNoValueThatIsNotFinitePass) {
  for (const double bad : {std::nan(""), HUGE_VAL}) {
    for (const Values values : {Values::integers, Values::continuous}) {
      Problem problem = changed(large(108, values, 7), [](double x, auto, auto) { return x + 3; });
      problem.values[(108 * 1001) + 107] = bad;
      const std::vector<float> floats(problem.values.begin(), problem.values.end());
      on_every_target([&] {
        for (const DataView& data :
             {problem.dense(), DataView(DenseView<float>{floats.data(), problem.rows, 108})}) {
          EXPECT_THROW(std::ignore = problem.train(data, plain(Order::cyclic, epochs)), DataError);
        }
      });
    }
  }
}

}  // namespace
}  // namespace rosenblatt::test
