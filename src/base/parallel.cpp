// The thread pool, whose idle threads spin briefly before they sleep, and the number of threads.
#include "base/parallel.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "base/resources.hpp"

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#endif

namespace rosenblatt {
namespace {

#ifdef __linux__
/// The cores that the calling thread may run on.
class Cores {
 public:
  Cores() { sched_getaffinity(0, sizeof allowed_, &allowed_); }

  [[nodiscard]] unsigned count() const { return static_cast<unsigned>(CPU_COUNT(&allowed_)); }

  /// In a virtual machine, Linux often queues a new thread behind its parent while another core
  /// sleeps, and moves it only milliseconds later. This moves it now, and leaves it free again.
  void move_to_another_core(std::thread& thread) const {
    cpu_set_t others = allowed_;
    CPU_CLR(std::max(sched_getcpu(), 0), &others);
    pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
    pthread_setaffinity_np(thread.native_handle(), sizeof allowed_, &allowed_);
  }

 private:
  cpu_set_t allowed_{};
};
#else
struct Cores {
  [[nodiscard]] unsigned count() const { return std::thread::hardware_concurrency(); }
  void move_to_another_core(std::thread& /*thread*/) const {}
};
#endif

/// Returns the first value other than `old`. Waking a thread that sleeps takes as long as a small
/// job does, so it stays awake for about that long.
unsigned await_change(const std::atomic<unsigned>& value, unsigned old) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  for (unsigned spins = 1; value == old; ++spins) {
    hwy::Pause();
    if (spins % 64 != 0) continue;
    std::this_thread::yield();
    if (std::chrono::steady_clock::now() > deadline) value.wait(old);
  }
  return value;
}

thread_local ThreadPool* idle_pool = nullptr;

}  // namespace

class ThreadPool::Team {
 public:
  Team() = default;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  ~Team() {
    stopping_ = true;
    round_ += 2;
    round_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  /// `body` must not throw.
  void run(unsigned threads, const std::function<void(unsigned)>& body) {
    body_ = &body;
    wanted_ = threads;
    ++round_;
    round_.notify_all();
    start_threads(threads);
    body(0);
    ++round_;
    for (unsigned left = busy_; left != 0;) left = await_change(busy_, left);
  }

 private:
  void start_threads(unsigned threads) {
    try {
      while (threads_.size() + 1 < threads) {
        const auto worker = static_cast<unsigned>(threads_.size() + 1);
        cores_.move_to_another_core(threads_.emplace_back([this, worker] { serve(worker); }));
      }
    } catch (const std::exception&) {
      return;
    }
  }

  void serve(unsigned worker) {
    for (unsigned round = 0; !stopping_; round = await_change(round_, round)) {
      if (round % 2 == 0) continue;
      ++busy_;
      if (round_ == round && worker < wanted_) (*body_)(worker);
      if (--busy_ == 0) busy_.notify_one();
    }
  }

  Cores cores_;
  const std::function<void(unsigned)>* body_ = nullptr;
  unsigned wanted_ = 0;
  std::atomic<bool> stopping_{false};
  /// Odd while threads may join the job.
  std::atomic<unsigned> round_{0};
  alignas(cache_line) std::atomic<unsigned> busy_{0};
  std::vector<std::thread> threads_;
};

ThreadPool::ThreadPool() {
  if (idle_pool == nullptr) idle_pool = this;
}

ThreadPool::~ThreadPool() {
  if (idle_pool == this) idle_pool = nullptr;
}

unsigned thread_limit(unsigned requested) {
  constexpr unsigned most = 256;
  if (requested != 0) return std::min(requested, most);
  // Read once, without a lock that a fork could leave held.
  static std::atomic<unsigned> quota{0};
  if (quota == 0) quota = static_cast<unsigned>(std::ceil(std::min<double>(cpu_quota(), most)));
  return std::clamp(Cores().count(), 1U, quota.load());
}

unsigned threads_for(std::size_t work, unsigned requested) {
  // Starting and joining a thread costs about a third of this much work.
  constexpr std::size_t work_per_thread = 500'000;
  const std::size_t worthwhile = work / work_per_thread;
  if (worthwhile < 2) return 1;
  return static_cast<unsigned>(std::min<std::size_t>(worthwhile, thread_limit(requested)));
}

void run_workers(unsigned threads, const std::function<void(unsigned)>& body) {
  if (threads <= 1) return body(0);
  std::exception_ptr failure;
  std::once_flag first_failure;
  const auto guarded = [&](unsigned worker) {
    try {
      body(worker);
    } catch (...) {
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
    }
  };
  const ThreadPool fallback;
  // A call from within `body` finds no idle pool, and makes its own.
  ThreadPool* pool = std::exchange(idle_pool, nullptr);
  if (!pool->team_) pool->team_ = std::make_unique<ThreadPool::Team>();
  pool->team_->run(threads, std::ref(guarded));
  idle_pool = pool;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace rosenblatt
