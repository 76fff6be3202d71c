#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <utility>

namespace rosenblatt {

/// Carries a few items at a time from the thread that fills them to the one that uses them, and
/// back again with their storage.
template <class Item>
class BoundedQueue {
 public:
  /// Either side's end, however it comes about, lets the other go on.
  struct Closer {
    ~Closer() {
      const std::scoped_lock lock(queue.mutex_);
      queue.closed_ = true;
      queue.changed_.notify_all();
    }

    BoundedQueue& queue;
  };

  /// Exchanges a full item for a used one. It waits for room, unless the conveyor is closed.
  void put(Item& item) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return put_ - taken_ < slots_.size() || closed_; });
    if (closed_) return;
    std::swap(item, slots_[put_++ % slots_.size()]);
    changed_.notify_all();
  }

  /// Exchanges a used item for the next full one, if there is one soon.
  bool take(Item& item) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::milliseconds(20),
                      [&] { return taken_ < put_ || closed_; });
    if (taken_ == put_) return false;
    std::swap(item, slots_[taken_++ % slots_.size()]);
    changed_.notify_all();
    return true;
  }

  [[nodiscard]] bool closed() const { return closed_; }
  /// For the taker: whether nothing more will come.
  [[nodiscard]] bool done() const { return closed_ && taken_ == put_; }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::array<Item, 3> slots_;
  std::size_t put_ = 0;
  std::size_t taken_ = 0;
  std::atomic<bool> closed_{false};
};

}  // namespace rosenblatt
