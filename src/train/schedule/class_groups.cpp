#include "train/schedule/class_groups.hpp"

#include <algorithm>
#include <numeric>

#include "train/learners/update_loop.hpp"

namespace rosenblatt {

void ClassGroups::join(std::size_t hyperplanes) {
  lines_.resize(hyperplanes);
  std::iota(lines_.begin(), lines_.end(), 0);
  ends_.assign(1, hyperplanes);
}

void ClassGroups::group(std::span<const PassCounts> pass_counts, unsigned threads) {
  take_active(pass_counts);
  const std::size_t count = lines_.size();
  // A lone hyperplane is summed in another order, so threads must not decide which are alone:
  // the reported loss would differ in its last bits.
  const std::size_t lanes =
      std::max({divide_up(count, simd::max_group), std::min<std::size_t>(count, 2),
                std::min<std::size_t>(count / 2, threads)});
  for (std::size_t lane = 1; lane <= lanes; ++lane) ends_.push_back(count * lane / lanes);
}

void ClassGroups::follow_banks(std::span<const PassCounts> pass_counts, std::size_t bank_width) {
  take_active(pass_counts);
  for (std::size_t end = 1; end <= lines_.size(); ++end) {
    if (end == lines_.size() || lines_[end] / bank_width != lines_[end - 1] / bank_width) {
      ends_.push_back(end);
    }
  }
}

ClassGroups::Lines ClassGroups::operator[](std::size_t lane) const {
  const std::size_t first = lane == 0 ? 0 : ends_[lane - 1];
  return Lines(lines_).subspan(first, ends_[lane] - first);
}

void ClassGroups::take_active(std::span<const PassCounts> pass_counts) {
  lines_.clear();
  ends_.clear();
  for (std::uint32_t k = 0; k < pass_counts.size(); ++k) {
    if (pass_counts[k].active) lines_.push_back(k);
  }
}

}  // namespace rosenblatt
