// Keeps w beside the dual form, and a bound on how far their scores lie apart.
//
// With roundoff u and d features, an update by a z moves the primal and the dual score of a row x
// apart by at most
//
//   u |x| ( (d + 2) |a| |z|  +  2 |w| ),
//
// for the rounding of a (z.x) and of a z, and of the two additions. Taking w.x adds u d |x| |w|.
#include "train/learners/primal_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "data/rows.hpp"
#include "linalg/vectors.hpp"

namespace rosenblatt {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// At least the length of a vector, even where its squares underflowed.
double length_from(double squares) { return std::sqrt(squares) + 1e-140; }

bool is_whole(double value) { return value == std::rint(value); }

}  // namespace

bool PrimalEstimate::pays(const DataView& rows, std::size_t hyperplanes) {
  const std::size_t count = row_count(rows);
  return count >= 512 && 4 * (value_count(rows) / count) <= count &&
         column_count(rows) * hyperplanes <= 16 * value_count(rows);
}

PrimalEstimate::PrimalEstimate(const DataView& rows, std::span<const double> squares,
                               std::size_t hyperplanes)
    : rows_(rows),
      squares_(squares),
      features_(column_count(rows)),
      weights_(hyperplanes * features_, 0.0),
      weight_squares_(hyperplanes),
      drifts_(hyperplanes) {
  for (std::size_t i = 0; i < row_count(rows) && whole_; ++i) {
    for_each_value(rows, i, [this](std::size_t /*j*/, double x) { whole_ &= is_whole(x); });
  }
}

double PrimalEstimate::length(RowIndex row) const { return length_from(squares_[row]); }

double PrimalEstimate::estimate(RowIndex row, std::span<double> sums) const {
  const auto* dense = std::get_if<DenseView<double>>(&rows_);
  for (std::size_t k = 0; k < sums.size(); ++k) {
    const double* w = &weights_[k * features_];
    double sum = 0;
    if (dense != nullptr) {
      sum = simd::inner_product(w, dense->values + (row * dense->stride), features_);
    } else {
      for_each_value(rows_, row, [&](std::size_t j, double x) { sum += w[j] * x; });
    }
    sums[k] = sum;
  }
  // This also exceeds every number that either form has met on the way to the row's sum.
  const double size =
      length(row) * (greatest_drift_ + (static_cast<double>(features_) * longest_weights_));
  if (whole_ && size < 0x1p52) return 0;
  // Epsilon is twice the roundoff, which leaves room for the rounding of the bound itself.
  return size < 1e300 ? size * std::numeric_limits<double>::epsilon() : infinity;
}

void PrimalEstimate::add(RowIndex row, std::size_t hyperplane, double amount) {
  double* w = &weights_[hyperplane * features_];
  double growth = 0;
  for_each_value(rows_, row, [&](std::size_t j, double x) {
    const double before = w[j];
    w[j] += amount * x;
    growth += (w[j] - before) * (w[j] + before);
  });
  weight_squares_[hyperplane] += growth;
  const double longest = length_from(std::abs(weight_squares_[hyperplane]));
  longest_weights_ = std::isfinite(longest) ? std::max(longest_weights_, longest) : infinity;
  drifts_[hyperplane] += (static_cast<double>(features_ + 2) * std::abs(amount) * length(row)) +
                         (2 * longest_weights_);
  greatest_drift_ = std::max(greatest_drift_, drifts_[hyperplane]);
  whole_ &= is_whole(amount);
}

}  // namespace rosenblatt
