// Aligned allocation, and the request for huge pages.
#include "base/buffer.hpp"

#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace rosenblatt {

void ask_for_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (std::align(huge_page, huge_page, block, bytes) != nullptr) {
    madvise(block, bytes - (bytes % huge_page), MADV_HUGEPAGE);
  }
#endif
}

void* allocate_aligned(std::size_t bytes) {
  void* block = ::operator new(bytes, std::align_val_t{cache_line});
  ask_for_huge_pages(block, bytes);
  return block;
}

}  // namespace rosenblatt
