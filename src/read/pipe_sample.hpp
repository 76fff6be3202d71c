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
  Input& input_;
  /// Set once the lines do not fit the model. More of them may yet explain that.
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
