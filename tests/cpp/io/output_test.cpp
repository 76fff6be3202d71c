// An output's content reaches the disk before it gets its name, and its name before `commit` ends.
#include "rosenblatt/output.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include "io/files.hpp"
#include "rosenblatt/error.hpp"

namespace {

/// Returns the error number that `fsync` should fail with, or 0.
std::function<int(const struct stat&)> on_sync;

}  // namespace

// Takes the place of the C library's function in this program.
extern "C" int fsync(int descriptor) {
  struct stat status{};
  fstat(descriptor, &status);
  errno = on_sync ? on_sync(status) : 0;
  return errno != 0 ? -1 : static_cast<int>(syscall(SYS_fsync, descriptor));
}

namespace rosenblatt {
namespace {

class Syncing : public testing::Test {
 protected:
  void TearDown() override {
    on_sync = nullptr;
    std::remove(path.c_str());
  }

  std::string path = testing::TempDir() + "synced-" + std::to_string(getpid());
};

TEST_F(Syncing, FirstTheFileAndThenItsFolder) {
  std::vector<std::string> events;
  on_sync = [&](const struct stat& status) {
    events.push_back((S_ISDIR(status.st_mode) ? "folder" : std::to_string(status.st_size)) + ", " +
                     (access(path.c_str(), F_OK) == 0 ? read_file(path) : "absent"));
    return 0;
  };
  write_file(path, "old");
  write_file(path, "newer");
  EXPECT_THAT(events, testing::ElementsAre("3, absent", "folder, old", "5, old", "folder, newer"));
}

TEST_F(Syncing, AFailureIsAnErrorUnlessTheFileSystemCannotSync) {
  on_sync = [](const struct stat&) { return EINVAL; };
  write_file(path, "old");
  on_sync = [](const struct stat&) { return EIO; };
  EXPECT_THROW(write_file(path, "new"), IoError);
  EXPECT_EQ(read_file(path), "old");
}

}  // namespace
}  // namespace rosenblatt
