// Tells the form of a pipe's text from the few lines that have come, so that they can be answered.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "read/input.hpp"

namespace rosenblatt {

/// Decides, each time that a pipe pauses within its first lines, whether reading can start.
class PipeStart {
 public:
  explicit PipeStart(Input& input) : input_(input) {}

  /// True also where waiting has not helped, so that opening the text reports the fault.
  bool operator()(TextBuffer& text);

 private:
  /// Waits a little for lines that may explain odd ones. Returns false if some have come in time.
  bool has_waited();

  Input& input_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
};

/// Takes into a partial sample the decimal mark and the quotes that only later rows show.
class SampleReviser {
 public:
  SampleReviser(Input& input, FileSample& sample);

  /// Whether it takes more rows. It stops where a file's sample would.
  [[nodiscard]] bool is_open() const { return !seen_.empty(); }
  /// `rows` are the next ones. Returns whether the sample has changed, so that they must be
  /// parsed again.
  bool revise(std::string_view rows, bool has_bad_rows);

 private:
  const Input& input_;
  FileSample& sample_;
  std::string seen_;
};

}  // namespace rosenblatt
