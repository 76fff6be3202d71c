// How good a model's answers are: the confusion matrix, AUC, log loss, and the curves behind them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "rosenblatt/labels.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// Counts rows by true and predicted class. A ratio with nothing to divide by is 0.
class Confusion {
 public:
  struct Cell {
    ClassId actual = 0;
    ClassId predicted = 0;
    std::uint64_t rows = 0;
  };

  void add(ClassId actual, ClassId predicted, std::uint64_t rows = 1);
  /// Predicts the rows of `examples`, and counts each once, whatever its sample weight.
  void add(const Model& model, const Examples& examples, unsigned threads = 0);

  [[nodiscard]] std::uint64_t count(ClassId actual, ClassId predicted) const;
  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  /// The rows that truly are of this class.
  [[nodiscard]] std::uint64_t rows(ClassId id) const { return totals(id).actual; }
  /// The rows that were predicted to be of this class.
  [[nodiscard]] std::uint64_t predictions(ClassId id) const { return totals(id).predicted; }
  [[nodiscard]] std::uint64_t correct() const;
  /// The cells off the diagonal that have rows, largest first.
  [[nodiscard]] std::vector<Cell> mistakes() const;

  [[nodiscard]] double accuracy() const;
  /// The mean recall of the classes that have rows.
  [[nodiscard]] double balanced_accuracy() const;
  /// The commonest true class; of tied ones, the first.
  [[nodiscard]] ClassId majority() const;
  /// The rarest class that has rows; of tied ones, the last, which of two is the positive one.
  [[nodiscard]] ClassId minority() const;
  /// The class that every row was given, if the rows were of several and all got the same.
  [[nodiscard]] std::optional<ClassId> only_prediction() const;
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

/// What comes of answering one class for each row whose probability of it is at least `threshold`.
/// Where there are no probabilities, the threshold is on the class's score.
struct OperatingPoint {
  double threshold = 0;
  std::uint64_t true_positives = 0;
  std::uint64_t false_positives = 0;
  std::uint64_t false_negatives = 0;
  std::uint64_t true_negatives = 0;

  [[nodiscard]] double precision() const;
  [[nodiscard]] double recall() const;
  [[nodiscard]] double false_positive_rate() const;
  [[nodiscard]] double accuracy() const;
  [[nodiscard]] double f1() const;
};

/// Rows that were given about the same probability: its mean, and how often it came true.
struct CalibrationBin {
  std::uint64_t rows = 0;
  double predicted = 0;
  double observed = 0;
};

/// The order in which one class's scores or probabilities put its own rows and the others.
/// It keeps each value until there are too many, and then a histogram with logarithmic bins.
class Ranking {
 public:
  /// `rankings` is how many of these share the memory.
  Ranking(bool of_probabilities, std::size_t rankings);

  /// Row i has the value `values[i * stride]`. Rows of class `classes` or later are passed over.
  void add(const double* values, std::size_t stride, std::span<const ClassId> actual,
           ClassId positive, ClassId classes);
  /// One point for each distinct value or bin, highest first.
  [[nodiscard]] std::vector<OperatingPoint> curve() const;
  [[nodiscard]] bool exact() const { return pages_.empty(); }

 private:
  /// The other classes' rows, then this class's.
  using Counts = std::array<std::uint64_t, 2>;

  void start_histogram();
  void count(double value, bool positive);
  [[nodiscard]] double lowest_of(std::size_t page, std::size_t bin) const;

  bool of_probabilities_;
  std::size_t most_exact_rows_;
  unsigned bin_bits_;
  /// Indexed like Counts.
  std::array<std::vector<double>, 2> values_;
  double centre_ = 0;
  /// The bins of each sign and power of two, allocated when a value first falls there.
  std::vector<std::vector<Counts>> pages_;
};

/// Gathers a model's answers in batches, in bounded memory. Each row counts once, whatever its
/// sample weight. Rows of a class that the model lacks count only in `confusion`.
class Metrics {
 public:
  /// Answers for some rows, laid out row by row.
  struct Batch {
    std::span<const ClassId> actual;
    std::span<const ClassId> predicted;
    /// One for each hyperplane.
    std::span<const double> scores;
    /// One for each class, or none. Where there are some, they rank the rows instead of the scores.
    std::span<const double> probabilities{};
  };

  Confusion confusion;

  /// Every batch must have the same number of classes, and probabilities if the first had.
  void add(const Batch& batch);
  void add(const Model& model, const Examples& examples, unsigned threads = 0);

  [[nodiscard]] bool has_probabilities() const { return has_probabilities_; }
  /// The number of the model's classes.
  [[nodiscard]] std::size_t class_count() const { return class_count_; }
  /// Whether AUC and the curves come from every value, as they do up to 131,072 rows (fewer, with
  /// over 32 classes). Beyond that they come from a histogram.
  [[nodiscard]] bool exact() const { return rankings_.empty() || rankings_.front().exact(); }

  /// The area under the ROC curve; with more than two classes, its mean over those that have rows,
  /// each against the rest. None if the rows are all of one class.
  [[nodiscard]] std::optional<double> auc() const;
  [[nodiscard]] std::optional<double> auc(ClassId id) const;
  /// The mean of -ln(the true class's probability). None without probabilities.
  [[nodiscard]] std::optional<double> log_loss() const;

  /// Every threshold that makes a difference for a class, highest first: the points of its ROC and
  /// precision-recall curves.
  [[nodiscard]] std::vector<OperatingPoint> curve(ClassId id) const;
  /// What each of these thresholds would do for a class.
  [[nodiscard]] std::vector<OperatingPoint> at_thresholds(ClassId id,
                                                          std::span<const double> thresholds) const;
  /// The same for round probabilities worth showing, rising: finer where the class is rare, or
  /// nearly every row. Empty without probabilities.
  [[nodiscard]] std::vector<OperatingPoint> other_thresholds(ClassId id) const;
  /// The tenths of the range from 0 to 1 that hold rows. Of two classes, they are of the
  /// probability of class `id`; of more, of the predicted class, whatever `id` is.
  [[nodiscard]] std::vector<CalibrationBin> calibration(ClassId id = 1) const;

 private:
  void add_probabilities(const Batch& batch);

  std::size_t class_count_ = 0;
  bool has_probabilities_ = false;
  std::vector<Ranking> rankings_;
  double loss_sum_ = 0;
  /// With sums in place of the means.
  std::array<CalibrationBin, 10> calibration_sums_{};
};

/// The area under a curve's ROC points. None if it lacks positive or negative rows.
[[nodiscard]] std::optional<double> area_under_roc(std::span<const OperatingPoint> curve);
/// The mean, over the positive rows, of the precision at which each is first found.
[[nodiscard]] double average_precision(std::span<const OperatingPoint> curve);

}  // namespace rosenblatt
