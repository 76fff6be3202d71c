#include "train/relay.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "core/parallel.hpp"
#include "simd/spin.hpp"

namespace rosenblatt {
namespace {

using Clock = std::chrono::steady_clock;

/// Whose turn it is in each lane, and whether the threads are getting in each other's way.
class Turns {
 public:
  explicit Turns(std::size_t lanes) : lanes_(lanes) {}

  /// Returns false if the pass was abandoned.
  bool wait(std::size_t lane, std::size_t block) {
    const auto ready = [&] { return lanes_[lane].next.load(std::memory_order_acquire) == block; };
    for (unsigned spins = 0; spins < 4000; ++spins) {
      if (ready()) return true;
      simd::spin_pause();
    }
    const Clock::time_point since = Clock::now();
    while (!ready()) {
      if (abandoned_) return false;
      std::this_thread::yield();
    }
    note_wait(Clock::now() - since);
    return true;
  }

  void pass_on(std::size_t lane, std::size_t block) {
    lanes_[lane].next.store(block + 1, std::memory_order_release);
  }

  void abandon() { abandoned_ = true; }
  [[nodiscard]] bool crowded() const { return crowded_.load(std::memory_order_relaxed); }

 private:
  /// A block takes microseconds, so a far longer wait means that its thread has lost its core.
  void note_wait(Clock::duration waited) {
    using std::chrono_literals::operator""us;
    if (waited < 500us) return;
    const Clock::duration stalled{stalled_ += waited.count()};
    if (stalled > 2000us && 4 * stalled > Clock::now() - start_) crowded_ = true;
  }

  struct alignas(cache_line) Lane {
    std::atomic<std::size_t> next{0};
  };

  std::vector<Lane> lanes_;
  Clock::time_point start_ = Clock::now();
  std::atomic<Clock::rep> stalled_{0};
  std::atomic<bool> crowded_{false};
  std::atomic<bool> abandoned_{false};
};

}  // namespace

bool Watch::cancelled_after(std::size_t work) {
  constexpr std::size_t work_between_polls = 2'000'000;
  work_ += work;
  if (work_ >= work_between_polls && observer_ != nullptr && !cancelled_) {
    work_ = 0;
    cancelled_ = observer_->cancelled();
  }
  return cancelled_;
}

std::size_t Course::work_per_visit() const {
  constexpr std::size_t overhead = 8;
  const std::size_t values = value_count(examples.data) / row_count(examples.data);
  return (form == simd::Form::sparse ? 4 * values : values) + overhead;
}

std::size_t Course::slots_per_block() const {
  const std::size_t values = value_count(examples.data) / row_count(examples.data);
  return round_up(divide_up(24'576, values + 4), 4);
}

void Course::stage(std::size_t first_slot, std::size_t slots, simd::Block& block) const {
  slots = std::min(slots, route.slots() - first_slot);
  block.form = form;
  block.rows.resize(slots);
  block.size = route.fill(first_slot, slots, block.rows.data());
  simd::stage(examples, transform, !route.sequential(), block);
}

std::size_t Relay::run(const Course& course, const Job& job, Watch& watch) {
  // Beyond a few threads for each lane, the extra ones would only wait for their turn.
  const auto threads = static_cast<unsigned>(std::min<std::size_t>(
      threads_for(course.route.visits() * job.work_per_visit, job.threads), job.lanes + 3));
  if (threads > 1 && passes_alone_ == 0) return run_threaded(course, job, threads, watch);
  if (passes_alone_ > 0) --passes_alone_;

  simd::Block& block = own_block();
  const std::size_t slots = course.slots_per_block();
  std::size_t visits = 0;
  for (std::size_t first = 0; first < course.route.slots(); first += slots) {
    course.stage(first, slots, block);
    for (std::size_t lane = 0; lane < job.lanes; ++lane) job.consume(block, lane);
    visits += block.size;
    if (watch.cancelled_after(block.size * job.work_per_visit)) break;
  }
  return visits;
}

std::size_t Relay::run_threaded(const Course& course, const Job& job, unsigned threads,
                                Watch& watch) {
  blocks_.resize(std::max<std::size_t>(blocks_.size(), threads));
  const std::size_t slots = course.slots_per_block();
  const std::size_t block_count = divide_up(course.route.slots(), slots);
  Turns turns(job.lanes);
  std::atomic<std::size_t> next_block{0};
  std::atomic<std::size_t> visits{0};

  const auto take_blocks = [&](unsigned worker) {
    simd::Block& block = blocks_[worker];
    while (worker == 0 || !turns.crowded()) {
      const std::size_t number = next_block++;
      if (number >= block_count) return;
      course.stage(number * slots, slots, block);
      for (std::size_t lane = 0; lane < job.lanes; ++lane) {
        if (!turns.wait(lane, number)) return;
        job.consume(block, lane);
        turns.pass_on(lane, number);
      }
      visits += block.size;
      // Blocks that are already taken still run, so a cancelled pass ends on a block's edge.
      if (worker == 0 && watch.cancelled_after(block.size * job.work_per_visit)) {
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
  if (turns.crowded()) {
    constexpr std::size_t work_before_retrying = 300'000'000;
    passes_alone_ =
        static_cast<unsigned>(work_before_retrying / (course.route.visits() * job.work_per_visit));
  }
  return visits;
}

}  // namespace rosenblatt
