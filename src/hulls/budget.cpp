#include "hulls/budget.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>

#include "base/parallel.hpp"

namespace rosenblatt::geometry {
namespace {

/// What workers share. Only the caller's thread may speak to the real observer.
struct Team {
  std::size_t tasks = 0;
  std::atomic<std::size_t> next{0};
  std::atomic<std::size_t> finished{0};
  std::atomic<bool> stopped{false};
  std::mutex mutex;
  std::condition_variable changed;
};

class Relay : public Observer {
 public:
  Relay(Team& team, Observer* observer) : team_(team), observer_(observer) {}

  bool cancelled() override {
    if (observer_ != nullptr && !team_.stopped) {
      observer_->on_progress("Judging classes", team_.finished, team_.tasks);
      if (observer_->cancelled()) team_.stopped = true;
    }
    return team_.stopped;
  }

  /// Goes on listening for Ctrl-C while the others finish.
  void await_team() {
    std::unique_lock lock(team_.mutex);
    while (team_.finished < team_.tasks && !cancelled()) {
      team_.changed.wait_for(lock, std::chrono::milliseconds(20));
    }
  }

 private:
  Team& team_;
  Observer* observer_;
};

}  // namespace

Budget::Budget(const SeparabilityOptions& options, Observer* observer)
    : seconds_(options.time_limit),
      memory_mb_(options.memory_mb),
      threads_(options.threads),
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
  Team team{.tasks = tasks};
  run_workers(workers, [&](unsigned worker) {
    Relay relay(team, worker == 0 ? observer_ : nullptr);
    Budget share = *this;
    share.threads_ = available / workers;
    share.observer_ = &relay;
    try {
      for (std::size_t task = team.next++; task < tasks; task = team.next++) {
        body(task, share);
        const std::scoped_lock lock(team.mutex);
        ++team.finished;
        team.changed.notify_one();
      }
      if (worker == 0) relay.await_team();
    } catch (...) {
      // Only the first failure counts: the others are stopped by it.
      if (!team.stopped.exchange(true)) throw;
    }
  });
  if (team.stopped) throw Interrupted();
}

}  // namespace rosenblatt::geometry
