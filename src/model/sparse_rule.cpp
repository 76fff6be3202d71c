// Builds a sparse rule, and converts it from and to a dense one.
#include "rosenblatt/sparse_rule.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/buffer.hpp"
#include "model/weight_memory.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt {

SparseRule::SparseRule(std::vector<double> bias) : bias(std::move(bias)) {}

SparseRule::SparseRule(const LinearRule& dense) : bias(dense.bias) {
  const std::size_t count = dense.weights.size() / bias.size();
  std::vector<Entry> entries;
  for (std::size_t j = 0; j < count; ++j, entries.clear()) {
    for (std::uint32_t k = 0; k < bias.size(); ++k) {
      const double weight = dense.weights[(k * count) + j];
      if (weight != 0) entries.push_back({k, weight});
    }
    add_feature(entries);
  }
}

void SparseRule::reserve(std::size_t weights) {
  reserve_in_huge_pages(hyperplanes_, weights);
  reserve_in_huge_pages(weights_, weights);
}

void SparseRule::add_feature(std::span<const Entry> entries) {
  std::size_t next = 0;
  std::size_t nonzeros = 0;
  for (const Entry& entry : entries) {
    if (entry.hyperplane < next || entry.hyperplane >= bias.size()) {
      throw DataError("a feature's hyperplanes do not rise, or are out of range");
    }
    next = entry.hyperplane + std::size_t{1};
    nonzeros += static_cast<std::size_t>(entry.weight != 0);
  }
  const std::size_t first = weights_.size();
  if (nonzeros > 0 && 4 * nonzeros >= bias.size()) {
    hyperplanes_.resize(first + bias.size());
    weights_.resize(first + bias.size());
    std::iota(&hyperplanes_[first], hyperplanes_.data() + hyperplanes_.size(), 0);
    for (const Entry& entry : entries) weights_[first + entry.hyperplane] = entry.weight + 0.0;
  } else {
    for (const Entry& entry : entries) {
      if (entry.weight == 0) continue;
      hyperplanes_.push_back(entry.hyperplane);
      weights_.push_back(entry.weight);
    }
  }
  starts_.push_back(weights_.size());
}

double SparseRule::weight(std::size_t k, std::size_t feature) const {
  const std::size_t first = starts_[feature];
  const auto listed = hyperplanes().subspan(first, starts_[feature + 1] - first);
  if (listed.size() == bias.size()) return weights_[first + k];
  const auto at = static_cast<std::size_t>(std::ranges::lower_bound(listed, k) - listed.begin());
  return at < listed.size() && listed[at] == k ? weights_[first + at] : 0;
}

LinearRule SparseRule::dense() const {
  check_room_for_matrix(features(), bias.size());
  LinearRule rule{{}, bias};
  reserve_in_huge_pages(rule.weights, bias.size() * features());
  rule.weights.resize(bias.size() * features());
  for (std::size_t j = 0; j < features(); ++j) {
    for_each(j, [&](std::size_t k, double weight) { rule.weights[(k * features()) + j] = weight; });
  }
  return rule;
}

}  // namespace rosenblatt
