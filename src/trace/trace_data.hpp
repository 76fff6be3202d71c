// The writers of traces for programs to read, with every number exact.
#pragma once

#include <memory>

#include "rosenblatt/trace_output.hpp"

namespace rosenblatt {

[[nodiscard]] std::unique_ptr<TraceSink> csv_trace_writer(TraceOutput output);
[[nodiscard]] std::unique_ptr<TraceSink> json_trace_writer(TraceOutput output);

void write_runs_csv(const NamedRows& rows, const Runs& runs, const TraceOutput& output);
void write_runs_json(const NamedRows& rows, const Runs& runs, const TraceOutput& output);

}  // namespace rosenblatt
