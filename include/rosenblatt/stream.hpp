// Training on files that do not fit in memory, with checkpoints.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "rosenblatt/evaluate.hpp"
#include "rosenblatt/recipe.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

struct StreamOptions {
  /// Where to keep the run's whole state, if anywhere.
  std::string checkpoint;
  /// Go on from `checkpoint`. Other data or options than it was made with are a DataError.
  bool resume = false;
  /// The least time between two checkpoints. Saving never takes over a twentieth of a run.
  double checkpoint_seconds = 1;
  /// About this much of the data is trained on, and shuffled, at a time.
  std::size_t segment_bytes = std::size_t{16} << 20U;
  /// Gets a model with only its schema, classes and features, once the input has settled them, so
  /// that it can throw before the long work. A single epoch, which ends with the input, skips it.
  std::function<void(const Model&)> before_training;
};

struct Streamed {
  Trained trained;
  Notes notes;
  /// The final model on its training rows. After a single epoch over a large input it may count
  /// only an evenly spread sample, and then it has fewer rows than `notes`.
  Confusion confusion;
};

/// Whether these options can train on a stream: `auto`, or `plain` or `averaged` in cyclic or
/// shuffled order, with no validation rows.
[[nodiscard]] bool can_stream(const Options& options);

/// Trains in memory that does not grow with the rows. The text is parsed once, and later epochs
/// read a temporary binary cache under TMPDIR. In cyclic order, the model has the same bits as one
/// trained in memory. If the observer cancels, the checkpoint is saved and Interrupted is thrown.
[[nodiscard]] Streamed train_stream(const Files& files, const ReadOptions& reading,
                                    const Recipe& recipe, const StreamOptions& stream = {},
                                    Observer* observer = nullptr);

/// Whether every one of these is a regular file, which can be read again.
[[nodiscard]] bool can_reread(const Files& files);

/// Runs `work`, which reads files into memory and reports to the observer that it is given.
/// Gives up and returns false as soon as it is plain that they will not fit in `memory` bytes;
/// 0 means what the machine and the process's control group have left.
[[nodiscard]] bool try_in_memory(const std::function<void(Observer*)>& work, Observer& observer,
                                 std::uint64_t memory = 0);

}  // namespace rosenblatt
