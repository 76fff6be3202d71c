// Sparse rows whose indices come in any order, or repeat, against the plain loop on dense rows.
#include <algorithm>
#include <limits>

#include "rosenblatt/error.hpp"
#include "rosenblatt/sorted_copy.hpp"
#include "train/reference.hpp"

namespace rosenblatt::test {
namespace {

/// A problem's rows with their entries shuffled, and its columns `gap` apart.
template <class T = double, class Index = std::int32_t>
struct Shuffled {
  /// With `repeats`, some values are stored as two halves.
  explicit Shuffled(const Problem& problem, bool repeats = false, std::size_t gap = 1)
      : columns(problem.columns * gap) {
    Random random(7);
    for (std::size_t at = 0; at < problem.values.size(); ++at) {
      const std::size_t parts = repeats && random.below(4) == 0 ? 2 : 1;
      for (std::size_t part = 0; part < parts && problem.values[at] != 0; ++part) {
        values.push_back(static_cast<T>(problem.values[at]) / static_cast<T>(parts));
        indices.push_back(static_cast<Index>(at % problem.columns * gap));
        const std::size_t other = starts.back() + random.below(values.size() - starts.back());
        std::swap(values.back(), values[other]);
        std::swap(indices.back(), indices[other]);
      }
      if ((at + 1) % problem.columns == 0) starts.push_back(static_cast<Index>(values.size()));
    }
  }

  [[nodiscard]] DataView view() const {
    return CsrView<T, Index>{values.data(), indices.data(), starts.data(), starts.size() - 1,
                             columns};
  }

  std::size_t columns;
  std::vector<T> values;
  std::vector<Index> indices;
  std::vector<Index> starts{0};
};

/// Ties up to rounding, exact ties, one huge outlier, or columns of wildly different scales.
Problem awkward(std::size_t classes, std::uint64_t kind, std::size_t columns = 14) {
  Problem problem(400, columns, classes, kind % 4 == 1 ? Values::integers : Values::one_decimal,
                  kind);
  if (kind % 4 == 2) problem.values[100] = 1e17;
  for (std::size_t at = 0; at < problem.values.size() && kind % 4 == 3; ++at)
    problem.values[at] *= std::array{1e-160, 1.0, 1e16, 1e-8}.at(at % columns % 4);
  return problem;
}

TEST(UnsortedRows, MakeThePlainLoopsDecisions) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = awkward(std::array{2, 3, 11}.at(seed % 3), seed);
    Options options = plain(seed % 5 < 2 ? Order::shuffle : Order::cyclic, 4);
    options.multiclass = seed % 7 < 3 ? Multiclass::joint : Multiclass::ovr;
    options.margin = seed < 16 ? 0 : 0.3;
    const LinearRule expected = Reference(problem, options, 4).last;
    const Shuffled once(problem);
    const Shuffled<double, std::int64_t> repeated(problem, true);
    on_every_target([&] {
      ASSERT_EQ(linear(problem.train(once.view(), options)), expected);
      ASSERT_EQ(linear(problem.train(repeated.view(), options)), expected);
    });
  }
}

TEST(UnsortedRows, GiveTheBitsOfSortedRowsUnderEveryRecipe) {
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = awkward(seed < 8 ? 2 : 4, seed / 4 % 2);
    Options options = plain(Order::shuffle, 3);
    if (seed % 8 == 0) options.penalty = Penalty::l2;
    if (seed % 8 == 1) options.penalty = Penalty::elasticnet;
    if (seed % 8 == 2) options.average = true;
    if (seed % 8 == 3) options.max_updates = 50;
    if (seed % 8 == 4) options = Options::defaults(Algorithm::averaged);
    if (seed % 8 == 5) options.algorithm = Algorithm::pocket;
    if (seed % 8 == 6) options.epochs.reset();
    if (seed % 8 == 6) options.tol = 1e-3;
    if (seed % 8 == 7) options.order = Order::restart;
    EXPECT_EQ(linear(problem.train(Shuffled(problem).view(), options)),
              linear(problem.train(problem.sparse().view(), options)));
  }
}

TEST(UnsortedRows, MakeThePlainLoopsDecisionsOnSparseWeights) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = awkward(130, seed, 20);
    constexpr std::size_t gap = 210;
    Options options = plain(Order::cyclic, 2);
    options.multiclass = seed % 3 == 0 ? Multiclass::ovr : Multiclass::joint;
    const LinearRule expected = Reference(problem, options, 2).last;
    const LinearRule spread = linear(problem.train(Shuffled(problem, false, gap).view(), options));
    LinearRule narrow{{}, spread.bias};
    for (std::size_t at = 0; at < spread.weights.size(); at += gap)
      narrow.weights.push_back(spread.weights[at]);
    EXPECT_EQ(narrow, expected);
  }
}

TEST(UnsortedRows, GetTheClassesAndScoresOfDenseRows) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Problem problem = awkward(std::array{2, 3, 11}.at(seed % 3), seed);
    // Weights of one decimal keep the scores tied up to rounding.
    Model model = awkward(problem.classes, 0).train(plain(Order::cyclic, 1)).model;
    if (seed % 5 == 0) model.rule = SparseRule(std::get<LinearRule>(model.rule));
    const Shuffled repeated(problem, true);
    on_every_target([&] {
      EXPECT_EQ(predict(model, repeated.view()), predict(model, problem.dense()));
      EXPECT_EQ(scores(model, repeated.view()), scores(model, problem.dense()));
    });
    for (double& value : problem.values) value = static_cast<float>(value);
    EXPECT_EQ(predict(model, Shuffled<float>(problem, true).view()),
              predict(model, problem.dense()));
  }
}

TEST(UnsortedRows, AreRefusedForTheirValuesAndNotTheirOrder) {
  const auto refusal = [](const char* words) {
    return testing::ThrowsMessage<DataError>(testing::HasSubstr(words));
  };
  const Problem problem = awkward(2, 0);
  const Model model = problem.train(plain(Order::cyclic, 1)).model;
  Shuffled rows(problem);
  const auto train = [&] { return problem.train(rows.view(), plain(Order::cyclic, 2)); };
  const auto classify = [&] { return predict(model, rows.view()); };
  for (double& value : rows.values) value *= 1e200;
  EXPECT_THAT(train, refusal("overflow"));
  rows = Shuffled(problem);
  rows.values[rows.starts[300]] = std::numeric_limits<double>::quiet_NaN();
  EXPECT_THAT(train, refusal("NaN at row 300"));
  EXPECT_THAT(classify, refusal("NaN at row 300"));
  for (const std::int32_t index : {-1, 14}) {
    rows.indices[rows.starts[200] + 1] = index;
    EXPECT_THAT(train, refusal("row 200 has the index"));
    EXPECT_THAT(classify, refusal("row 200 has the index"));
  }
}

TEST(SortedCopy, HoldsTheRowsOfEveryLength) {
  for (const std::size_t columns : {3, 24, 100, 4000}) {
    const Problem problem(12, columns, 2, Values::continuous, columns);
    const Matrix sorted = problem.sparse();
    const auto expected = std::get<CsrView<double, std::int32_t>>(sorted.view());
    EXPECT_FALSE(sorted_copy(expected));
    const auto arrays = [](const CsrView<double, std::int32_t>& view) {
      const std::size_t size = value_count(view);
      return std::tuple(std::vector(view.values, view.values + size),
                        std::vector(view.indices, view.indices + size),
                        std::vector(view.starts, view.starts + view.rows + 1));
    };
    for (const bool repeats : {false, true}) {
      on_every_target([&] {
        const Matrix copy = sorted_copy(Shuffled(problem, repeats).view()).value_or(Matrix());
        EXPECT_EQ(arrays(std::get<CsrView<double, std::int32_t>>(copy.view())), arrays(expected));
      });
    }
  }
}

TEST(SortedCopy, AddsRepeatsInTheOrderAndPrecisionStored) {
  const std::array values{1e8F, 5.0F, 1.0F, -1e8F, 2.0F};
  const std::array indices{1, 0, 1, 1, 1};
  const std::array starts{0, 5};
  const CsrView<float, std::int32_t> row{values.data(), indices.data(), starts.data(), 1, 2};
  std::vector<double> merged(2);
  copy_row(sorted_copy(row).value_or(Matrix()).view(), 0, merged);
  EXPECT_THAT(merged, testing::ElementsAre(5, 2));
}

}  // namespace
}  // namespace rosenblatt::test
