// Checks the rows, cuts them into slices, and measures their ranges and radius.
#include "hulls/point_set.hpp"

#include <cmath>
#include <limits>
#include <variant>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "data/rows.hpp"
#include "hulls/big_float.hpp"

namespace rosenblatt::hulls {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// What one thread has seen of the stored values.
struct Extent {
  explicit Extent(std::size_t columns) : lowest(columns, infinity), highest(columns, -infinity) {}

  template <class View>
  void add(const View& view) {
    double* const low = lowest.data();
    double* const high = highest.data();
    for (std::size_t row = 0; row < view.rows; ++row) {
      double square = 0;
      for_each_value(view, row, [&](std::size_t j, double value) {
        low[j] = std::min(low[j], value);
        high[j] = std::max(high[j], value);
        square += value * value;
      });
      finite = finite && std::isfinite(square);
      largest_square = std::max(largest_square, square);
    }
  }

  std::vector<double> lowest;
  std::vector<double> highest;
  double largest_square = 0;
  bool finite = true;
};

std::vector<RowIndex> rows_that_count(const Examples& examples) {
  std::vector<RowIndex> rows;
  for (std::size_t position = 0; position < examples.size(); ++position) {
    const auto row = static_cast<RowIndex>(examples.row(position));
    if (examples.sample_weight(row) > 0) rows.push_back(row);
  }
  return rows;
}

/// For rows whose squares overflow a double.
double big_float_radius(const PointSet& points, const Budget& budget) {
  BigFloat largest;
  for (std::size_t position = 0; position < points.size(); ++position) {
    budget.poll();
    BigFloat square = 1;
    for_each_value(points.data(), points.row(position),
                   [&](std::size_t /*j*/, double value) { square += BigFloat(value) * value; });
    largest = std::max(largest, square);
  }
  return sqrt(largest).rounded_up();
}

}  // namespace

PointSet::PointSet(const Examples& examples, std::size_t classes, const Budget& budget)
    : data_(examples.data), labels_(examples.labels), size_(row_count(data_)) {
  check_examples(examples, classes, budget.threads());
  if (!examples.subset.empty() || !examples.sample_weights.empty()) {
    rows_ = rows_that_count(examples);
    size_ = rows_.size();
  }
  if (size_ == 0) throw DataError("there are no rows to separate");
  measure(budget);
}

std::size_t PointSet::slices() const { return divide_up(size_, slice_rows_); }

Matrix PointSet::slice(std::size_t slice) const {
  const std::size_t first = slice_start(slice);
  const std::size_t count = slice_start(slice + 1) - first;
  if (rows_.empty()) return {slice_rows(data_, first, count), nullptr};
  return take_rows(data_, std::span(rows_).subspan(first, count));
}

PointSet PointSet::only(ClassId first, ClassId second, const Budget& budget) const {
  PointSet pair = *this;
  pair.rows_.clear();
  for (std::size_t position = 0; position < size_; ++position) {
    const ClassId own = label(row(position));
    if (own == first || own == second) pair.rows_.push_back(row(position));
  }
  pair.size_ = pair.rows_.size();
  pair.measure(budget);
  return pair;
}

void PointSet::measure(const Budget& budget) {
  // The search depends on where slices end, so their size must not depend on how the values are
  // stored.
  const std::size_t width = column_count(data_);
  slice_rows_ = std::clamp<std::size_t>(2'000'000 / (width + 1), 4096, 131'072);

  const unsigned threads = is_sparse(data_) ? 1 : threads_for(size_ * width, budget.threads());
  std::vector<Extent> extents(threads, Extent(width));
  std::vector<std::size_t> stored(is_sparse(data_) ? width : 0);
  parallel_for(slices(), threads, [&](std::size_t index, unsigned worker) {
    if (worker == 0) budget.poll();
    const Matrix rows = slice(index);
    std::visit([&](const auto& view) { extents[worker].add(view); }, rows.view());
    for (std::size_t at = 0; !stored.empty() && at < row_count(rows.view()); ++at) {
      for_each_value(rows.view(), at, [&](std::size_t j, double /*value*/) { ++stored[j]; });
    }
  });

  lowest_.assign(width, infinity);
  highest_.assign(width, -infinity);
  double largest_square = 0;
  bool finite = true;
  for (const Extent& extent : extents) {
    for (std::size_t j = 0; j < width; ++j) {
      const bool zeros = !stored.empty() && stored[j] < size_;
      lowest_[j] = std::min({lowest_[j], extent.lowest[j], zeros ? 0 : infinity});
      highest_[j] = std::max({highest_[j], extent.highest[j], zeros ? 0 : -infinity});
    }
    largest_square = std::max(largest_square, extent.largest_square);
    finite = finite && extent.finite;
  }
  if (!finite) check_values(data_);
  radius_ = finite ? std::sqrt(largest_square + 1) : big_float_radius(*this, budget);
}

}  // namespace rosenblatt::hulls
