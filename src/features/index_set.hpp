// The set of sparse indices that an input uses.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace rosenblatt {

/// The sparse indices in use. Huge ones cost memory by their number, not by their size.
class IndexSet {
 public:
  /// All of `indices` but wrapped ones are below `bound`.
  void add(std::span<const std::uint32_t> indices, std::size_t bound);
  [[nodiscard]] std::size_t size() const;
  /// Rising.
  [[nodiscard]] std::vector<std::uint32_t> list() const;

 private:
  std::vector<std::uint64_t> bits_;
  /// Those past `bits_`. The first `sorted_` rise strictly.
  std::vector<std::uint32_t> huge_;
  std::size_t sorted_ = 0;
};

}  // namespace rosenblatt
