// Groups of classes that threads can train independently.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "train/learners/epoch_counts.hpp"

namespace rosenblatt {

/// The hyperplanes still in training, cut into runs that can learn independently of each other.
class ClassGroups {
 public:
  using Members = std::span<const std::uint32_t>;

  /// Each of these three replaces the groups. Joint training takes all hyperplanes as one.
  void join(std::size_t hyperplanes);
  /// Groups that dense rows can score in one sweep, made smaller if there are threads to spare.
  void group(std::span<const EpochCounts> epoch_counts, unsigned threads);
  /// A group for each strip of weights (see WeightLayout).
  void follow_layout(std::span<const EpochCounts> epoch_counts, std::size_t interleaving);

  [[nodiscard]] std::size_t size() const { return ends_.size(); }
  [[nodiscard]] std::size_t hyperplanes() const { return members_.size(); }
  [[nodiscard]] Members operator[](std::size_t number) const;

 private:
  void take_active(std::span<const EpochCounts> epoch_counts);

  std::vector<std::uint32_t> members_;
  std::vector<std::size_t> ends_;
};

}  // namespace rosenblatt
