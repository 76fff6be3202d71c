#pragma once

#include <cstddef>
#include <functional>

namespace rosenblatt {

/// The three steps that each piece of an input goes through. A piece lives in a numbered slot.
struct Stages {
  /// In order, one call at a time, on any thread. Returns false, with the slot unused, at the end.
  std::function<bool(std::size_t slot)> read;
  /// On any thread, several at once.
  std::function<void(std::size_t slot, unsigned worker)> parse;
  /// In order, on the caller's thread.
  std::function<void(std::size_t slot)> take;
  /// If set, called between pieces on every thread, so long as there are several.
  std::function<void()> chore;
  /// Called on the caller's thread between steps and while it waits. It may throw.
  std::function<void()> poll;
  /// Called as the work ends, so that a `read` that is waiting can give up.
  std::function<void()> stop;
};

/// A failure surfaces when its piece's turn comes, so it is the one that a single thread meets.
void run_pipeline(const Stages& stages, std::size_t slots, unsigned threads);

}  // namespace rosenblatt
