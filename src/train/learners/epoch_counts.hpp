// What learning records: the counts of an epoch, and the updates themselves.
#pragma once

#include <cstdint>
#include <vector>

#include "base/buffer.hpp"
#include "rosenblatt/data.hpp"

namespace rosenblatt {

/// One problem's part in the current epoch. One-vs-rest has a problem for each hyperplane; joint
/// training has one in all.
struct alignas(cache_line) EpochCounts {
  std::uint64_t updates = 0;
  double loss = 0;
  /// False once the problem has converged or levelled off. It is then no longer scored.
  bool active = true;
};

/// A multiple of a row, added to one hyperplane.
struct LoggedUpdate {
  /// The hyperplane's steps before this one.
  std::uint64_t step = 0;
  RowIndex row = 0;
  double amount = 0;
};

/// The changes to each hyperplane, in order.
using UpdateLog = std::vector<std::vector<LoggedUpdate>>;

}  // namespace rosenblatt
