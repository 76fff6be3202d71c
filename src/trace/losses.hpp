#pragma once

#include <span>

#include "rosenblatt/trace.hpp"

namespace rosenblatt {

/// Fills in `loss` and `mistakes`. All the steps share one pass over the rows, which is many times
/// quicker than a pass for each. The bits do not depend on the grouping or on the threads.
void measure_losses(const NamedRows& rows, std::span<TraceStep> steps, unsigned threads,
                    Observer& observer);

}  // namespace rosenblatt
