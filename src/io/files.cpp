// Whole reads and writes, and files without a name.
#include "io/files.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/buffer.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

/// Whether a failed read or write is worth another try. A descriptor that another process shares
/// may have been made non-blocking, so this waits until it is ready for `event`.
bool can_retry(int descriptor, short event) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd request{descriptor, event, 0};
  return poll(&request, 1, -1) >= 0 || errno == EINTR;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

void throw_system_error(std::string_view action, const std::string& name) {
  const std::string reason = std::generic_category().message(errno);
  throw IoError(std::string(action) + ": " + reason, {name});
}

void write_all(int descriptor, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && !can_retry(descriptor, POLLOUT)) throw_system_error("cannot write", name);
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

std::size_t read_at(int descriptor, std::uint64_t offset, std::span<char> bytes,
                    const std::string& name) {
  std::size_t filled = 0;
  while (filled < bytes.size()) {
    const ssize_t got = pread(descriptor, bytes.data() + filled, bytes.size() - filled,
                              static_cast<off_t>(offset + filled));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw_system_error("cannot read", name);
    if (got > 0) filled += static_cast<std::size_t>(got);
  }
  return filled;
}

int open_nameless(const std::string& folder) {
#ifdef O_TMPFILE
  const int nameless = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (nameless >= 0) return nameless;
#endif
  std::string name = folder + "/.rosenblatt-XXXXXX";
  const int named = mkostemp(name.data(), O_CLOEXEC);
  if (named >= 0) unlink(name.c_str());
  return named;
}

std::string temporary_folder() {
  const char* const chosen = std::getenv("TMPDIR");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

std::string read_file(const std::string& path) {
  const bool standard = path == "-";
  const std::string name = standard ? "standard input" : path;
  const Descriptor file{standard ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  struct stat status{};
  if (file.number < 0 || fstat(file.number, &status) != 0) {
    throw_system_error("cannot open", name);
  }
  constexpr std::size_t slack = 4096;
  std::string content;
  reserve_in_huge_pages(content, static_cast<std::size_t>(status.st_size) + slack);
  std::size_t filled = 0;
  while (true) {
    // A step at a time, so that what was cleared is still in the cache when it is overwritten.
    constexpr std::size_t step = std::size_t{256} << 10U;
    const std::size_t room = content.capacity() - filled;
    content.resize(filled + (room == 0 ? step : std::min(room, step)));
    const ssize_t got = read(file.number, content.data() + filled, content.size() - filled);
    if (got == 0) break;
    if (got < 0 && !can_retry(file.number, POLLIN)) throw_system_error("cannot read", name);
    if (got > 0) filled += static_cast<std::size_t>(got);
  }
  content.resize(filled);
  return content;
}

}  // namespace rosenblatt
