#include "core/buffer.hpp"

#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace rosenblatt {

void* allocate_aligned(std::size_t bytes) {
  void* block = ::operator new(bytes, std::align_val_t{cache_line});
#ifdef __linux__
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  void* first_page = block;
  if (std::align(huge_page, huge_page, first_page, bytes) != nullptr) {
    madvise(first_page, bytes - (bytes % huge_page), MADV_HUGEPAGE);
  }
#endif
  return block;
}

}  // namespace rosenblatt
