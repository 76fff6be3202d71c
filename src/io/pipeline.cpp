#include "io/pipeline.hpp"

#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <vector>

#include "core/parallel.hpp"

namespace rosenblatt {
namespace {

class Pipeline {
 public:
  Pipeline(const Stages& stages, std::size_t slots) : stages_(stages), slots_(slots) {}

  /// Takes finished pieces, and makes one itself when there is none to take.
  void lead() {
    while (true) {
      stages_.poll();
      Lock lock(mutex_);
      const std::size_t slot = taken_ % slots_.size();
      if (slots_[slot].ready) {
        lock.unlock();
        if (slots_[slot].failure) std::rethrow_exception(slots_[slot].failure);
        stages_.take(slot);
        lock.lock();
        slots_[slot].ready = false;
        ++taken_;
        changed_.notify_all();
      } else if (ended_ && taken_ == started_) {
        return;
      } else if (can_start()) {
        produce(lock, 0);
      } else {
        changed_.wait_for(lock, std::chrono::milliseconds(50));
      }
    }
  }

  void help(unsigned worker) {
    Lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return ended_ || can_start(); });
      if (ended_) return;
      produce(lock, worker);
    }
  }

  void end() {
    stages_.stop();
    const Lock lock(mutex_);
    ended_ = true;
    changed_.notify_all();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;
  struct Slot {
    bool ready = false;
    std::exception_ptr failure;
  };

  [[nodiscard]] bool can_start() const {
    return !ended_ && !reading_ && started_ - taken_ < slots_.size();
  }

  void produce(Lock& lock, unsigned worker) {
    const std::size_t slot = started_++ % slots_.size();
    const auto unlocked = [&](const auto& step) {
      lock.unlock();
      try {
        step();
      } catch (...) {
        slots_[slot].failure = std::current_exception();
      }
      lock.lock();
    };
    bool more = false;
    reading_ = true;
    unlocked([&] { more = stages_.read(slot); });
    reading_ = false;
    ended_ = ended_ || !more;
    if (more) {
      changed_.notify_all();
      unlocked([&] { stages_.parse(slot, worker); });
    }
    slots_[slot].ready = more || slots_[slot].failure;
    if (!slots_[slot].ready) --started_;
    changed_.notify_all();
    if (!stages_.chore || slots_.size() == 1 || ended_) return;
    lock.unlock();
    stages_.chore();
    lock.lock();
  }

  const Stages& stages_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Slot> slots_;
  std::size_t started_ = 0;
  std::size_t taken_ = 0;
  bool reading_ = false;
  bool ended_ = false;
};

}  // namespace

void run_pipeline(const Stages& stages, std::size_t slots, unsigned threads) {
  Pipeline pipeline(stages, slots);
  run_workers(threads, [&pipeline](unsigned worker) {
    if (worker != 0) return pipeline.help(worker);
    try {
      pipeline.lead();
    } catch (...) {
      pipeline.end();
      throw;
    }
  });
}

}  // namespace rosenblatt
