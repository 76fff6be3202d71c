#include "io/growing.hpp"

#include <sys/mman.h>

#include <cstring>
#include <new>

#include "core/buffer.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// Only Linux can move a mapping.
bool is_mapped([[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  return bytes >= huge_page;
#else
  return false;
#endif
}

}  // namespace

Storage::~Storage() {
  if (is_mapped(bytes_)) {
    munmap(data_, bytes_);
  } else {
    ::operator delete(data_, std::align_val_t{cache_line});
  }
}

void Storage::grow(std::size_t bytes, std::size_t used) {
  Storage larger;
  if (!is_mapped(bytes)) {
    larger.data_ = allocate_aligned(bytes);
  } else {
#ifdef __linux__
    bytes = round_up(bytes, huge_page);
    void* mapping = is_mapped(bytes_) ? mremap(data_, bytes_, bytes, MREMAP_MAYMOVE)
                                      : mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    if (is_mapped(bytes_)) {
      data_ = mapping;
      bytes_ = bytes;
      return;
    }
    madvise(mapping, bytes, MADV_HUGEPAGE);
    larger.data_ = mapping;
#endif
  }
  larger.bytes_ = bytes;
  if (used != 0) std::memcpy(larger.data_, data_, used);
  *this = std::move(larger);
}

void Storage::discard(std::size_t bytes) {
  if (is_mapped(bytes_)) madvise(data_, bytes - (bytes % huge_page), MADV_DONTNEED);
}

}  // namespace rosenblatt
