// Work that a stream starts while its input is still being parsed: the first epoch, or statistics.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "features/scanner.hpp"
#include "rosenblatt/recipe.hpp"

namespace rosenblatt {

/// Makes the first epoch while the text is still being parsed, on the guess that the first batch
/// shows every class and that rows need no encoding. If the end of the input proves the guess
/// wrong, the work is dropped, so the model never depends on it.
class EarlyEpoch {
 public:
  /// Gives up at once on a recipe that needs to know more than a first batch can tell.
  explicit EarlyEpoch(const Recipe& recipe);

  /// Whether the guess may still be right.
  [[nodiscard]] bool holds() const { return holds_; }
  /// False once a cap on updates or steps has ended the run.
  [[nodiscard]] bool running() const { return running_; }

  void take(const ParsedBatch& batch);
  /// The trainer, short of `end_pass`, if the guess was right.
  [[nodiscard]] std::optional<Trainer> finish(const Scanner& scan);

 private:
  [[nodiscard]] bool learn(Provisional rows);

  const Options& options_;
  bool holds_;
  bool running_ = true;
  std::optional<Trainer> trainer_;
  std::size_t features_ = 0;
  std::vector<ClassId> class_of_spelling_;
  std::vector<ClassId> labels_;
};

/// Gathers statistics while the text is still being parsed, on the guess that rows need no
/// encoding.
class EarlyStatistics {
 public:
  explicit EarlyStatistics(const Options& options);

  void take(const ParsedBatch& batch);
  /// Those of the whole input, if they are needed and the guess was right.
  [[nodiscard]] std::optional<Statistics> finish(const Scanner& scan);

 private:
  /// Classes are counted by their spellings until the end.
  std::optional<Statistics> statistics_;
};

}  // namespace rosenblatt
