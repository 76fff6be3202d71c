#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>

namespace rosenblatt {

/// `requested`, or for 0 the number of cores that this process may run on.
[[nodiscard]] unsigned thread_limit(unsigned requested);

/// As many threads as `work` pays for, within the limit. A unit of work is about one multiply-add.
[[nodiscard]] unsigned threads_for(std::size_t work, unsigned requested);

/// Runs `body(worker)` on up to `threads` threads, the caller as worker 0, and joins them: no
/// thread outlives a call, so a forked child inherits none. If the system refuses a thread, fewer
/// run. Rethrows the first exception.
void run_workers(unsigned threads, const std::function<void(unsigned)>& body);

/// Runs `body(task, worker)` for each task below `tasks`, handing them out in order.
template <class Body>
void parallel_for(std::size_t tasks, unsigned threads, Body body) {
  if (threads <= 1 || tasks <= 1) {
    for (std::size_t task = 0; task < tasks; ++task) body(task, 0U);
    return;
  }
  std::atomic<std::size_t> next{0};
  run_workers(static_cast<unsigned>(std::min<std::size_t>(threads, tasks)), [&](unsigned worker) {
    try {
      for (std::size_t task = next++; task < tasks; task = next++) body(task, worker);
    } catch (...) {
      next = tasks;
      throw;
    }
  });
}

}  // namespace rosenblatt
