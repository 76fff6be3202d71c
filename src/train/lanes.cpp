#include "train/lanes.hpp"

#include <algorithm>
#include <numeric>

#include "simd/learn.hpp"

namespace rosenblatt {

void Lanes::join(std::size_t hyperplanes) {
  lines_.resize(hyperplanes);
  std::iota(lines_.begin(), lines_.end(), 0);
  ends_.assign(1, hyperplanes);
}

void Lanes::group(std::span<const Tally> tallies, unsigned threads) {
  take_active(tallies);
  const std::size_t count = lines_.size();
  // A lone hyperplane is summed in another order, so threads must not decide which are alone:
  // the reported loss would differ in its last bits.
  const std::size_t lanes =
      std::max({divide_up(count, simd::max_group), std::min<std::size_t>(count, 2),
                std::min<std::size_t>(count / 2, threads)});
  for (std::size_t lane = 1; lane <= lanes; ++lane) ends_.push_back(count * lane / lanes);
}

void Lanes::follow_banks(std::span<const Tally> tallies, std::size_t bank_width) {
  take_active(tallies);
  for (std::size_t end = 1; end <= lines_.size(); ++end) {
    if (end == lines_.size() || lines_[end] / bank_width != lines_[end - 1] / bank_width) {
      ends_.push_back(end);
    }
  }
}

Lanes::Lines Lanes::operator[](std::size_t lane) const {
  const std::size_t first = lane == 0 ? 0 : ends_[lane - 1];
  return Lines(lines_).subspan(first, ends_[lane] - first);
}

void Lanes::take_active(std::span<const Tally> tallies) {
  lines_.clear();
  ends_.clear();
  for (std::uint32_t k = 0; k < tallies.size(); ++k) {
    if (tallies[k].active) lines_.push_back(k);
  }
}

}  // namespace rosenblatt
