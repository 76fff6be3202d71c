// A trace as a table, a picture, or a page that plays it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "rosenblatt/figure.hpp"
#include "rosenblatt/trace.hpp"

namespace rosenblatt {

/// CSV and JSON hold every number exactly. The others are for reading: they round to six digits,
/// and abridge long vectors. `html` is a fragment of a page.
enum class TraceFormat : std::uint8_t { text, csv, markdown, latex, html, json };

std::span<const std::string_view> names(TraceFormat);

/// Where a report goes, in pieces, as it is made.
struct TraceOutput {
  TraceFormat format = TraceFormat::text;
  std::function<void(std::string_view)> write;
  /// How the reader can get a verdict on separability. An unconverged report names it.
  std::string separability_call = "rosenblatt separable";
};

/// Writes the book's table, in bounded memory.
[[nodiscard]] std::unique_ptr<TraceSink> trace_writer(TraceOutput output);

/// Writes one self-contained HTML page that plays the run, whatever `output.format` is. Of a very
/// long run, the page holds the first updates and the last.
[[nodiscard]] std::unique_ptr<TraceSink> trace_player(TraceOutput output);

/// Leaves in `figure` the picture of one update, by default the last: the row that was corrected,
/// and the line before and after. A run that ends before `update` is an OptionError.
[[nodiscard]] std::unique_ptr<TraceSink> trace_painter(Figure& figure,
                                                       std::optional<std::uint64_t> update = {});

/// A sentence or two on why a run ended, as the formats for reading have it.
[[nodiscard]] std::string outcome_text(const NamedRows& rows, const TraceOptions& options,
                                       const TraceResult& result,
                                       std::string_view separability_call);

void write_runs(const NamedRows& rows, const Runs& runs, const TraceOutput& output);

}  // namespace rosenblatt
