// The linear kernel's sums, estimated from w = sum of alpha_j y_j x_j with a bound on the error.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "rosenblatt/data.hpp"

namespace rosenblatt {

/// w.x costs one product, where the dual form pays one for each training row at every update. The
/// two differ only in their rounding.
class PrimalEstimate {
 public:
  /// Whether the rows are many and narrow enough for this to be quicker, in little more memory.
  [[nodiscard]] static bool pays(const DataView& rows, std::size_t hyperplanes);

  /// `squares` are the rows' |x|^2. Both must outlast this object.
  PrimalEstimate(const DataView& rows, std::span<const double> squares, std::size_t hyperplanes);

  /// Writes w.x for each hyperplane. Returns how far any of them may lie from the dual form's sum:
  /// 0 if they are equal, and infinity near overflow.
  double estimate(RowIndex row, std::span<double> sums) const;
  /// w += amount * x.
  void add(RowIndex row, std::size_t hyperplane, double amount);

 private:
  [[nodiscard]] double length(RowIndex row) const;

  DataView rows_;
  std::span<const double> squares_;
  std::size_t features_;
  Buffer<double> weights_;
  /// |w|^2 of each hyperplane, and the greatest |w| that any has had.
  std::vector<double> weight_squares_;
  double longest_weights_ = 0;
  /// For each hyperplane, the rounding of all its updates in both forms, for a row of length 1; and
  /// the greatest of these. They are in units of the roundoff.
  std::vector<double> drifts_;
  double greatest_drift_ = 0;
  /// Whether all values and amounts so far are whole numbers, whose small sums are exact.
  bool whole_ = true;
};

}  // namespace rosenblatt
