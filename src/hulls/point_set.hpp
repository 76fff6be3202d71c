// The rows that a search looks at, with the range of each column over them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "hulls/budget.hpp"
#include "rosenblatt/labels.hpp"

namespace rosenblatt::hulls {

class PointSet {
 public:
  /// Throws DataError for a label beyond `classes`, a value that is not finite, and the like.
  PointSet(const Examples& examples, std::size_t classes, const Budget& budget);

  [[nodiscard]] const DataView& data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t columns() const { return lowest_.size(); }
  [[nodiscard]] RowIndex row(std::size_t position) const {
    return rows_.empty() ? static_cast<RowIndex>(position) : rows_[position];
  }
  /// Empty for all rows.
  [[nodiscard]] std::span<const RowIndex> subset() const { return rows_; }
  [[nodiscard]] ClassId label(RowIndex row) const { return labels_[row]; }
  [[nodiscard]] double lowest(std::size_t column) const { return lowest_[column]; }
  [[nodiscard]] double highest(std::size_t column) const { return highest_[column]; }
  [[nodiscard]] double magnitude(std::size_t column) const {
    return std::max(-lowest_[column], highest_[column]);
  }
  /// The largest |(x, 1)|.
  [[nodiscard]] double radius() const { return radius_; }

  /// Scans of the rows go slice by slice, so that they can stop early and be interrupted.
  [[nodiscard]] std::size_t slices() const;
  [[nodiscard]] std::size_t slice_start(std::size_t slice) const {
    return std::min(slice * slice_rows_, size_);
  }
  [[nodiscard]] Matrix slice(std::size_t slice) const;

  /// The rows of two classes.
  [[nodiscard]] PointSet only(ClassId first, ClassId second, const Budget& budget) const;

 private:
  void measure(const Budget& budget);

  DataView data_;
  std::span<const ClassId> labels_;
  std::vector<RowIndex> rows_;
  std::size_t size_ = 0;
  std::size_t slice_rows_ = 1;
  std::vector<double> lowest_;
  std::vector<double> highest_;
  double radius_ = 1;
};

}  // namespace rosenblatt::hulls
