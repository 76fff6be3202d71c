// Divides the hyperplanes that are still in training into groups.
#include "train/schedule/class_groups.hpp"

#include <algorithm>
#include <numeric>

#include "train/learners/update_loop.hpp"

namespace rosenblatt {

void ClassGroups::join(std::size_t hyperplanes) {
  members_.resize(hyperplanes);
  std::iota(members_.begin(), members_.end(), 0);
  ends_.assign(1, hyperplanes);
}

void ClassGroups::group(std::span<const EpochCounts> epoch_counts, unsigned threads) {
  take_active(epoch_counts);
  const std::size_t count = members_.size();
  // A lone hyperplane is summed in another order, so threads must not decide which are alone:
  // the reported loss would differ in its last bits.
  const std::size_t groups =
      std::max({divide_up(count, simd::max_group), std::min<std::size_t>(count, 2),
                std::min<std::size_t>(count / 2, threads)});
  for (std::size_t number = 1; number <= groups; ++number) ends_.push_back(count * number / groups);
}

void ClassGroups::follow_layout(std::span<const EpochCounts> epoch_counts,
                                std::size_t interleaving) {
  take_active(epoch_counts);
  for (std::size_t end = 1; end <= members_.size(); ++end) {
    if (end == members_.size() ||
        members_[end] / interleaving != members_[end - 1] / interleaving) {
      ends_.push_back(end);
    }
  }
}

ClassGroups::Members ClassGroups::operator[](std::size_t number) const {
  const std::size_t first = number == 0 ? 0 : ends_[number - 1];
  return Members(members_).subspan(first, ends_[number] - first);
}

void ClassGroups::take_active(std::span<const EpochCounts> epoch_counts) {
  members_.clear();
  ends_.clear();
  for (std::uint32_t k = 0; k < epoch_counts.size(); ++k) {
    if (epoch_counts[k].active) members_.push_back(k);
  }
}

}  // namespace rosenblatt
