// Finds the order of a sparse row's indices.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/buffer.hpp"

namespace rosenblatt {

struct SparseRow {
  std::span<const std::int32_t> indices;
  const double* values = nullptr;
};

/// Its results lie in scratch space, which the next call uses again.
class RowSorter {
 public:
  /// The positions of the indices from the lowest to the highest. Equal ones keep their order.
  template <class Index>
  [[nodiscard]] std::span<const std::uint32_t> order(std::span<const Index> indices) {
    keys_.assign(indices.begin(), indices.end());
    return order_of_keys();
  }

  /// Of a row in which no index is repeated.
  [[nodiscard]] SparseRow sorted(SparseRow row);

 private:
  std::span<const std::uint32_t> order_of_keys();

  Buffer<std::int32_t> keys_;
  Buffer<std::int32_t> ranks_;
  Buffer<std::uint64_t> pairs_;
  Buffer<std::uint32_t> order_;
  Buffer<double> values_;
};

}  // namespace rosenblatt
