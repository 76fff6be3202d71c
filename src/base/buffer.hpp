// Aligned arrays in huge pages, and the sizes that they are padded to.
#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace rosenblatt {

inline constexpr std::size_t cache_line = 64;

namespace simd {
/// The most doubles in a vector of any target. Arrays that vectors sweep are padded to it.
inline constexpr std::size_t max_lanes = 8;
}  // namespace simd

/// Huge pages spare page faults on the first write, and TLB misses on shuffled reads. This does
/// nothing for a block that is too small to hold one.
void ask_for_huge_pages(void* block, std::size_t bytes);

/// For a vector or a string that is about to be filled.
template <class Container>
void reserve_in_huge_pages(Container& container, std::size_t size) {
  container.reserve(size);
  ask_for_huge_pages(container.data(), size * sizeof(*container.data()));
}

/// Aligned to a cache line, and in huge pages if it is large.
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
