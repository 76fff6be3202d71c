// Completes a trace's steps, and hands them to the sinks.
#pragma once

#include <span>

#include "rosenblatt/trace.hpp"

namespace rosenblatt {

/// Works out each step's loss, mistakes and proof, and hands the steps to the sinks. They share one
/// pass over the rows. The bits do not depend on the grouping or on the threads.
void present(const TraceSetup& setup, std::span<TraceStep> steps, std::span<TraceSink* const> sinks,
             unsigned threads, Observer& observer);

}  // namespace rosenblatt
