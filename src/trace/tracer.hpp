// The stages of a trace: its setup, the recording of updates, and the run.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "rosenblatt/trace.hpp"

namespace rosenblatt {

/// Steps that still lack their losses.
struct StepBatch {
  /// A batch's weights should stay in cache.
  static constexpr std::size_t most_values = 50'000;

  [[nodiscard]] std::span<TraceStep> steps() { return {storage.data(), size}; }

  /// Those past `size` are kept so that their vectors need no new memory.
  std::vector<TraceStep> storage;
  std::size_t size = 0;
};

/// Runs the trainer until it ends or `stop` is true. `hand_on` gets every full batch; without it,
/// only the last step is noted. The last steps, at least one, are left in `rest`, not in the
/// result.
[[nodiscard]] TraceResult note_steps(const TraceSetup& setup,
                                     std::function<void(StepBatch&)> hand_on,
                                     std::function<bool()> stop, StepBatch& rest);

/// Checks the options and all of the rows but their values, and works out the bound if it is asked
/// for.
[[nodiscard]] TraceSetup set_up_trace(const NamedRows& rows, const TraceOptions& options,
                                      Observer* observer);

/// One run of a checked setup. With no sinks, only the last step's loss is worked out.
[[nodiscard]] TraceResult run_trace(const TraceSetup& setup, std::span<TraceSink* const> sinks,
                                    Observer* observer);

/// Whether the run is under `TraceOptions::default_cap`.
[[nodiscard]] bool has_default_cap(const TraceOptions& options);

}  // namespace rosenblatt
