#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "rosenblatt/labels.hpp"
#include "rosenblatt/model.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

/// Counts rows by true and predicted class. A ratio with nothing to divide by is 0.
class Confusion {
 public:
  void add(ClassId actual, ClassId predicted, std::uint64_t rows = 1);
  /// Predicts the rows of `examples`, and counts each once, whatever its sample weight.
  void add(const Model& model, const Examples& examples, unsigned threads = 0);

  [[nodiscard]] std::uint64_t count(ClassId actual, ClassId predicted) const;
  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  /// The rows that truly are of this class.
  [[nodiscard]] std::uint64_t rows(ClassId id) const { return totals(id).actual; }
  [[nodiscard]] std::uint64_t correct() const;

  [[nodiscard]] double accuracy() const;
  /// The commonest true class; of tied ones, the first.
  [[nodiscard]] ClassId majority() const;
  /// The accuracy of always answering `majority()`.
  [[nodiscard]] double baseline() const;
  [[nodiscard]] double precision(ClassId id) const;
  [[nodiscard]] double recall(ClassId id) const;
  [[nodiscard]] double f1(ClassId id) const;

 private:
  struct Totals {
    std::uint64_t actual = 0;
    std::uint64_t predicted = 0;
    std::uint64_t correct = 0;
  };

  [[nodiscard]] Totals totals(ClassId id) const;

  std::uint64_t rows_ = 0;
  std::vector<Totals> totals_;
  /// Only the cells that occur, since a matrix of thousands of classes is nearly empty.
  std::unordered_map<std::uint64_t, std::uint64_t> mistakes_;
};

/// Such as `always answering 'ham' gives 60.60%`. Safe for a terminal.
[[nodiscard]] std::string describe_baseline(const Confusion& confusion,
                                            std::span<const std::string> classes);

struct Evaluation {
  Confusion confusion;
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

struct CrossValidation {
  /// Every row, as predicted by the model that did not see it.
  Confusion confusion;
  std::vector<double> fold_accuracies;
};

/// Stratified k-fold cross-validation. For each fold, the preprocessing is fitted on the other
/// rows alone, and `fit` is called with the data so encoded and those rows.
[[nodiscard]] CrossValidation cross_validate(
    const Table& table, std::size_t folds, std::uint64_t seed,
    const std::function<Model(const Dataset&, std::span<const RowIndex>)>& fit,
    unsigned threads = 0);

}  // namespace rosenblatt
