// Joins the trainer, which makes a trace's steps, to the presenter, which completes them.
#include <functional>
#include <utility>

#include "base/parallel.hpp"
#include "trace/presenter.hpp"
#include "trace/tracer.hpp"

namespace rosenblatt {

TraceResult run_trace(const TraceSetup& setup, std::span<TraceSink* const> sinks,
                      Observer* observer) {
  Observer nobody;
  Observer& watcher = observer != nullptr ? *observer : nobody;
  std::function<void(StepBatch&)> hand_on;
  if (!sinks.empty()) {
    hand_on = [&](StepBatch& batch) {
      present(setup, batch.steps(), sinks, setup.options.threads, watcher);
    };
  }
  const ThreadPool pool;
  StepBatch rest;
  TraceResult result = note_steps(setup, hand_on, [&] { return watcher.cancelled(); }, rest);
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
