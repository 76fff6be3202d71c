// Grows large blocks by remapping their pages, and faults pages in ahead of the writer.
#include "base/growing_array.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "base/buffer.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// Only Linux can move a mapping. ThreadSanitizer does not see that move, and would take the next
/// use of the old addresses for a race.
bool is_mapped([[maybe_unused]] std::size_t bytes) {
#if defined(__linux__) && !defined(__SANITIZE_THREAD__)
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
  // Small storage is copied to fresh pages each time, while room that is never touched is free.
  bytes = std::max({bytes, bytes_ / 2 * 3, std::min(8 * bytes_, huge_page / 2)});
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

void PageFetcher::follow(const Storage& storage, std::size_t used) {
  constexpr std::size_t lead = 3 * huge_page;
  if (used < lead || !is_mapped(storage.bytes())) return;
  const std::lock_guard lock(mutex_);
  start_ = static_cast<char*>(storage.data());
  next_ = std::max(next_, round_up(used, huge_page));
  end_ = std::min(used + lead, storage.bytes());
}

void PageFetcher::fetch() {
#ifdef MADV_POPULATE_WRITE
  std::unique_lock lock(mutex_);
  if (next_ >= end_) return;
  char* page = start_ + std::exchange(next_, next_ + huge_page);
  lock.unlock();
  // This changes no byte, so it does no harm if the array has moved meanwhile.
  madvise(page, huge_page, MADV_POPULATE_WRITE);
#endif
}

}  // namespace rosenblatt
