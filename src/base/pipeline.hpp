// Parallel work on a sequence of pieces that are read, and whose results are taken, in order.
#pragma once

#include <functional>

namespace rosenblatt {

/// The steps that each piece of a text goes through. One worker does them all, so that a piece
/// never leaves its core's cache: moving it costs about as much as parsing it.
struct Stages {
  /// In order, one call at a time. Returns false at the end.
  std::function<bool(unsigned worker)> read;
  /// Several at once.
  std::function<void(unsigned worker)> work;
  /// In order, one call at a time.
  std::function<void(unsigned worker)> take;

  // These may be left out.
  /// Called after each piece, by several threads at once.
  std::function<void()> after_take;
  /// Called on the caller's thread between pieces and while it waits. It may throw.
  std::function<void()> poll;
  /// Called after a failure, so that a `read` that is waiting can give up.
  std::function<void()> stop;
};

/// A failure surfaces when its piece's turn comes, so it is the one that a single thread meets.
void run_pipeline(const Stages& stages, unsigned threads);

}  // namespace rosenblatt
