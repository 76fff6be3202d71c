// Works out the rows of any part of an epoch: in order, shuffled, or drawn at random.
#include "train/schedule/row_order.hpp"

#include <numeric>

#include "base/random.hpp"

namespace rosenblatt {

RowOrder::RowOrder(const Examples& examples, Order order, std::uint64_t seed, std::uint64_t epoch,
                   std::uint64_t batch)
    : order_(order), steps_(examples.size()), subset_(examples.subset) {
  if (order != Order::shuffle && order != Order::random) return;
  key_ = Random(Random(seed, epoch).next(), batch).next();
  if (order == Order::shuffle) shuffle_ = simd::Shuffle(steps_, key_);
}

RowOrder::RowOrder(std::span<const RowIndex> rows) : steps_(rows.size()), subset_(rows) {}

std::size_t RowOrder::fill(std::size_t first, std::size_t count, RowIndex* rows) const {
  if (order_ == Order::shuffle) {
    count = shuffle_.fill(first, count, rows);
  } else if (order_ == Order::random) {
    Random random(key_);
    random.skip(first);
    for (std::size_t i = 0; i < count; ++i) rows[i] = static_cast<RowIndex>(random.below(steps_));
  } else {
    std::iota(rows, rows + count, static_cast<RowIndex>(first));
  }
  if (!subset_.empty()) {
    for (std::size_t i = 0; i < count; ++i) rows[i] = subset_[rows[i]];
  }
  return count;
}

}  // namespace rosenblatt
