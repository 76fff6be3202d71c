// Shares an epoch among threads without changing the order of its steps.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "linalg/block.hpp"
#include "rosenblatt/observer.hpp"
#include "train/schedule/row_order.hpp"
#include "train/schedule/thread_tuner.hpp"

namespace rosenblatt {

/// Polls an observer for cancellation after every so much work, however small the epochs are.
class CancelPoller {
 public:
  explicit CancelPoller(Observer* observer) : observer_(observer) {}

  /// Counts `work`, in multiply-adds, and tells whether the run has been cancelled.
  bool cancelled_after(std::size_t work);
  [[nodiscard]] bool cancelled() const { return cancelled_; }

 private:
  Observer* observer_;
  std::size_t work_ = 0;
  bool cancelled_ = false;
};

/// Cuts an epoch into blocks, and loads them.
struct BlockLoader {
  const Examples& examples;
  const RowOrder& row_order;
  const simd::Transform& transform;
  simd::Form form;
  std::optional<double> radius{};
  /// The size of what each block's consumer takes over from another core.
  std::size_t weights = 0;
  simd::Lookups lookups{};
  simd::CompactRows* compact = nullptr;

  /// Multiply-adds, or their equal in time, for one step and one hyperplane.
  [[nodiscard]] std::size_t work_per_step() const;
  /// As many steps as fit in a core's own cache, with room to spare.
  [[nodiscard]] std::size_t slots_per_block() const;
  void load_block(std::size_t first_slot, std::size_t slots, simd::Fetcher fetcher,
                  simd::Block& block) const;
};

/// Runs an inherently serial epoch on several cores. Threads take alternate blocks: while one
/// learns from the block in its cache, the others are loading theirs from memory. An epoch may have
/// several independent groups of classes, as in one-vs-rest; each group sees the blocks in order,
/// one at a time, and different groups run side by side.
class BlockScheduler {
 public:
  struct Job {
    std::size_t groups = 1;
    std::size_t work_per_step = 0;
    unsigned threads = 0;
    /// Whether `consume` heeds `Block::fetch_ahead`.
    bool fetches = false;
    /// Whether moving a group's weights between cores costs more than loading the rows again. Each
    /// thread then keeps its own groups.
    bool thread_per_group = false;
    std::function<void(const simd::Block&, std::size_t group)> consume;
  };

  BlockScheduler() = default;
  /// Only scratch space is kept, so a copy starts empty.
  BlockScheduler(const BlockScheduler& /*other*/) {}
  BlockScheduler& operator=(const BlockScheduler&) = delete;

  /// Returns the number of steps made, which is all of them unless `poller` cancels.
  std::size_t run(const BlockLoader& loader, const Job& job, CancelPoller& poller);

  /// The calling thread's block, for steps that are made without `run`.
  simd::Block& own_block() { return blocks_.front(); }

 private:
  /// Consecutive blocks, which are timed together.
  struct Slice {
    const BlockLoader& loader;
    const Job& job;
    CancelPoller& poller;
    std::size_t slots_per_block = 0;
    std::size_t first_block = 0;
    std::size_t end_block = 0;
  };

  /// Runs the groups `[first_group, end_group)` over a slice, on the calling thread.
  static std::size_t run_groups(const Slice& slice, std::size_t first_group, std::size_t end_group,
                                simd::Block& block, CancelPoller& poller);
  std::size_t run_alone(const Slice& slice);
  std::size_t run_side_by_side(const Slice& slice, unsigned threads);
  std::size_t run_in_turns(const Slice& slice, unsigned threads);

  std::vector<simd::Block> blocks_{1};
  std::optional<ThreadTuner> tuner_;
};

}  // namespace rosenblatt
