#include <algorithm>
#include <array>

#include "rosenblatt/evaluate.hpp"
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
  if (examples.subset.empty()) {
    add_all(*this, examples.labels, predict(model, examples.data, threads));
    return;
  }
  // Chosen rows are copied a few megabytes at a time.
  constexpr std::size_t block_values = std::size_t{2} << 20U;
  const std::size_t row_values = (value_count(examples.data) / row_count(examples.data)) + 1;
  const std::size_t block_rows = (block_values / row_values) + 1;
  for (std::span<const RowIndex> left = examples.subset; !left.empty();) {
    const auto rows = left.first(std::min(block_rows, left.size()));
    const auto predicted = predict(model, take_rows(examples.data, rows).view(), threads);
    for (std::size_t i = 0; i < rows.size(); ++i) add(examples.labels[rows[i]], predicted[i]);
    left = left.subspan(rows.size());
  }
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

double Confusion::accuracy() const { return ratio(correct(), rows_); }

ClassId Confusion::majority() const {
  return static_cast<ClassId>(std::ranges::max_element(totals_, {}, &Totals::actual) -
                              totals_.begin());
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

}  // namespace rosenblatt
