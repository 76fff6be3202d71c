#include "core/parallel.hpp"

#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

namespace rosenblatt {

unsigned thread_limit(unsigned requested) {
  constexpr unsigned most = 256;
  if (requested != 0) return std::min(requested, most);
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return std::min(static_cast<unsigned>(CPU_COUNT(&allowed)), most);
  }
#endif
  return std::clamp(std::thread::hardware_concurrency(), 1U, most);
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
    std::vector<std::jthread> others;
    for (unsigned worker = 1; worker < threads; ++worker) {
      try {
        others.emplace_back(guarded, worker);
      } catch (const std::system_error&) {
        break;
      }
    }
    guarded(0);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace rosenblatt
