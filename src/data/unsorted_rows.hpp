// Sparse rows whose indices come in any order, as vectorisers leave them.
//
// The plain loop sums a row by rising column. A sum in the stored order is within a known distance
// of that one, and so settles nearly every decision. Only the other rows need to be sorted.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>

#include "rosenblatt/data.hpp"

namespace rosenblatt {

/// What the order of a row's sum can change.
struct RowBounds {
  /// No value has a larger magnitude. NaN if a value is NaN.
  double largest = 0;
  /// No row has more values.
  std::size_t longest = 0;

  /// Well above the gap between the scores of one row in two orders, if no weight is larger than
  /// `weight`, and the bias and the margin add up to at most `offset`. Near overflow it is
  /// infinite.
  [[nodiscard]] double tolerance(double weight, double offset,
                                 double epsilon = std::numeric_limits<double>::epsilon()) const {
    const auto terms = static_cast<double>(longest);
    const double size = (weight * largest * terms) + offset;
    return size < 1e300 ? (terms + 8) * ((4 * epsilon * size) + std::numeric_limits<double>::min())
                        : std::numeric_limits<double>::infinity();
  }
};

[[nodiscard]] RowBounds bounds_of(const DataView& sparse);

/// Whether some row has an index twice. The indices must be in range.
[[nodiscard]] bool has_repeated_indices(const DataView& sparse, unsigned threads);

}  // namespace rosenblatt
