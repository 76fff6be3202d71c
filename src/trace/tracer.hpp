#pragma once

#include <optional>
#include <span>

#include "rosenblatt/trace.hpp"

namespace rosenblatt {

/// Checks the rows and the options, and works out the bound if it is asked for.
[[nodiscard]] TraceSetup set_up_trace(const NamedRows& rows, const TraceOptions& options,
                                      Observer* observer);

/// One run of a checked setup. With no sinks, only the last step's loss is worked out.
[[nodiscard]] TraceResult run_trace(const TraceSetup& setup, std::span<TraceSink* const> sinks,
                                    Observer* observer);

/// Whether the run is under `TraceOptions::default_cap`.
[[nodiscard]] bool has_default_cap(const TraceOptions& options);

}  // namespace rosenblatt
