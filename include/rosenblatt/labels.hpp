// Class labels, labelled examples, and stratified splits.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "rosenblatt/data.hpp"

namespace rosenblatt {

/// A position in the sorted list of classes. Of two classes, 1 is the positive one.
using ClassId = std::int32_t;

/// One class for each row.
struct Labels {
  std::vector<ClassId> ids;
  std::vector<std::string> classes;

  /// Sorts the distinct values into classes.
  static Labels from(std::span<const int> values);
  static Labels from(std::initializer_list<int> values);
  /// Sorts by value if every label is a number, and otherwise by code point.
  static Labels from(std::span<const std::string> values);
};

/// The order of `Labels::from`: the positions of distinct `names`, first class first.
[[nodiscard]] std::vector<std::size_t> class_order(std::span<const std::string> names);

/// Writes each value's rank among the distinct values to `ids`, and returns those values sorted.
/// Defined for int, std::int64_t and double. NaN is a DataError.
template <class T>
std::vector<T> rank_labels(std::span<const T> values, std::span<ClassId> ids);

/// Rows to learn from. Nothing is owned.
struct Examples {
  DataView data;
  std::span<const ClassId> labels;
  /// One for each row of `data`, or none.
  std::span<const double> sample_weights{};
  /// Restricts training to these rows, in this order. Empty means all.
  std::span<const RowIndex> subset{};

  [[nodiscard]] std::size_t size() const {
    return subset.empty() ? row_count(data) : subset.size();
  }
  /// The row of `data` that is example `i` of `size()`.
  [[nodiscard]] RowIndex row(std::size_t i) const {
    return subset.empty() ? static_cast<RowIndex>(i) : subset[i];
  }
  [[nodiscard]] double sample_weight(std::size_t row) const {
    return sample_weights.empty() ? 1 : sample_weights[row];
  }
};

/// Rising row numbers on the two sides of a split.
struct Split {
  std::vector<RowIndex> training;
  std::vector<RowIndex> held_out;
};

/// Holds out about `fraction` of each class. Every class keeps a training row.
[[nodiscard]] Split stratified_split(std::span<const ClassId> labels, double fraction,
                                     std::uint64_t seed);

/// Deals each class evenly over `folds` folds, and returns each row's fold.
[[nodiscard]] std::vector<std::uint32_t> stratified_folds(std::span<const ClassId> labels,
                                                          std::size_t folds, std::uint64_t seed);

}  // namespace rosenblatt
