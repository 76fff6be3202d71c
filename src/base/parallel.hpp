// Parallel loops, and how many threads a job gets.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>

namespace rosenblatt {

/// `requested`, or for 0 the cores that this process may run on, within its CPU quota.
[[nodiscard]] unsigned thread_limit(unsigned requested);

/// As many threads as `work` pays for, within the limit. A unit of work is about one multiply-add.
[[nodiscard]] unsigned threads_for(std::size_t work, unsigned requested);

/// The same for a job that is repeated within a ThreadPool, whose threads start only once.
[[nodiscard]] inline unsigned threads_at_hand(std::size_t work, unsigned requested) {
  return threads_for(16 * work, requested);
}

/// While one is in scope, `run_workers` on the same thread keeps its threads for the next call,
/// which then costs a microsecond instead of fifty. They are joined when the scope ends: no thread
/// outlives a call into the library, so a forked child inherits none.
class ThreadPool {
 public:
  ThreadPool();
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

 private:
  friend void run_workers(unsigned threads, const std::function<void(unsigned)>& body);
  class Team;

  std::unique_ptr<Team> team_;
};

/// Runs `body(worker)` on up to `threads` threads, the caller as worker 0. The others are left out
/// if the system refuses them, or if they have not begun when worker 0 is done, so work must be
/// taken as it comes and not dealt out by number. Rethrows the first exception.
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
