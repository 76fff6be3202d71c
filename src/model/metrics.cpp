// Counts a model's answers against the labels, and works out the measures of how good they are.
//
//   precision = TP / (TP + FP)     recall = TP / (TP + FN)     F1 = 2 TP / (2 TP + FP + FN)
//   log loss = -mean of ln P(true class)
#include "rosenblatt/metrics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "rosenblatt/error.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt {
namespace {

std::uint64_t cell(ClassId actual, ClassId predicted) {
  return (static_cast<std::uint64_t>(actual) << 32U) | static_cast<std::uint64_t>(predicted);
}

double ratio(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// The first few classes are counted in a small table, which takes no branch on each mistake.
void add_all(Confusion& confusion, std::span<const ClassId> actual,
             std::span<const ClassId> predicted) {
  constexpr ClassId few = 16;
  std::array<std::array<std::uint64_t, few>, few> table{};
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    if (actual[i] < few && predicted[i] < few) {
      ++table[actual[i]][predicted[i]];
    } else {
      confusion.add(actual[i], predicted[i]);
    }
  }
  for (ClassId a = 0; a < few; ++a) {
    for (ClassId p = 0; p < few; ++p) {
      if (table[a][p] != 0) confusion.add(a, p, table[a][p]);
    }
  }
}

/// Calls `take(rows, labels)` on a few megabytes at a time of rows that get `outputs` values each.
template <class Take>
void in_blocks(const Examples& examples, std::size_t outputs, Take take) {
  if (examples.size() == 0) return;
  constexpr std::size_t block_values = std::size_t{2} << 20U;
  const bool copied = !examples.subset.empty();
  const std::size_t inputs = copied ? value_count(examples.data) / row_count(examples.data) : 0;
  const std::size_t block_rows = (block_values / (inputs + outputs)) + 1;
  std::vector<ClassId> labels;
  for (std::size_t first = 0; first < examples.size(); first += block_rows) {
    const std::size_t count = std::min(block_rows, examples.size() - first);
    if (!copied) {
      take(slice_rows(examples.data, first, count), examples.labels.subspan(first, count));
      continue;
    }
    const auto rows = examples.subset.subspan(first, count);
    labels.clear();
    for (const RowIndex row : rows) labels.push_back(examples.labels[row]);
    take(take_rows(examples.data, rows).view(), std::span<const ClassId>(labels));
  }
}

}  // namespace

void Confusion::add(ClassId actual, ClassId predicted, std::uint64_t rows) {
  const auto classes = static_cast<std::size_t>(std::max(actual, predicted)) + 1;
  if (classes > totals_.size()) totals_.resize(classes);
  rows_ += rows;
  totals_[actual].actual += rows;
  totals_[predicted].predicted += rows;
  (actual == predicted ? totals_[actual].correct : mistakes_[cell(actual, predicted)]) += rows;
}

void Confusion::add(const Model& model, const Examples& examples, unsigned threads) {
  in_blocks(examples, 1, [&](const DataView& rows, std::span<const ClassId> labels) {
    add_all(*this, labels, predict(model, rows, threads));
  });
}

Confusion::Totals Confusion::totals(ClassId id) const {
  return static_cast<std::size_t>(id) < totals_.size() ? totals_[id] : Totals{};
}

std::uint64_t Confusion::count(ClassId actual, ClassId predicted) const {
  if (actual == predicted) return totals(actual).correct;
  const auto found = mistakes_.find(cell(actual, predicted));
  return found == mistakes_.end() ? 0 : found->second;
}

std::uint64_t Confusion::correct() const {
  std::uint64_t sum = 0;
  for (const Totals& of_class : totals_) sum += of_class.correct;
  return sum;
}

std::vector<Confusion::Cell> Confusion::mistakes() const {
  std::vector<Cell> cells;
  cells.reserve(mistakes_.size());
  for (const auto& [key, count] : mistakes_) {
    cells.push_back({static_cast<ClassId>(key >> 32U), static_cast<ClassId>(key), count});
  }
  std::ranges::sort(
      cells, {}, [](const Cell& at) { return std::pair(~at.rows, cell(at.actual, at.predicted)); });
  return cells;
}

double Confusion::accuracy() const { return ratio(correct(), rows_); }

ClassId Confusion::majority() const {
  return static_cast<ClassId>(std::ranges::max_element(totals_, {}, &Totals::actual) -
                              totals_.begin());
}

ClassId Confusion::minority() const {
  ClassId rarest = majority();
  for (ClassId id = 0; std::cmp_less(id, totals_.size()); ++id) {
    if (rows(id) > 0 && rows(id) <= rows(rarest)) rarest = id;
  }
  return rarest;
}

std::optional<ClassId> Confusion::only_prediction() const {
  const auto all = std::ranges::find(totals_, rows_, &Totals::predicted);
  if (all == totals_.end() || rows(majority()) == rows_) return std::nullopt;
  return static_cast<ClassId>(all - totals_.begin());
}

double Confusion::balanced_accuracy() const {
  double sum = 0;
  double present = 0;
  for (const Totals& of_class : totals_) {
    sum += ratio(of_class.correct, of_class.actual);
    present += of_class.actual > 0 ? 1 : 0;
  }
  return sum / std::max(present, 1.0);
}

double Confusion::baseline() const { return ratio(rows(majority()), rows_); }

double Confusion::precision(ClassId id) const {
  return ratio(totals(id).correct, totals(id).predicted);
}

double Confusion::recall(ClassId id) const { return ratio(totals(id).correct, totals(id).actual); }

double Confusion::f1(ClassId id) const {
  return ratio(2 * totals(id).correct, totals(id).actual + totals(id).predicted);
}

std::string describe_baseline(const Confusion& confusion, std::span<const std::string> classes) {
  return "always answering '" + terminal_safe(classes[confusion.majority()]) + "' gives " +
         percent(confusion.baseline());
}

double OperatingPoint::precision() const {
  return ratio(true_positives, true_positives + false_positives);
}

double OperatingPoint::recall() const {
  return ratio(true_positives, true_positives + false_negatives);
}

double OperatingPoint::false_positive_rate() const {
  return ratio(false_positives, false_positives + true_negatives);
}

double OperatingPoint::accuracy() const {
  const std::uint64_t right = true_positives + true_negatives;
  return ratio(right, right + false_positives + false_negatives);
}

double OperatingPoint::f1() const {
  return ratio(2 * true_positives, (2 * true_positives) + false_positives + false_negatives);
}

void Metrics::add(const Batch& batch) {
  const std::size_t rows = batch.actual.size();
  if (rows == 0) return;
  const std::size_t planes = batch.scores.size() / rows;
  if (rankings_.empty()) {
    class_count_ = std::max<std::size_t>(planes, 2);
    has_probabilities_ = !batch.probabilities.empty();
    rankings_.assign(planes, Ranking(has_probabilities_, planes));
  }
  if (batch.predicted.size() != rows ||
      batch.scores.size() != rows * hyperplane_count(class_count_) ||
      batch.probabilities.size() != (has_probabilities_ ? rows * class_count_ : 0)) {
    throw DataError("a batch of answers must have the same values for each row as the first had");
  }
  if (std::ranges::min(batch.actual) < 0 || std::ranges::min(batch.predicted) < 0) {
    throw DataError("a class is a position in the list of classes, and cannot be negative");
  }

  add_all(confusion, batch.actual, batch.predicted);
  for (std::size_t k = 0; k < planes; ++k) {
    const ClassId own = positive_class(k, planes);
    const double* values = has_probabilities_ ? &batch.probabilities[own] : &batch.scores[k];
    rankings_[k].add(values, has_probabilities_ ? class_count_ : planes, batch.actual, own,
                     static_cast<ClassId>(class_count_));
  }
  if (has_probabilities_) add_probabilities(batch);
}

void Metrics::add_probabilities(const Batch& batch) {
  // A probability of 0 that comes true would make the loss infinite. scikit-learn clips it so too.
  constexpr double least = std::numeric_limits<double>::epsilon();
  for (std::size_t i = 0; i < batch.actual.size(); ++i) {
    const auto actual = static_cast<std::size_t>(batch.actual[i]);
    if (actual >= class_count_) continue;
    const auto row = batch.probabilities.subspan(i * class_count_, class_count_);
    loss_sum_ -= std::log(std::clamp(row[actual], least, 1 - least));
    const auto shown = class_count_ == 2 ? 1 : static_cast<std::size_t>(batch.predicted[i]);
    const auto tenth = static_cast<std::size_t>(row[shown] * 10);
    CalibrationBin& bin = calibration_sums_[std::min<std::size_t>(tenth, 9)];
    ++bin.rows;
    bin.predicted += row[shown];
    bin.observed += actual == shown ? 1 : 0;
  }
}

void Metrics::add(const Model& model, const Examples& examples, unsigned threads) {
  const std::size_t planes = hyperplane_count(model.classes.size());
  in_blocks(examples, 2 * planes, [&](const DataView& rows, std::span<const ClassId> labels) {
    std::vector<ClassId> predicted(labels.size());
    std::vector<double> scored(labels.size() * planes);
    std::vector<double> chances(model.calibration ? labels.size() * model.classes.size() : 0);
    apply(model, rows, {.scores = scored, .classes = predicted, .probabilities = chances}, threads);
    add({labels, predicted, scored, chances});
  });
}

std::optional<double> Metrics::auc(ClassId id) const { return area_under_roc(curve(id)); }

std::optional<double> Metrics::auc() const {
  double sum = 0;
  double count = 0;
  for (const Ranking& ranking : rankings_) {
    const std::optional<double> area = area_under_roc(ranking.curve());
    sum += area.value_or(0);
    count += area ? 1 : 0;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

std::optional<double> Metrics::log_loss() const {
  std::uint64_t rows = 0;
  for (const CalibrationBin& bin : calibration_sums_) rows += bin.rows;
  return rows > 0 ? std::optional(loss_sum_ / static_cast<double>(rows)) : std::nullopt;
}

std::vector<OperatingPoint> Metrics::curve(ClassId id) const {
  if (static_cast<std::size_t>(id) >= class_count_) return {};
  if (class_count_ > 2) return rankings_[id].curve();
  std::vector<OperatingPoint> points = rankings_[0].curve();
  if (id == 1 || points.empty()) return points;
  // The negative class takes the rows that the next higher threshold leaves out.
  OperatingPoint higher{.false_negatives = points.back().true_positives,
                        .true_negatives = points.back().false_positives};
  for (OperatingPoint& point : points) {
    const OperatingPoint mirrored{.threshold = (has_probabilities_ ? 1 : 0) - point.threshold,
                                  .true_positives = higher.true_negatives,
                                  .false_positives = higher.false_negatives,
                                  .false_negatives = higher.false_positives,
                                  .true_negatives = higher.true_positives};
    higher = std::exchange(point, mirrored);
  }
  std::ranges::reverse(points);
  return points;
}

std::vector<OperatingPoint> Metrics::at_thresholds(ClassId id,
                                                   std::span<const double> thresholds) const {
  const std::vector<OperatingPoint> points = curve(id);
  if (points.empty()) return {};
  const OperatingPoint none{.false_negatives = points.back().true_positives,
                            .true_negatives = points.back().false_positives};
  std::vector<OperatingPoint> chosen;
  for (const double threshold : thresholds) {
    const auto below = std::ranges::partition_point(
        points, [&](const OperatingPoint& point) { return point.threshold >= threshold; });
    chosen.push_back(below == points.begin() ? none : *(below - 1));
    chosen.back().threshold = threshold;
  }
  return chosen;
}

std::vector<OperatingPoint> Metrics::other_thresholds(ClassId id) const {
  if (!has_probabilities_) return {};
  // A threshold at the class's share of the rows about maximises balanced accuracy, so reach it.
  const double share = ratio(confusion.rows(id), confusion.rows());
  std::vector<double> thresholds{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9};
  for (const int thousandths : {50, 20, 10, 5, 2, 1}) {
    if (share < thresholds.front()) thresholds.insert(thresholds.begin(), thousandths / 1000.0);
    if (share > thresholds.back()) thresholds.push_back((1000 - thousandths) / 1000.0);
  }
  return at_thresholds(id, thresholds);
}

std::vector<CalibrationBin> Metrics::calibration(ClassId id) const {
  const bool mirrored = class_count_ == 2 && id == 0;
  std::vector<CalibrationBin> bins;
  for (const CalibrationBin& sums : calibration_sums_) {
    if (sums.rows == 0) continue;
    const auto mean = [&](double sum) {
      const auto rows = static_cast<double>(sums.rows);
      return (mirrored ? rows - sum : sum) / rows;
    };
    bins.push_back({sums.rows, mean(sums.predicted), mean(sums.observed)});
  }
  if (mirrored) std::ranges::reverse(bins);
  return bins;
}

}  // namespace rosenblatt
