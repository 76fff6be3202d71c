// Lets several workers take turns to read and to take pieces, and work on them in between.
#include "base/pipeline.hpp"

#include <hwy/cache_control.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "base/parallel.hpp"

namespace rosenblatt {
namespace {

using namespace std::chrono_literals;

class Pipeline {
 public:
  explicit Pipeline(const Stages& stages) : stages_(stages) {}

  void serve(unsigned worker) {
    try {
      while (run_piece(worker)) {
        if (stages_.after_take) stages_.after_take();
      }
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
      if (stages_.stop) stages_.stop();
      wake();
    }
  }

  void finish() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  using Turn = std::atomic<std::size_t>;

  bool run_piece(unsigned worker) {
    poll(worker);
    const std::size_t piece = pieces_++;
    if (!await(reading_, piece, worker)) return false;
    std::exception_ptr failure;
    const auto attempt = [&failure](const auto& step) {
      try {
        step();
      } catch (...) {
        failure = std::current_exception();
      }
    };
    bool more = false;
    if (!ended_) attempt([&] { more = stages_.read(worker); });
    ended_ = !more;
    advance(reading_);
    if (!more && !failure) return false;
    if (more) attempt([&] { stages_.work(worker); });

    if (!await(taking_, piece, worker)) return false;
    if (failure) std::rethrow_exception(failure);
    stages_.take(worker);
    advance(taking_);
    return true;
  }

  /// Returns false if the work has failed meanwhile.
  bool await(const Turn& turn, std::size_t piece, unsigned worker) {
    const auto over = [&] { return turn == piece || failed_; };
    // Most waits end sooner than a sleeping core wakes.
    const auto deadline = std::chrono::steady_clock::now() + 200us;
    while (!over() && std::chrono::steady_clock::now() < deadline) hwy::Pause();
    while (!over()) {
      poll(worker);
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, 50ms, over);
    }
    return !failed_;
  }

  void poll(unsigned worker) const {
    if (worker == 0 && stages_.poll) stages_.poll();
  }

  void advance(Turn& turn) {
    ++turn;
    wake();
  }

  void wake() {
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
  }

  const Stages& stages_;
  Turn pieces_{0};
  Turn reading_{0};
  Turn taking_{0};
  /// Belongs to whoever has the turn to read.
  bool ended_ = false;
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace

void run_pipeline(const Stages& stages, unsigned threads) {
  Pipeline pipeline(stages);
  run_workers(threads, [&pipeline](unsigned worker) { pipeline.serve(worker); });
  pipeline.finish();
}

}  // namespace rosenblatt
