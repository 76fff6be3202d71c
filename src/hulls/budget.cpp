// Checks a search's limits, and runs several searches side by side within them.
#include "hulls/budget.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>

namespace rosenblatt::hulls {
namespace {

/// What workers share. Only the caller's thread may call the user's observer.
struct SharedProgress {
  std::size_t tasks = 0;
  std::atomic<std::size_t> next{0};
  std::atomic<std::size_t> finished{0};
  std::atomic<bool> stopped{false};
  std::mutex mutex;
  std::condition_variable changed;
};

class WorkerObserver : public Observer {
 public:
  WorkerObserver(SharedProgress& shared, Observer* observer)
      : shared_(shared), observer_(observer) {}

  bool cancelled() override {
    if (observer_ != nullptr && !shared_.stopped) {
      observer_->on_progress("Judging classes", shared_.finished, shared_.tasks);
      if (observer_->cancelled()) shared_.stopped = true;
    }
    return shared_.stopped;
  }

  /// Goes on listening for Ctrl-C while the others finish.
  void await_others() {
    std::unique_lock lock(shared_.mutex);
    while (shared_.finished < shared_.tasks && !cancelled()) {
      shared_.changed.wait_for(lock, std::chrono::milliseconds(20));
    }
  }

 private:
  SharedProgress& shared_;
  Observer* observer_;
};

}  // namespace

Budget::Budget(const Resources& resources, Observer* observer)
    : seconds_(resources.time_limit),
      memory_mb_(resources.memory_mb),
      threads_(resources.threads),
      observer_(observer) {
  if (seconds_ && !(*seconds_ > 0)) throw OptionError("the time limit must be more than 0 seconds");
  if (memory_mb_ == 0) throw OptionError("the memory limit must be at least 1 megabyte");
}

bool Budget::out_of_time() const {
  return seconds_ &&
         std::chrono::steady_clock::now() - start_ > std::chrono::duration<double>(*seconds_);
}

Budget Budget::by_default_for(double seconds) const {
  Budget limited = *this;
  if (!seconds_) {
    limited.start_ = std::chrono::steady_clock::now();
    limited.seconds_ = seconds;
  }
  return limited;
}

void Budget::poll() const {
  if (cancelled()) throw Interrupted();
}

void Budget::progress(std::string_view task, std::uint64_t done, std::uint64_t total) const {
  if (observer_ != nullptr) observer_->on_progress(task, done, total);
  poll();
}

void Budget::for_each(std::size_t tasks, std::size_t work,
                      const std::function<void(std::size_t, const Budget&)>& body) const {
  if (tasks == 0) return;
  if (tasks == 1) return body(0, *this);
  const unsigned available = threads_for(work, threads_);
  const auto workers = static_cast<unsigned>(std::min<std::size_t>(available, tasks));
  SharedProgress shared{.tasks = tasks};
  run_workers(workers, [&](unsigned worker) {
    WorkerObserver observer(shared, worker == 0 ? observer_ : nullptr);
    Budget share = *this;
    share.threads_ = available / workers;
    share.observer_ = &observer;
    try {
      for (std::size_t task = shared.next++; task < tasks; task = shared.next++) {
        body(task, share);
        const std::scoped_lock lock(shared.mutex);
        ++shared.finished;
        shared.changed.notify_one();
      }
      if (worker == 0) observer.await_others();
    } catch (...) {
      // Only the first failure counts: the others are stopped by it.
      if (!shared.stopped.exchange(true)) throw;
    }
  });
  if (shared.stopped) throw Interrupted();
}

}  // namespace rosenblatt::hulls
