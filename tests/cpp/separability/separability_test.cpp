// Verdicts, margins and Novikoff's bound, on the book's example and on hard cases.
#include "rosenblatt/separability.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/train.hpp"

namespace rosenblatt {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Rows {
  std::vector<double> values;
  std::vector<ClassId> labels;

  [[nodiscard]] DataView view() const {
    return DenseView<double>{values.data(), labels.size(), values.size() / labels.size()};
  }
  [[nodiscard]] Examples examples() const { return {view(), labels}; }
};

Separability judged(const Rows& rows, const SeparabilityOptions& options = {}) {
  return separability(rows.examples(), 1, options);
}

/// Uniform rows, less those whose sum lies within `gap` of a threshold.
Rows split_by_sum(std::size_t count, std::size_t columns, double gap, std::uint64_t seed) {
  Random random(seed);
  Rows rows;
  while (rows.labels.size() < count) {
    std::vector<double> row(columns);
    double sum = -0.2;
    for (double& value : row) sum += value = (2 * random.uniform()) - 1;
    const bool positive = rows.labels.size() % 2 == 1;
    if ((positive ? sum : -sum) < gap) continue;
    rows.values.insert(rows.values.end(), row.begin(), row.end());
    rows.labels.push_back(positive ? 1 : 0);
  }
  return rows;
}

auto near(double value) { return DoubleNear(value, std::abs(value) * 1e-9); }
auto at_row(RowIndex row) { return Field(&WitnessRow::row, row); }

Rows book() { return {{3, 3, 4, 3, 1, 1}, {1, 1, 0}}; }
Rows exclusive_or() { return {{0, 0, 0, 1, 1, 0, 1, 1}, {0, 1, 1, 0}}; }

TEST(Separability, GivesTheBooksValues) {
  const Separability result = judged(book());
  EXPECT_EQ(result.verdict, Verdict::separable);
  EXPECT_THAT(result.weights, ElementsAre(near(0.5), near(0.5)));
  EXPECT_THAT(result.bias, near(-2));
  EXPECT_THAT(result.margin, near(std::sqrt(2)));
  EXPECT_THAT(result.support_rows, ElementsAre(0, 2));
  EXPECT_THAT(result.radius, near(std::sqrt(26)));
  EXPECT_THAT(result.gamma, near(std::sqrt(2) / 3));
  EXPECT_THAT(result.novikoff_bound, near(117));
  EXPECT_THAT(result.unit_bias, near(-2 / std::sqrt(4.5)));
}

TEST(Separability, SupportRowsAreAllThatLieOnTheMargin) {
  EXPECT_THAT(judged({{0, 0, 0, 1, 1, 0, 1, 1, 2, 0}, {0, 0, 1, 1, 1}}).support_rows,
              ElementsAre(0, 1, 2, 3));
}

TEST(Separability, KeepsItsDigitsAtAnyScale) {
  for (const double unit : {1e-300, 1e-150, 1e-12, 1e12, 1e150, 1e300}) {
    Rows rows = book();
    for (double& value : rows.values) value *= unit;
    const Separability result = judged(rows);
    EXPECT_EQ(result.verdict, Verdict::separable) << unit;
    EXPECT_THAT(result.margin, near(std::sqrt(2) * unit));
    EXPECT_THAT(result.radius, near(std::hypot(5 * unit, 1)));
    // The hyperplane's bias is 4 * unit times its weights, so one of the two sets its length.
    EXPECT_THAT(result.gamma, near(unit < 1 ? std::sqrt(2) * unit : 0.5));

    rows = exclusive_or();
    for (double& value : rows.values) value *= unit;
    EXPECT_EQ(judged(rows).verdict, Verdict::not_separable) << unit;
  }
}

TEST(Separability, SplitsTimestampsOneTickApart) {
  for (const double now : {1.7e9, 1.7e12, 1.7e15}) {
    const Separability result = judged({{now - 5, now, now + 1, now + 9}, {0, 0, 1, 1}});
    EXPECT_EQ(result.verdict, Verdict::separable) << now;
    EXPECT_THAT(result.margin, near(0.5));
    EXPECT_THAT(result.gamma, near(0.5 / std::hypot(now + 0.5, 1)));
  }
}

TEST(Separability, DoesNotMistakeTheRoundingOfDecimalsForAGap) {
  // As written, each middle row lies on the line between the others; as doubles, it does not.
  for (const Rows& rows : {Rows{{0.1, 0.3, 0.2, 0.6, 0.7, 2.1}, {1, 0, 1}},
                           Rows{{1700000000.1, 1, 1700000000.2, 2, 1700000000.4, 4}, {1, 0, 1}}}) {
    const Separability result = judged(rows);
    EXPECT_EQ(result.verdict, Verdict::not_separable);
    EXPECT_THAT(result.witness, ElementsAre(at_row(0), at_row(1), at_row(2)));
    EXPECT_LT(result.margin_upper_bound, 1e-15 * rows.values[4]);
  }
}

TEST(Separability, IsUndecidedWhereNeitherAnswerCanBeProved) {
  const double next = std::nextafter(1.0, 2.0);
  const Separability result = judged({{0, 1, next, 2}, {0, 0, 1, 1}});
  EXPECT_EQ(result.verdict, Verdict::undecided);
  EXPECT_EQ(result.limit, Limit::precision);
  EXPECT_GE(result.margin_upper_bound, (next - 1) / 2);
  EXPECT_LT(result.margin_upper_bound, 1e-15);
}

TEST(Separability, PrefersIdenticalRowsAsTheWitness) {
  const Separability result = judged({{0, 0, 0, 1, 1, 0, 1, 1, 5, -0.0, 5, 0}, {0, 1, 1, 0, 1, 0}});
  EXPECT_TRUE(result.identical_rows);
  EXPECT_THAT(result.witness, ElementsAre(at_row(4), at_row(5)));
  EXPECT_THAT(result.common_point, ElementsAre(5, 0));
  EXPECT_TRUE(judged({{0, 0}, {0, 1}}).identical_rows);
  EXPECT_TRUE(judged({{}, {0, 1}}).identical_rows);
}

TEST(Separability, LeavesOutRowsBeyondTheSubsetOrWithoutWeight) {
  const Rows rows = exclusive_or();
  const std::vector<RowIndex> subset{3, 1, 2};
  const std::vector<double> weights{0, 1, 2, 3};
  for (const Examples& examples : {Examples{rows.view(), rows.labels, {}, subset},
                                   Examples{rows.view(), rows.labels, weights}}) {
    const Separability result = separability(examples);
    EXPECT_THAT(result.margin, near(std::sqrt(0.125)));
    EXPECT_THAT(result.support_rows, ElementsAre(1, 2, 3));
  }
}

/// Each row has a feature to itself, so all are support rows, and the margin is 1 / sqrt(rows).
Matrix identity(std::int32_t size) {
  std::vector<std::int32_t> starts(size + 1);
  for (std::int32_t row = 0; row <= size; ++row) starts[row] = row;
  return Matrix::csr(std::vector<double>(size, 1), {starts.begin(), starts.end() - 1}, starts,
                     size);
}

TEST(Separability, TheSizeLimitLeavesTrueBounds) {
  for (const std::int32_t size : {800, 2000}) {
    std::vector<ClassId> labels(size);
    for (std::int32_t row = 0; row < size; ++row) labels[row] = row % 2;
    const Matrix rows = identity(size);
    const Separability result = separability({rows.view(), labels}, 1, {.memory_mb = 1});
    // On the larger problem the perceptron has settled the verdict beforehand.
    EXPECT_EQ(result.verdict, size == 800 ? Verdict::undecided : Verdict::separable);
    EXPECT_EQ(result.limit, Limit::size);
    EXPECT_LE(result.margin, 1 / std::sqrt(size));
    EXPECT_GE(result.margin_upper_bound, 1 / std::sqrt(size));
    EXPECT_LT(result.margin_upper_bound, 0.1);
  }
}

TEST(Separability, StopsWhenTheObserverAsks) {
  struct Impatient : Observer {
    int reports = 0;
    bool cancelled() override { return reports > 0; }
    void on_progress(std::string_view /*task*/, std::uint64_t /*done*/,
                     std::uint64_t /*total*/) override {
      ++reports;
    }
  };
  Rows rows = split_by_sum(3000, 10, 0, 1);
  Impatient one;
  EXPECT_THROW((void)separability(rows.examples(), 1, {}, &one), Interrupted);
  rows.labels[0] = 2;
  Impatient several;
  EXPECT_THROW((void)class_separability(rows.examples(), 3, true, {.threads = 2}, &several),
               Interrupted);
}

TEST(Separability, RefusesWhatItCannotJudge) {
  EXPECT_THROW(judged({{1, 2}, {1, 1}}), DataError);
  EXPECT_THROW(judged({{1, std::numeric_limits<double>::quiet_NaN()}, {0, 1}}), DataError);
  EXPECT_THROW((void)class_separability(book().examples(), 3), DataError);
}

TEST(ClassSeparability, AMiddleClassFailsAgainstTheRestButNotJointly) {
  const Rows rows{{1, 2, 3, 4}, {0, 1, 2, 3}};
  const ClassSeparability result = class_separability(rows.examples(), 4, true);
  const auto is = [](Verdict verdict) { return Field(&Separability::verdict, verdict); };
  EXPECT_THAT(result.against_rest, ElementsAre(is(Verdict::separable), is(Verdict::not_separable),
                                               is(Verdict::not_separable), is(Verdict::separable)));
  ASSERT_EQ(result.pairs.size(), 6);
  for (const PairSeparability& pair : result.pairs) {
    EXPECT_THAT(pair.result.margin, near((pair.positive - pair.negative) / 2.0));
  }
  ASSERT_EQ(result.joint.verdict, Verdict::separable);
  std::vector<ClassId> predicted(4);
  apply(LinearView{result.joint.rule.weights, result.joint.rule.bias}, rows.view(),
        {.classes = predicted});
  EXPECT_EQ(predicted, rows.labels);
}

TEST(Novikoff, NoOrderMakesMoreUpdatesThanTheBound) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const Rows rows = split_by_sum(2 + seed, 1 + (seed % 6), 0.02, seed);
    const double bound = judged(rows).novikoff_bound;
    for (const Order order : {Order::shuffle, Order::cyclic, Order::restart, Order::random}) {
      Options options = Options::defaults(Algorithm::plain);
      options.order = order;
      options.seed = seed;
      options.eta = seed % 2 == 0 ? 1 : 0.3;
      options.epochs = 1'000'000;
      const Report report = train(rows.examples(), {"a", "b"}, options).report;
      EXPECT_TRUE(report.converged());
      EXPECT_LE(static_cast<double>(report.updates), bound) << seed << ' ' << name_of(order);
    }
  }
}

TEST(Novikoff, ABoundThatIsMetIsNotRoundedBelowTheCount) {
  // (1, 1) and -(-1, 1) are at right angles, so each costs one update.
  const double bound = judged({{1, -1}, {1, 0}}).novikoff_bound;
  EXPECT_GE(bound, 2);
  EXPECT_THAT(bound, near(2));
}

Trained widest(const Rows& rows, std::vector<std::string> classes) {
  return train(rows.examples(), std::move(classes), Options::defaults(Algorithm::max_margin));
}

TEST(MaxMargin, IsAnOrdinaryModelWithItsMargins) {
  const Rows rows{{0, 0, 2, 0, 0, 2}, {0, 1, 2}};
  const Trained trained = widest(rows, {"a", "b", "c"});
  EXPECT_TRUE(trained.report.converged());
  EXPECT_EQ(predict(trained.model, rows.view()), rows.labels);
  const auto of_width = [](double width) { return Field(&WidestMargin::margin, near(width)); };
  EXPECT_THAT(trained.model.margins,
              ElementsAre(of_width(std::sqrt(0.5)), of_width(1), of_width(1)));
}

TEST(MaxMargin, FailsWithTheWitness) {
  try {
    widest({{1, 2, 3}, {0, 1, 2}}, {"low", "middle", "high"});
    FAIL();
  } catch (const NotSeparable& error) {
    EXPECT_EQ(error.positive(), 1);
    EXPECT_THAT(error.evidence().common_point, ElementsAre(near(2)));
    EXPECT_THAT(error.what(), HasSubstr("'middle' from the other classes"));
    EXPECT_THAT(error.describe(std::vector<std::size_t>{7, 8, 9}), HasSubstr("rows 7, 8, 9"));
  }
}

TEST(MaxMargin, RefusesOptionsThatCouldNotMatter) {
  Options options = Options::defaults(Algorithm::max_margin);
  options.intercept = false;
  EXPECT_THAT([&] { (void)train(book().examples(), {"a", "b"}, options); },
              ThrowsMessage<OptionError>(HasSubstr("intercept")));
}

}  // namespace
}  // namespace rosenblatt
