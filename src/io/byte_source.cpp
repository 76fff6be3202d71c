// Reads files and pipes, with a wait for a silent pipe that can be cancelled.
#include "io/byte_source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <utility>

#include "io/files.hpp"

namespace rosenblatt {

FileSource::FileSource(const std::string& path, std::function<void()> on_wait)
    : name_(path == "-" ? "standard input" : path),
      on_wait_(std::move(on_wait)),
      descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw_system_error("cannot open", name_);
  struct stat status{};
  if (fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) {
    const off_t start = std::clamp<off_t>(lseek(descriptor_, 0, SEEK_CUR), 0, status.st_size);
    start_ = static_cast<std::uint64_t>(start);
    size_ = static_cast<std::uint64_t>(status.st_size - start);
  }
#ifdef F_SETPIPE_SZ
  // A roomier pipe lets its writer work while we parse.
  if (S_ISFIFO(status.st_mode)) fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
#endif
}

FileSource::~FileSource() { close(descriptor_); }

bool FileSource::is_silent_for(std::chrono::milliseconds time) const {
  pollfd request{descriptor_, POLLIN, 0};
  return !ended_ && poll(&request, 1, static_cast<int>(time.count())) <= 0;
}

std::size_t FileSource::read_some(std::span<char> bytes, std::size_t least) {
  using namespace std::chrono_literals;
  std::size_t filled = 0;
  while (filled < bytes.size() && !ended_) {
    if (size_ == 0) {
      on_wait_();
      if (is_silent_for(filled < least ? 50ms : 0ms)) {
        if (filled < least) continue;
        break;
      }
    }
    const ssize_t got = ::read(descriptor_, bytes.data() + filled, bytes.size() - filled);
    if (got < 0 && errno != EINTR && errno != EAGAIN) throw_system_error("cannot read", name_);
    if (got > 0) filled += static_cast<std::size_t>(got);
    ended_ = got == 0;
  }
  position_ += filled;
  return filled;
}

void FileSource::make_seekable(std::string_view read_so_far) {
  if (size_ != 0) return;
  const std::string folder = temporary_folder();
  Descriptor copy{open_nameless(folder)};
  if (copy.number < 0) throw_system_error("cannot write", folder);
  std::string block(std::size_t{64} << 10U, '\0');
  for (std::string_view part = read_so_far; !part.empty(); part = {block.data(), read(block)}) {
    write_all(copy.number, part, folder);
  }
  std::swap(descriptor_, copy.number);
  start_ = 0;
  size_ = position_;
}

void FileSource::seek(std::uint64_t position) {
  if (lseek(descriptor_, static_cast<off_t>(start_ + position), SEEK_SET) < 0) {
    throw_system_error("cannot read", name_);
  }
  position_ = position;
  ended_ = false;
}

PeekSource::PeekSource(ByteSource& inner) : inner_(inner) {
  constexpr std::size_t longest_signature = 32;
  while (head_.size() < longest_signature && head_.find('\n') == head_.npos) {
    const std::size_t got = inner_.read_some(std::span(buffer_).subspan(head_.size()), 1);
    head_ = {buffer_.data(), head_.size() + got};
    if (got == 0) break;
  }
}

PeekSource::PeekSource(std::unique_ptr<ByteSource> inner) : PeekSource(*inner) {
  owned_ = std::move(inner);
}

std::size_t PeekSource::read_some(std::span<char> bytes, std::size_t least) {
  const std::size_t copied = head_.copy(bytes.data(), bytes.size());
  head_.remove_prefix(copied);
  return copied + inner_.read_some(bytes.subspan(copied), least - std::min(least, copied));
}

}  // namespace rosenblatt
