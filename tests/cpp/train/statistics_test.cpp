// Column statistics: the same in any batches and storage, mergeable, and kept by the model file.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "rosenblatt/model_file.hpp"
#include "train/problems.hpp"

namespace rosenblatt::test {
namespace {

/// More rows than the sample holds. Feature 0 decides the class, and has wild cells.
Problem with_wild_cells() {
  Problem problem(5000, 6, 2, Values::continuous, 3);
  for (std::size_t i = 0; i < problem.rows; ++i) {
    problem.labels[i] = problem.values[i * 6] > 0 ? 1 : 0;
    if (i % 500 == 0) problem.values[i * 6] = 99'999;
  }
  return problem;
}

Examples part_of(const Problem& problem, const DataView& data, std::size_t first,
                 std::size_t count) {
  return {slice_rows(data, first, count), std::span(problem.labels).subspan(first, count)};
}

TEST(Statistics, DependNeitherOnBatchesNorOnStorage) {
  const Problem problem = with_wild_cells();
  const Matrix sparse = problem.sparse();
  Statistics whole;
  whole.add(problem.examples());
  for (const std::size_t size : {1, 40, 2500}) {
    Statistics batched;
    for (std::size_t first = 0; first < problem.rows; first += size) {
      batched.add(part_of(problem, sparse.view(), first, size));
    }
    EXPECT_EQ(batched.sample.values, whole.sample.values);
    EXPECT_EQ(batched.scaling(), whole.scaling());
  }
}

TEST(Statistics, MergedPartitionsLookPastWildCells) {
  const Problem problem = with_wild_cells();
  Statistics merged;
  for (std::size_t first = 0; first < problem.rows; first += 100) {
    Statistics partition;
    partition.add(part_of(problem, problem.dense(), first, 100));
    merged.merge(partition);
  }
  double squares = 0;
  for (std::size_t i = 0; i < problem.rows; ++i) {
    if (i % 500 != 0) squares += std::pow(problem.values[i * 6], 2);
  }
  EXPECT_NEAR(merged.scaling().factor[0] * std::sqrt(squares / 4990), 1, 0.1);
}

TEST(Statistics, AModelFileGoesOnAsTheModelItselfWould) {
  const Problem problem = with_wild_cells();
  const Model model = train(part_of(problem, problem.dense(), 0, 4000), {"a", "b"}).model;
  const Model loaded = model_from_text(model_to_text(model));
  EXPECT_EQ(loaded.statistics, model.statistics);
  const auto updated = [&](const Model& from) {
    Trainer trainer(from, from.options);
    trainer.fit(part_of(problem, problem.dense(), 4000, 1000));
    return trainer.model(from.classes);
  };
  EXPECT_EQ(model_to_text(updated(loaded)), model_to_text(updated(model)));
  EXPECT_EQ(updated(loaded).statistics.rows, 5000);
}

}  // namespace
}  // namespace rosenblatt::test
