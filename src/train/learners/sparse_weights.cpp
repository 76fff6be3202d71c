// Divides sparse weights among banks, and saves and restores them.
#include "train/learners/sparse_weights.hpp"

#include <algorithm>

namespace rosenblatt {

SparseWeights::SparseWeights(std::size_t features, std::size_t hyperplanes, bool averaged,
                             std::size_t banks)
    : features_(features), width_(divide_up(hyperplanes, banks)) {
  for (std::size_t first = 0; first < hyperplanes; first += width_)
    banks_.emplace_back(features, std::min(width_, hyperplanes - first), averaged);
}

void SparseWeights::clear_offsets() {
  for (WeightBank& bank : banks_) bank.clear_offsets();
}

void SparseWeights::widen(std::size_t features) {
  features_ = features;
  for (WeightBank& bank : banks_) bank.widen(features);
}

std::vector<double> SparseWeights::to_numbers() const {
  std::vector<double> numbers;
  for (std::size_t j = 0; j < features_; ++j) {
    for_each(j, [&](std::size_t k, double stored, double offset) {
      if (stored == 0 && offset == 0) return;
      numbers.insert(numbers.end(),
                     {static_cast<double>(j), static_cast<double>(k), stored, offset});
    });
  }
  return numbers;
}

void SparseWeights::set_numbers(std::span<const double> numbers) {
  for (; numbers.size() >= 4; numbers = numbers.subspan(4)) {
    set(static_cast<std::size_t>(numbers[0]), static_cast<std::size_t>(numbers[1]), numbers[2],
        numbers[3]);
  }
}

std::size_t SparseWeights::capacity() const {
  std::size_t total = 0;
  for (const WeightBank& bank : banks_) total += bank.capacity();
  return total;
}

double SparseWeights::largest() const {
  double largest = 0;
  for (const WeightBank& bank : banks_) largest = std::max(largest, bank.largest());
  return largest;
}

}  // namespace rosenblatt
