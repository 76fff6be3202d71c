// Atomic output: write a nameless file, sync it, rename it into place, and sync its folder.
#include "rosenblatt/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <climits>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <optional>
#include <utility>

#include "io/files.hpp"
#include "io/scratch_file.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t buffer_size = std::size_t{1} << 16U;

/// Ends in a slash.
std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

bool names_a_descriptor(const std::string& path) {
  return path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
}

/// Follows links, also to a file that does not exist yet.
std::string follow_links(std::string path) {
  constexpr int most_links = 40;
  for (int link = 0; link < most_links && !names_a_descriptor(path); ++link) {
    std::string next(PATH_MAX, '\0');
    const ssize_t length = readlink(path.c_str(), next.data(), next.size());
    if (length <= 0) break;
    next.resize(static_cast<std::size_t>(length));
    path = next.front() == '/' ? next : folder_of(path).append(next);
  }
  return path;
}

/// Keeps signals waiting during the moment in which a temporary file has a name.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// Linux links a nameless file into its folder. Where that fails, the content is copied, and
/// `descriptor` becomes the copy's.
void give_name(int& descriptor, const std::string& temporary, mode_t mode,
               const std::string& name) {
  const std::string self = "/proc/self/fd/" + std::to_string(descriptor);
  if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary.c_str(), AT_SYMLINK_FOLLOW) == 0) return;
  const int copy = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (copy < 0) throw_system_error("cannot write", name);
  try {
    std::string block(buffer_size, '\0');
    std::uint64_t at = 0;
    for (std::size_t got = block.size(); got == block.size(); at += got) {
      got = read_at(descriptor, at, block, name);
      write_all(copy, {block.data(), got}, name);
    }
  } catch (...) {
    close(copy);
    throw;
  }
  close(std::exchange(descriptor, copy));
}

/// Waits until a file's content, or a folder's entries, are on the disk.
void sync_to_disk(int descriptor, const std::string& name) {
  // EINVAL comes from a file system that has no way to do so.
  while (fsync(descriptor) != 0 && errno != EINVAL) {
    if (errno != EINTR) throw_system_error("cannot write", name);
  }
}

/// A regular file, or the place where one would appear.
struct Identity {
  dev_t device = 0;
  ino_t inode = 0;
  std::string new_entry;

  bool operator==(const Identity&) const = default;
};

std::optional<Identity> identify(const std::string& path, int standard) {
  if (path.empty()) return std::nullopt;
  struct stat status{};
  if ((path == "-" ? fstat(standard, &status) : stat(path.c_str(), &status)) == 0) {
    if (!S_ISREG(status.st_mode)) return std::nullopt;
    return Identity{status.st_dev, status.st_ino};
  }
  const std::string target = follow_links(path);
  if (stat(folder_of(target).c_str(), &status) != 0) return std::nullopt;
  return Identity{status.st_dev, status.st_ino, target.substr(target.rfind('/') + 1)};
}

}  // namespace

Output::Output(std::string path) : path_(std::move(path)) {
  const std::string target = follow_links(path_);
  struct stat status{};
  if (path_ == "-" || (names_a_descriptor(target) && target.ends_with("/fd/1"))) {
    path_ = "standard output";
    descriptor_ = dup(STDOUT_FILENO);
  } else if (stat(target.c_str(), &status) != 0) {
    if (errno != ENOENT || target.empty()) throw_system_error("cannot write", path_);
    target_ = target;
  } else if (names_a_descriptor(target) || !S_ISREG(status.st_mode)) {
    descriptor_ = open(target.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else if (access(target.c_str(), W_OK) == 0) {
    target_ = target;
  }
  if (!target_.empty()) descriptor_ = open_nameless(folder_of(target_));
  if (descriptor_ < 0) throw_system_error("cannot write", path_);
}

Output::~Output() { close(descriptor_); }

void Output::write(std::string_view text) {
  if (buffer_.size() + text.size() > buffer_size) flush();
  if (text.size() > buffer_size) {
    write_all(descriptor_, text, path_);
  } else {
    buffer_ += text;
  }
}

void Output::flush() {
  write_all(descriptor_, buffer_, path_);
  buffer_.clear();
}

void Output::commit() {
  flush();
  if (target_.empty()) return;
  publish();
  const std::string folder = folder_of(std::exchange(target_, {}));
  // A folder that may be written but not read cannot be opened, and so cannot be synced.
  const Descriptor entries{open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (entries.number >= 0) sync_to_disk(entries.number, path_);
}

void Output::publish() {
  struct stat earlier{};
  const bool replaces = stat(target_.c_str(), &earlier) == 0;
  const mode_t mode = replaces ? earlier.st_mode & 0777U : 0666U;
  const auto settle = [&] {
    if (replaces) {
      // Only root may give a file away, so the owner and group are kept as far as they can be.
      [[maybe_unused]] const bool kept = fchown(descriptor_, earlier.st_uid, earlier.st_gid) == 0 ||
                                         fchown(descriptor_, getuid(), earlier.st_gid) == 0;
      fchmod(descriptor_, mode);
    }
    // Otherwise a power cut could leave the name on an empty file.
    sync_to_disk(descriptor_, path_);
  };
  settle();

  const auto ticks = std::chrono::steady_clock::now().time_since_epoch().count();
  const std::string temporary =
      folder_of(target_) + ".rosenblatt-" + std::to_string(getpid()) + "-" + std::to_string(ticks);
  const SignalsHeld held;
  try {
    const int staged = descriptor_;
    give_name(descriptor_, temporary, mode, path_);
    if (descriptor_ != staged) settle();
    if (close(std::exchange(descriptor_, -1)) != 0 ||
        std::rename(temporary.c_str(), target_.c_str()) != 0) {
      throw_system_error("cannot write", path_);
    }
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

DeferredText::DeferredText() : file_(std::make_unique<ScratchFile>()) {}
DeferredText::~DeferredText() = default;

void DeferredText::write(std::string_view text) { file_->append(std::as_bytes(std::span(text))); }

void DeferredText::copy_to(Output& output) const {
  std::string block;
  for (std::uint64_t at = 0; at < file_->size(); at += block.size()) {
    block.resize(std::min<std::uint64_t>(buffer_size, file_->size() - at));
    file_->read(at, std::as_writable_bytes(std::span(block)));
    output.write(block);
  }
}

void write_file(const std::string& path, std::string_view content) {
  Output output(path);
  output.write(content);
  output.commit();
}

void write_standard_error(std::string_view text) {
  try {
    write_all(STDERR_FILENO, text, {});
  } catch (const IoError&) {
    return;
  }
}

void check_readable(const std::string& path) {
  if (path != "-" && access(path.c_str(), R_OK) != 0) throw_system_error("cannot open", path);
}

void check_replaces(const std::string& path, std::string_view kind,
                    const std::function<bool(std::string_view start)>& is_that_kind) {
  struct stat status{};
  if (path == "-" || names_a_descriptor(follow_links(path)) || stat(path.c_str(), &status) != 0 ||
      !S_ISREG(status.st_mode) || status.st_size == 0) {
    return;
  }
  std::string start(static_cast<std::size_t>(std::min<off_t>(status.st_size, 1 << 20)), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (is_that_kind(start)) return;
  throw OptionError("this file is not " + std::string(kind) +
                        ", and would be overwritten; choose another path, or delete it first",
                    {path});
}

void check_outputs(std::span<const std::string> outputs, std::span<const std::string> inputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const auto output = identify(outputs[i], STDOUT_FILENO);
    if (!output) continue;
    const Place place{outputs[i] == "-" ? "standard output" : outputs[i]};
    for (const std::string& input : inputs) {
      if (output == identify(input, STDIN_FILENO)) {
        throw OptionError(
            "this output is also an input and would overwrite it; choose another path", place);
      }
    }
    for (const std::string& other : outputs.first(i)) {
      if (output == identify(other, STDOUT_FILENO)) {
        throw OptionError("two outputs would go to this one file; choose another path", place);
      }
    }
  }
}

}  // namespace rosenblatt
