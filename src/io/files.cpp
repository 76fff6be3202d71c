#include "io/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/buffer.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {

void throw_system_error(std::string_view action, const std::string& name) {
  const std::string reason = std::generic_category().message(errno);
  throw IoError(std::string(action) + ": " + reason, {name});
}

void write_all(int descriptor, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw_system_error("cannot write", name);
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

std::string read_file(const std::string& path) {
  const bool standard = path == "-";
  const std::string name = standard ? "standard input" : path;
  const struct Closer {
    int descriptor;
    ~Closer() { close(descriptor); }
  } file{standard ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  struct stat status{};
  if (file.descriptor < 0 || fstat(file.descriptor, &status) != 0) {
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
    const ssize_t got = read(file.descriptor, content.data() + filled, content.size() - filled);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw_system_error("cannot read", name);
    if (got > 0) filled += static_cast<std::size_t>(got);
  }
  content.resize(filled);
  return content;
}

}  // namespace rosenblatt
