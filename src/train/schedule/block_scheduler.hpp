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

/// Polls an observer for cancellation after every so much work, however small the passes are.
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

/// Cuts a pass into blocks, and stages them.
struct BlockLoader {
  const Examples& examples;
  const RowOrder& row_order;
  const simd::Transform& transform;
  simd::Form form;
  std::optional<double> radius{};
  /// The size of what each block's consumer takes over from another core.
  std::size_t weights = 0;
  simd::Lookups lookups{};

  /// Multiply-adds, or their equal in time, for one visit and one hyperplane.
  [[nodiscard]] std::size_t work_per_step() const;
  /// As many visits as fit in a core's own cache, with room to spare.
  [[nodiscard]] std::size_t slots_per_block() const;
  void load_block(std::size_t first_slot, std::size_t slots, simd::Fetcher fetcher,
                  simd::Block& block) const;
};

/// Runs an inherently serial pass on several cores. Threads take alternate blocks: while one
/// consumes the block in its cache, the others are fetching theirs from memory. A pass may have
/// several independent lanes, such as the classes of one-vs-rest; each lane sees the blocks in
/// order, one at a time, and different lanes run side by side.
class BlockScheduler {
 public:
  struct Job {
    std::size_t groups = 1;
    std::size_t work_per_step = 0;
    unsigned threads = 0;
    /// Whether `consume` heeds `Block::fetch_ahead`.
    bool fetches = false;
    /// Whether a lane's weights are more to move than its rows. Threads then take a lane each.
    bool thread_per_group = false;
    std::function<void(const simd::Block&, std::size_t group)> consume;
  };

  BlockScheduler() = default;
  /// Only scratch space is kept, so a copy starts empty.
  BlockScheduler(const BlockScheduler& /*other*/) {}
  BlockScheduler& operator=(const BlockScheduler&) = delete;

  /// Returns the number of visits made, which is all of them unless `poller` cancels.
  std::size_t run(const BlockLoader& loader, const Job& job, CancelPoller& poller);

  /// The calling thread's block, for sweeps that are not run as a relay.
  simd::Block& own_block() { return blocks_.front(); }

 private:
  /// Some blocks in a row.
  struct Slice {
    const BlockLoader& loader;
    const Job& job;
    CancelPoller& poller;
    std::size_t slots_per_block = 0;
    std::size_t first_block = 0;
    std::size_t end_block = 0;
  };

  /// Takes the lanes `[first_lane, end_lane)` through a leg, on the calling thread.
  static std::size_t run_groups(const Slice& slice, std::size_t first_group, std::size_t end_group,
                                simd::Block& block, CancelPoller& poller);
  std::size_t run_alone(const Slice& slice);
  std::size_t run_side_by_side(const Slice& slice, unsigned threads);
  std::size_t run_in_turns(const Slice& slice, unsigned threads);

  std::vector<simd::Block> blocks_{1};
  std::optional<ThreadTuner> tuner_;
};

}  // namespace rosenblatt
