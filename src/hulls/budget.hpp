// The time, memory and threads that a nearest-point search may use.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "base/parallel.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/observer.hpp"

namespace rosenblatt::hulls {

struct Resources {
  std::optional<double> time_limit;
  std::uint64_t memory_mb = 2048;
  unsigned threads = 0;
};

/// Holds a search to its resources, reports its progress, and lets the observer cancel it.
class Budget {
 public:
  /// Throws OptionError for a limit that is not positive.
  Budget(const Resources& resources, Observer* observer);

  [[nodiscard]] unsigned threads() const { return threads_; }
  [[nodiscard]] bool allows_bytes(std::size_t bytes) const { return bytes >> 20U < memory_mb_; }
  [[nodiscard]] bool out_of_time() const;

  /// The same, but for so many `seconds` from now if the caller set no time limit.
  [[nodiscard]] Budget by_default_for(double seconds) const;

  [[nodiscard]] bool cancelled() const { return observer_ != nullptr && observer_->cancelled(); }
  /// Throws Interrupted if `cancelled`.
  void poll() const;
  void progress(std::string_view task, std::uint64_t done, std::uint64_t total = 0) const;

  /// Runs `body(task, share)` for each task, side by side if `work` multiply-adds pay for it.
  void for_each(std::size_t tasks, std::size_t work,
                const std::function<void(std::size_t, const Budget&)>& body) const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::optional<double> seconds_;
  std::uint64_t memory_mb_;
  unsigned threads_;
  Observer* observer_;
};

/// Calls `work(first, end)` on one range of the `count` items for each thread. From call to call a
/// thread tends to get the same range, which is then still in its cache.
template <class Work>
void parallel_ranges(std::size_t count, unsigned threads, Work work) {
  const std::size_t ranges = std::min<std::size_t>(threads, count);
  parallel_for(ranges, threads, [&](std::size_t range, unsigned /*worker*/) {
    work(count * range / ranges, count * (range + 1) / ranges);
  });
}

}  // namespace rosenblatt::hulls
