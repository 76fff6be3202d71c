// The order of the rows in an epoch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "rosenblatt/labels.hpp"
#include "rosenblatt/options.hpp"
#include "train/schedule/shuffle.hpp"

namespace rosenblatt {

/// The row of each step, as a function of its position in the epoch. Nothing is stored, so any
/// thread can work out any part of the order.
class RowOrder {
 public:
  /// `epoch` and `batch` pick one of the seed's shuffles or sequences of draws.
  RowOrder(const Examples& examples, Order order, std::uint64_t seed, std::uint64_t epoch,
           std::uint64_t batch);
  /// Exactly these rows, in this order.
  explicit RowOrder(std::span<const RowIndex> rows);

  [[nodiscard]] std::size_t steps() const { return steps_; }
  /// The positions in the epoch. A shuffle leaves a few of them empty.
  [[nodiscard]] std::size_t slots() const {
    return order_ == Order::shuffle ? shuffle_.slots() : steps_;
  }
  /// Whether each row follows the last in memory.
  [[nodiscard]] bool contiguous() const {
    return subset_.empty() && (order_ == Order::cyclic || order_ == Order::restart);
  }

  /// Writes the rows at `count` slots from `first` on, and returns how many there are.
  std::size_t fill(std::size_t first, std::size_t count, RowIndex* rows) const;

 private:
  Order order_ = Order::cyclic;
  std::size_t steps_ = 0;
  std::span<const RowIndex> subset_;
  std::uint64_t key_ = 0;
  simd::Shuffle shuffle_;
};

}  // namespace rosenblatt
