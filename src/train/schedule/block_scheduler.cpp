// Runs an epoch's blocks on one thread, on threads in turns, or with a thread for each group.
#include "train/schedule/block_scheduler.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "base/parallel.hpp"

namespace rosenblatt {
namespace {

using Clock = std::chrono::steady_clock;

/// The next block of each group, and whether the threads are competing for cores.
class Turns {
 public:
  explicit Turns(std::size_t groups) : groups_(groups) {}

  /// Returns false if the epoch was abandoned.
  bool wait(std::size_t group, std::size_t block) {
    const auto ready = [&] { return groups_[group].next.load(std::memory_order_acquire) == block; };
    for (unsigned spins = 0; spins < 200; ++spins) {
      if (ready()) return true;
      hwy::Pause();
    }
    const Clock::time_point since = Clock::now();
    while (!ready()) {
      if (abandoned_) return false;
      std::this_thread::yield();
    }
    // A block takes microseconds, so a far longer wait means that a thread has lost its core.
    if (Clock::now() - since > std::chrono::milliseconds(1)) crowded_ = true;
    return true;
  }

  void hand_on(std::size_t group, std::size_t block) {
    groups_[group].next.store(block + 1, std::memory_order_release);
  }

  void abandon() { abandoned_ = true; }
  [[nodiscard]] bool crowded() const { return crowded_.load(std::memory_order_relaxed); }

 private:
  struct alignas(cache_line) Turn {
    std::atomic<std::size_t> next{0};
  };

  std::vector<Turn> groups_;
  std::atomic<bool> crowded_{false};
  std::atomic<bool> abandoned_{false};
};

}  // namespace

bool CancelPoller::cancelled_after(std::size_t work) {
  constexpr std::size_t work_between_polls = 2'000'000;
  work_ += work;
  if (work_ >= work_between_polls && observer_ != nullptr && !cancelled_) {
    work_ = 0;
    cancelled_ = observer_->cancelled();
  }
  return cancelled_;
}

std::size_t BlockLoader::work_per_step() const {
  constexpr std::size_t overhead = 8;
  const std::size_t values = value_count(examples.data) / row_count(examples.data);
  return (form == simd::Form::sparse ? 4 * values : values) + overhead;
}

std::size_t BlockLoader::slots_per_block() const {
  const std::size_t values = value_count(examples.data) / row_count(examples.data);
  // Longer blocks spread the cost of moving the weights from core to core.
  const std::size_t size = form == simd::Form::sparse
                               ? 16384 / divide_up(lookups.stride + 1, 8)
                               : std::clamp<std::size_t>(24 * weights, 24'576, 57'344);
  return round_up(divide_up(size, (compact != nullptr ? values / 3 : values) + 4), 4);
}

void BlockLoader::load_block(std::size_t first_slot, std::size_t slots, simd::Fetcher fetcher,
                             simd::Block& block) const {
  constexpr std::size_t values_in_cache = 80'000;
  if (value_count(examples.data) < values_in_cache && !lookups.far) fetcher = simd::Fetcher::nobody;
  slots = std::min(slots, row_order.slots() - first_slot);
  block.form = form;
  block.contiguous = row_order.contiguous();
  block.rows.resize(slots);
  block.size = row_order.fill(first_slot, slots, block.rows.data());
  simd::load_block(examples, transform, {fetcher, radius, lookups, compact}, block);
}

std::size_t BlockScheduler::run(const BlockLoader& loader, const Job& job, CancelPoller& poller) {
  const std::size_t work = loader.row_order.steps() * job.work_per_step;
  // Beyond a few more threads than groups, the extra ones would only wait for their turn.
  const auto threads =
      static_cast<unsigned>(std::min<std::size_t>(threads_for(work, job.threads), job.groups + 3));
  const std::size_t slots = loader.slots_per_block();
  const std::size_t blocks = divide_up(loader.row_order.slots(), slots);
  if (threads == 1) return run_alone({loader, job, poller, slots, 0, blocks});

  blocks_.resize(std::max<std::size_t>(blocks_.size(), threads));
  const ThreadPool pool;
  // Long enough to repay starting the threads, and short enough for the tuner to switch.
  constexpr std::size_t work_per_slice = 6'000'000;
  const std::size_t slices = std::clamp<std::size_t>(
      work / work_per_slice, 1, divide_up(blocks, job.thread_per_group ? 2 : 32));
  // In turns, the weights that sparse rows touch move from core to core, which seldom pays while
  // they fit in one core's cache.
  const bool moves_weights =
      loader.form == simd::Form::sparse && job.groups == 1 && !loader.lookups.far;
  ThreadTuner& tuner =
      tuner_ ? *tuner_ : tuner_.emplace(moves_weights || work < work_per_slice / 2);
  std::size_t steps = 0;
  for (std::size_t number = 0; number < slices && !poller.cancelled(); ++number) {
    const Slice slice{
        loader, job, poller, slots, blocks * number / slices, blocks * (number + 1) / slices};
    const Clock::time_point start = Clock::now();
    const bool threaded = tuner.threaded();
    const auto run_threaded =
        job.thread_per_group ? &BlockScheduler::run_side_by_side : &BlockScheduler::run_in_turns;
    const std::size_t made = threaded ? (this->*run_threaded)(slice, threads) : run_alone(slice);
    tuner.note(std::chrono::duration<double>(Clock::now() - start).count() /
               static_cast<double>(made + 1));
    steps += made;
  }
  return steps;
}

std::size_t BlockScheduler::run_groups(const Slice& slice, std::size_t first_group,
                                       std::size_t end_group, simd::Block& block,
                                       CancelPoller& poller) {
  const Job& job = slice.job;
  const simd::Fetcher fetcher = job.fetches ? simd::Fetcher::consumer : simd::Fetcher::loader;
  std::size_t steps = 0;
  for (std::size_t number = slice.first_block; number < slice.end_block; ++number) {
    slice.loader.load_block(number * slice.slots_per_block, slice.slots_per_block, fetcher, block);
    for (std::size_t group = first_group; group < end_group; ++group) job.consume(block, group);
    steps += block.size;
    if (poller.cancelled_after(block.size * job.work_per_step)) break;
  }
  return steps;
}

std::size_t BlockScheduler::run_alone(const Slice& slice) {
  return run_groups(slice, 0, slice.job.groups, own_block(), slice.poller);
}

std::size_t BlockScheduler::run_side_by_side(const Slice& slice, unsigned threads) {
  std::atomic<std::size_t> steps{0};
  const std::size_t groups = slice.job.groups;
  const std::size_t parts = std::min<std::size_t>(groups, threads);
  parallel_for(parts, threads, [&](std::size_t part, unsigned worker) {
    // All groups must end on the same step, so a cancellation waits for the end of the slice.
    CancelPoller unwatched(nullptr);
    steps = run_groups(slice, groups * part / parts, groups * (part + 1) / parts, blocks_[worker],
                       unwatched);
  });
  slice.poller.cancelled_after(steps * slice.job.work_per_step);
  return steps;
}

std::size_t BlockScheduler::run_in_turns(const Slice& slice, unsigned threads) {
  const Job& job = slice.job;
  const std::size_t block_count = slice.end_block - slice.first_block;
  Turns turns(job.groups);
  std::atomic<std::size_t> next_block{0};
  std::atomic<std::size_t> steps{0};

  const auto take_blocks = [&](unsigned worker) {
    simd::Block& block = blocks_[worker];
    while (worker == 0 || !turns.crowded()) {
      const std::size_t number = next_block++;
      if (number >= block_count) return;
      slice.loader.load_block((slice.first_block + number) * slice.slots_per_block,
                              slice.slots_per_block, simd::Fetcher::loader, block);
      for (std::size_t group = 0; group < job.groups; ++group) {
        if (!turns.wait(group, number)) return;
        job.consume(block, group);
        turns.hand_on(group, number);
      }
      steps += block.size;
      // Blocks that are already taken still run, so a cancelled epoch ends on a block's edge.
      if (worker == 0 && slice.poller.cancelled_after(block.size * job.work_per_step)) {
        next_block = block_count;
      }
    }
  };
  run_workers(threads, [&](unsigned worker) {
    try {
      take_blocks(worker);
    } catch (...) {
      turns.abandon();
      throw;
    }
  });
  return steps;
}

}  // namespace rosenblatt
