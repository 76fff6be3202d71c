// Tests a model on rows that it has not seen: labelled files, or cross-validation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "rosenblatt/labels.hpp"
#include "rosenblatt/metrics.hpp"
#include "rosenblatt/model.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

struct Evaluation : Metrics {
  /// The model's classes, then any that only the data has.
  std::vector<std::string> classes;
  /// What reading filled in or skipped, and which classes the model lacks. Safe for a terminal.
  std::vector<std::string> remarks;
};

/// `options`, with batches large enough to repay what each prediction call on this model costs.
[[nodiscard]] ReadOptions batched_for(const Model& model, ReadOptions options);

/// Tests a model on labelled files, in bounded memory.
[[nodiscard]] Evaluation evaluate(const Model& model, const Files& files,
                                  const ReadOptions& options = {}, Observer* observer = nullptr);

/// The metrics are of every row, as predicted by the model that did not see it.
struct CrossValidation : Metrics {
  std::vector<double> fold_accuracies;
};

/// Stratified k-fold cross-validation. For each fold, the preprocessing is fitted on the other
/// rows alone, and `fit` is called with the data so encoded and those rows.
[[nodiscard]] CrossValidation cross_validate(
    const Table& table, std::size_t folds, std::uint64_t seed,
    const std::function<Model(const Dataset&, std::span<const RowIndex>)>& fit,
    unsigned threads = 0);

}  // namespace rosenblatt
