#include "core/parallel.hpp"

#include <exception>
#include <mutex>
#include <thread>
#include <vector>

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
  void send_away(std::jthread& thread) const {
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
  void send_away(std::jthread& /*thread*/) const {}
};
#endif

}  // namespace

unsigned thread_limit(unsigned requested) {
  constexpr unsigned most = 256;
  return std::clamp(requested != 0 ? requested : Cores().count(), 1U, most);
}

unsigned threads_for(std::size_t work, unsigned requested) {
  // Starting and joining a thread costs about a third of this much work.
  constexpr std::size_t work_per_thread = 500'000;
  const std::size_t worthwhile = work / work_per_thread;
  if (worthwhile < 2) return 1;
  return static_cast<unsigned>(std::min<std::size_t>(worthwhile, thread_limit(requested)));
}

void run_workers(unsigned threads, const std::function<void(unsigned)>& body) {
  std::exception_ptr failure;
  std::once_flag first_failure;
  const auto guarded = [&](unsigned worker) {
    try {
      body(worker);
    } catch (...) {
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
    }
  };
  {
    const Cores cores;
    // A thread that had already ended could not be told from its parent when it is moved.
    std::atomic<bool> all_sent{false};
    const auto helper = [&](unsigned worker) {
      guarded(worker);
      all_sent.wait(false);
    };
    std::vector<std::jthread> others;
    others.reserve(threads);
    for (unsigned worker = 1; worker < threads; ++worker) {
      try {
        cores.send_away(others.emplace_back(helper, worker));
      } catch (const std::exception&) {
        break;
      }
    }
    all_sent = true;
    all_sent.notify_all();
    guarded(0);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace rosenblatt
