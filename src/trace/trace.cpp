// Joins the trainer, which makes a trace's steps, to the presenter, which completes them.
#include <algorithm>
#include <atomic>
#include <utility>

#include "base/bounded_queue.hpp"
#include "base/parallel.hpp"
#include "trace/presenter.hpp"
#include "trace/tracer.hpp"

namespace rosenblatt {
namespace {

/// Whether a second thread pays, and a few batches are small enough to have under way at once.
bool is_worth_two_threads(const TraceSetup& setup) {
  const std::uint64_t updates = setup.options.max_updates.value_or(TraceOptions::default_cap);
  const std::size_t work =
      std::min(updates, TraceOptions::default_cap) * value_count(setup.rows.data);
  return column_count(setup.rows.data) <= StepBatch::most_values &&
         threads_for(work, setup.options.threads) > 1;
}

TraceResult run_on_one_thread(const TraceSetup& setup, std::span<TraceSink* const> sinks,
                              Observer& observer, StepBatch& rest) {
  std::function<void(StepBatch&)> hand_on;
  if (!sinks.empty()) {
    hand_on = [&](StepBatch& batch) {
      present(setup, batch.steps(), sinks, setup.options.threads, observer);
    };
  }
  return note_steps(setup, hand_on, [&] { return observer.cancelled(); }, rest);
}

/// The trainer keeps its core if it is the slower side. A visit costs it about eight losses.
unsigned threads_beside_trainer(const TraceSetup& setup, std::span<const TraceStep> steps) {
  const std::uint64_t visits = steps.back().step - steps.front().step;
  const bool slower = 8 * visits > steps.size() * setup.rows.labels.size();
  return thread_limit(setup.options.threads) - (slower ? 1 : 0);
}

/// Trains on another thread, while the caller's works out the losses and feeds the sinks.
TraceResult run_on_two_threads(const TraceSetup& setup, std::span<TraceSink* const> sinks,
                               Observer& observer, StepBatch& rest) {
  TraceResult result;
  BoundedQueue<StepBatch> queue;
  std::atomic_flag begun;
  const auto train = [&] {
    if (begun.test_and_set()) return;
    const auto put = [&](StepBatch& batch) { queue.put(batch); };
    result = note_steps(setup, put, [&] { return queue.closed(); }, rest);
  };
  const auto present_all = [&] {
    const ThreadPool pool;
    for (StepBatch batch; !queue.done();) {
      if (observer.cancelled()) throw Interrupted();
      if (queue.take(batch)) {
        const std::span steps = batch.steps();
        present(setup, steps, sinks, threads_beside_trainer(setup, steps), observer);
      } else if (!begun.test_and_set()) {
        result = run_on_one_thread(setup, sinks, observer, rest);  // No thread was to be had.
        return;
      }
    }
  };
  run_workers(2, [&](unsigned worker) {
    const BoundedQueue<StepBatch>::Closer closer{queue};
    worker == 0 ? present_all() : train();
  });
  return result;
}

}  // namespace

TraceResult run_trace(const TraceSetup& setup, std::span<TraceSink* const> sinks,
                      Observer* observer) {
  Observer nobody;
  Observer& watcher = observer != nullptr ? *observer : nobody;
  const auto run =
      !sinks.empty() && is_worth_two_threads(setup) ? run_on_two_threads : run_on_one_thread;
  StepBatch rest;
  TraceResult result = run(setup, sinks, watcher, rest);
  if (result.stop_reason == StopReason::interrupted) throw Interrupted();
  present(setup, rest.steps(), sinks, setup.options.threads, watcher);
  result.last = std::move(rest.steps().back());
  for (TraceSink* sink : sinks) sink->end(result);
  return result;
}

TraceResult trace(const NamedRows& rows, const TraceOptions& options,
                  std::span<TraceSink* const> sinks, Observer* observer) {
  return run_trace(set_up_trace(rows, options, observer), sinks, observer);
}

}  // namespace rosenblatt
