// Keeps small sparse indices as bits, and huge ones as a sorted list.

#include "features/index_set.hpp"

#include <algorithm>
#include <bit>

#include "base/buffer.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t word_bits = 64;
constexpr std::size_t most_bits = std::size_t{1} << 26U;

std::vector<std::uint32_t> distinct(std::vector<std::uint32_t> indices, std::size_t sorted) {
  const auto middle = indices.begin() + static_cast<std::ptrdiff_t>(sorted);
  std::sort(middle, indices.end());
  std::inplace_merge(indices.begin(), middle, indices.end());
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  return indices;
}

}  // namespace

void IndexSet::add(std::span<const std::uint32_t> indices, std::size_t bound) {
  bits_.resize(std::max(bits_.size(), divide_up(std::min(bound, most_bits), word_bits)));
  const std::span<std::uint64_t> bits = bits_;
  for (const std::uint32_t index : indices) {
    const std::uint64_t bit = std::uint64_t{1} << (index % word_bits);
    if (index / word_bits >= bits.size()) {
      huge_.push_back(index);
    } else if ((bits[index / word_bits] & bit) == 0) {
      // Were every index written, those that share a word would wait for each other.
      bits[index / word_bits] |= bit;
    }
  }
  if (huge_.size() > 2 * sorted_) {
    huge_ = distinct(std::move(huge_), sorted_);
    sorted_ = huge_.size();
  }
}

std::size_t IndexSet::size() const {
  std::size_t count = distinct(huge_, sorted_).size();
  for (const std::uint64_t word : bits_) count += static_cast<std::size_t>(std::popcount(word));
  return count;
}

std::vector<std::uint32_t> IndexSet::list() const {
  std::vector<std::uint32_t> indices;
  for (std::size_t w = 0; w < bits_.size(); ++w) {
    for (std::uint64_t word = bits_[w]; word != 0; word &= word - 1) {
      indices.push_back(static_cast<std::uint32_t>((w * word_bits) + std::countr_zero(word)));
    }
  }
  const std::vector<std::uint32_t> huge = distinct(huge_, sorted_);
  indices.insert(indices.end(), huge.begin(), huge.end());
  return indices;
}

}  // namespace rosenblatt
