#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace rosenblatt {

inline constexpr std::size_t cache_line = 64;

/// Aligned to a cache line. Large blocks ask for huge pages, which spare page faults on the first
/// write and TLB misses on shuffled reads.
[[nodiscard]] void* allocate_aligned(std::size_t bytes);

template <class T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <class U>
  explicit BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
  void deallocate(T* block, std::size_t /*count*/) {
    ::operator delete(static_cast<void*>(block), std::align_val_t{cache_line});
  }
  template <class U>
  void construct(U* at) {
    ::new (static_cast<void*>(at)) U;
  }

  bool operator==(const BufferAllocator&) const = default;
};

/// An aligned vector whose `resize(n)` leaves the new numbers unset.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

[[nodiscard]] constexpr std::size_t divide_up(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit;
}

[[nodiscard]] constexpr std::size_t round_up(std::size_t count, std::size_t unit) {
  return divide_up(count, unit) * unit;
}

}  // namespace rosenblatt
