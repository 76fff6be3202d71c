// Seeded synthetic problems for the trainer's tests.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/train.hpp"

namespace rosenblatt::test {

/// Integers tie exactly; one-decimal values tie up to rounding, where the order of a sum decides.
enum class Values : std::uint8_t { integers, one_decimal, continuous };

/// Synthetic rows, labelled by random hyperplanes, with some labels redrawn.
struct Problem {
  Problem(std::size_t rows, std::size_t columns, std::size_t classes, Values kind,
          std::uint64_t seed, double noise = 0.1)
      : rows(rows), columns(columns), classes(classes) {
    Random random(seed);
    std::vector<double> teacher(classes * columns);
    for (double& weight : teacher) weight = random.uniform() - 0.5;
    for (std::size_t i = 0; i < rows; ++i) {
      std::vector<double> scores(classes);
      for (std::size_t j = 0; j < columns; ++j) {
        const double whole = static_cast<double>(random.below(7)) - 3;
        double value = kind == Values::integers ? whole : whole / 10;
        if (kind == Values::continuous) value = (random.uniform() * 4) - 2;
        // Every third column is mostly 0, so that scaling treats columns both ways.
        if (j % 3 == 1 && random.below(4) != 0) value = 0;
        values.push_back(value);
        for (std::size_t k = 0; k < classes; ++k) scores[k] += teacher[(k * columns) + j] * value;
      }
      const auto best = static_cast<ClassId>(std::ranges::max_element(scores) - scores.begin());
      labels.push_back(random.uniform() < noise ? static_cast<ClassId>(random.below(classes))
                                                : best);
    }
  }

  Problem(std::vector<double> values, std::vector<ClassId> labels)
      : rows(labels.size()),
        columns(values.size() / rows),
        values(std::move(values)),
        labels(std::move(labels)) {}

  [[nodiscard]] DataView dense() const { return DenseView<double>{values.data(), rows, columns}; }

  [[nodiscard]] Matrix sparse() const {
    std::vector<double> stored;
    std::vector<std::int32_t> indices;
    std::vector<std::int32_t> starts{0};
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (values[at] != 0) {
        stored.push_back(values[at]);
        indices.push_back(static_cast<std::int32_t>(at % columns));
      }
      if ((at + 1) % columns == 0) starts.push_back(static_cast<std::int32_t>(stored.size()));
    }
    return Matrix::csr(stored, indices, starts, columns);
  }

  [[nodiscard]] Examples examples(const DataView& data) const {
    return {data, labels, sample_weights};
  }
  [[nodiscard]] Examples examples() const { return examples(dense()); }

  [[nodiscard]] Trained train(const DataView& data, const Options& options,
                              Observer* observer = nullptr) const {
    std::vector<std::string> names(classes);
    for (std::size_t k = 0; k < classes; ++k) names[k] = std::to_string(k);
    return rosenblatt::train(examples(data), names, options, observer);
  }
  [[nodiscard]] Trained train(const Options& options, Observer* observer = nullptr) const {
    return train(dense(), options, observer);
  }

  [[nodiscard]] double dot(std::size_t i, const double* other) const {
    double sum = 0;
    for (std::size_t j = 0; j < columns; ++j) sum += other[j] * values[(i * columns) + j];
    return sum;
  }

  std::size_t rows;
  std::size_t columns;
  std::size_t classes = 2;
  std::vector<double> values;
  std::vector<ClassId> labels;
  std::vector<double> sample_weights;
};

inline Problem book() { return {{3, 3, 4, 3, 1, 1}, {1, 1, 0}}; }
inline Problem exclusive_or() { return {{0, 0, 0, 1, 1, 0, 1, 1}, {0, 1, 1, 0}}; }

inline Options plain(Order order = Order::cyclic, std::optional<std::uint64_t> epochs = {}) {
  Options options = Options::defaults(Algorithm::plain);
  options.order = order;
  options.epochs = epochs;
  return options;
}

inline const LinearRule& linear(const Trained& trained) {
  return std::get<LinearRule>(trained.model.rule);
}

inline void expect_close(const LinearRule& actual, const LinearRule& expected, double tolerance) {
  EXPECT_THAT(actual.weights, testing::Pointwise(testing::DoubleNear(tolerance), expected.weights));
  EXPECT_THAT(actual.bias, testing::Pointwise(testing::DoubleNear(tolerance), expected.bias));
}

/// Runs `check` with each instruction set that this machine and this build share.
template <class Check>
void on_every_target(Check check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace rosenblatt::test
