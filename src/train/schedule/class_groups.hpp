#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "train/learners/pass_counts.hpp"

namespace rosenblatt {

/// The hyperplanes still in training, cut into runs that can learn independently of each other.
class ClassGroups {
 public:
  using Lines = std::span<const std::uint32_t>;

  /// Each of these starts afresh. Joint training takes all hyperplanes in one lane.
  void join(std::size_t hyperplanes);
  /// Groups that dense rows can score in one sweep, made smaller if there are threads to spare.
  void group(std::span<const PassCounts> pass_counts, unsigned threads);
  /// A lane for each bank of weights.
  void follow_banks(std::span<const PassCounts> pass_counts, std::size_t bank_width);

  [[nodiscard]] std::size_t size() const { return ends_.size(); }
  [[nodiscard]] std::size_t hyperplanes() const { return lines_.size(); }
  [[nodiscard]] Lines operator[](std::size_t lane) const;

 private:
  void take_active(std::span<const PassCounts> pass_counts);

  std::vector<std::uint32_t> lines_;
  std::vector<std::size_t> ends_;
};

}  // namespace rosenblatt
