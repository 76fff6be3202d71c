// Finds out, while files are being read, that their rows will not fit in memory.
#include <sys/stat.h>

#include <algorithm>
#include <new>
#include <utility>

#include "base/resources.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/stream.hpp"

namespace rosenblatt {
namespace {

/// The size of a file says little about its matrix, least of all when it is compressed, so this
/// watches the memory grow and projects it to the end of the input.
class MemoryWatch : public Observer {
 public:
  MemoryWatch(Observer& inner, double limit) : inner_(inner), limit_(limit) {}

  bool cancelled() override { return too_large_ || inner_.cancelled(); }
  void on_pass(const Pass& pass) override { inner_.on_pass(pass); }
  void on_progress(std::string_view task, std::uint64_t done, std::uint64_t total) override {
    constexpr std::uint64_t reports_between_looks = 8;
    // Less growth than this may be the reader's fixed buffers.
    constexpr double least_growth = 64e6;
    // Encoding and training need room beside the parsed rows.
    constexpr double headroom = 1.5;
    inner_.on_progress(task, done, total);
    // Progress starts again with each file.
    if (std::exchange(done_, done) > done) earlier_files_ = grown_;
    if (reports_++ % reports_between_looks != 0) return;
    grown_ = resident_memory() - start_;
    if (!(grown_ > least_growth)) return;
    if (limit_ == 0) limit_ = available_memory() + grown_;
    const double this_file = grown_ - earlier_files_;
    const double to_come =
        this_file > least_growth && 0 < done && done < total
            ? this_file * static_cast<double>(total - done) / static_cast<double>(done)
            : 0;
    too_large_ = too_large_ || headroom * (grown_ + to_come) > limit_;
  }

  [[nodiscard]] bool too_large() const { return too_large_; }

 private:
  Observer& inner_;
  double limit_;
  double start_ = resident_memory();
  double grown_ = 0;
  double earlier_files_ = 0;
  std::uint64_t done_ = 0;
  std::uint64_t reports_ = 0;
  bool too_large_ = false;
};

}  // namespace

bool can_reread(const Files& files) {
  return std::ranges::all_of(files, [](const std::string& path) {
    struct stat status{};
    return path != "-" && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  });
}

bool try_in_memory(const std::function<void(Observer*)>& work, Observer& observer,
                   std::uint64_t memory) {
  MemoryWatch watch(observer, static_cast<double>(memory));
  try {
    work(&watch);
    return true;
  } catch (const Interrupted&) {
    if (!watch.too_large()) throw;
    return false;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

}  // namespace rosenblatt
