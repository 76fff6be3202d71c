// Buffered writing, reading and mapping of a temporary file.
#include "io/scratch_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "io/files.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

/// The page cache keeps writes of this size in huge pages, which are many times quicker to map.
constexpr std::size_t huge_page = std::size_t{2} << 20U;
/// For a file that is never mapped, since small pages are quicker to allocate.
constexpr std::size_t small_write = std::size_t{128} << 10U;

}  // namespace

ScratchFile::~ScratchFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::size_t ScratchFile::unit() const { return use_ == Use::mapping ? huge_page : small_write; }

void ScratchFile::append(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const std::size_t taken = std::min<std::size_t>(unit() - (size_ % unit()), bytes.size());
    hold(bytes.first(taken));
    spill();
    bytes = bytes.subspan(taken);
  }
}

void ScratchFile::hold(std::span<const std::byte> bytes) {
  const std::lock_guard lock(holding_);
  held_.resize(held_.size() + bytes.size());
  std::ranges::copy(bytes, held_.end() - std::ssize(bytes));
  size_ += bytes.size();
}

void ScratchFile::write_out(std::size_t unit) {
  const std::lock_guard writing(writing_);
  {
    const std::lock_guard holding(holding_);
    const std::size_t kept = size_ % unit;
    if (kept >= held_.size()) return;
    outgoing_.resize(kept);
    std::copy_n(held_.end() - static_cast<std::ptrdiff_t>(kept), kept, outgoing_.begin());
    held_.resize(held_.size() - kept);
    held_.swap(outgoing_);
  }
  try {
    if (descriptor_ < 0) {
      folder_ = temporary_folder();
      descriptor_ = open_nameless(folder_);
      if (descriptor_ < 0) throw_system_error("cannot write", folder_);
    }
    write_all(descriptor_, {reinterpret_cast<const char*>(outgoing_.data()), outgoing_.size()},
              folder_);
  } catch (const IoError& error) {
    throw IoError(
        error.cause() +
            "; the temporary cache of rows goes here, so set TMPDIR to a folder with room",
        error.place());
  }
  written_ += outgoing_.size();
}

void ScratchFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  if (offset < written_) {
    const auto part = bytes.first(std::min<std::uint64_t>(bytes.size(), written_ - offset));
    if (read_at(descriptor_, offset, {reinterpret_cast<char*>(part.data()), part.size()},
                folder_) != part.size()) {
      throw IoError("the temporary cache of rows was cut short", {folder_});
    }
    offset += part.size();
    bytes = bytes.subspan(part.size());
  }
  if (!bytes.empty()) std::memcpy(bytes.data(), &held_[offset - written_], bytes.size());
}

std::shared_ptr<const std::byte> ScratchFile::map(std::uint64_t offset, std::size_t length) {
  if (offset + length > written_) write_out(1);
  const std::size_t lead = offset % huge_page;
  const std::size_t mapped = round_up(lead + length, huge_page);
  void* const start =
      mmap(nullptr, mapped, PROT_READ, MAP_SHARED, descriptor_, static_cast<off_t>(offset - lead));
  if (start == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_POPULATE_READ
  madvise(start, lead + length, MADV_POPULATE_READ);
#endif
  return {static_cast<const std::byte*>(start) + lead,
          [start, mapped](const std::byte*) { munmap(start, mapped); }};
}

void ScratchFile::discard([[maybe_unused]] std::uint64_t offset,
                          [[maybe_unused]] std::uint64_t length) const {
#ifdef FALLOC_FL_PUNCH_HOLE
  fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
            static_cast<off_t>(length));
#endif
}

}  // namespace rosenblatt
