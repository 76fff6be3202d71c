// A linear rule that lists, for each feature, only the hyperplanes that give it a weight.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace rosenblatt {

struct LinearRule;

/// Score k is `w_k . x + b_k`, in the input's own units, with the bits that a LinearRule gives.
/// Models with text have one, and so may those whose LinearRule would pass `largest_dense` weights.
class SparseRule {
 public:
  static constexpr std::size_t largest_dense = std::size_t{1} << 22U;

  struct Entry {
    std::uint32_t hyperplane = 0;
    double weight = 0;
  };

  SparseRule() = default;
  /// With no features yet.
  explicit SparseRule(std::vector<double> bias);
  explicit SparseRule(const LinearRule& dense);

  /// Appends a feature. The hyperplanes must rise, or it is a DataError.
  void add_feature(std::span<const Entry> entries);

  [[nodiscard]] std::size_t features() const { return starts_.size() - 1; }
  [[nodiscard]] double weight(std::size_t k, std::size_t feature) const;
  /// Calls `visit(k, weight)` for each weight of the feature that is not 0, with k rising.
  template <class Visit>
  void for_each(std::size_t feature, Visit visit) const {
    for (std::size_t at = starts_[feature]; at < starts_[feature + 1]; ++at) {
      if (weights_[at] != 0) visit(hyperplanes_[at], weights_[at]);
    }
  }
  [[nodiscard]] LinearRule dense() const;

  /// A feature with many weights lists every hyperplane, so that it is added up in vectors.
  [[nodiscard]] std::span<const std::size_t> starts() const { return starts_; }
  [[nodiscard]] std::span<const std::uint32_t> hyperplanes() const { return hyperplanes_; }
  [[nodiscard]] std::span<const double> weights() const { return weights_; }
  /// Room for this many of `weights()`.
  void reserve(std::size_t weights);

  bool operator==(const SparseRule&) const = default;

  std::vector<double> bias;

 private:
  std::vector<std::size_t> starts_{0};
  std::vector<std::uint32_t> hyperplanes_;
  std::vector<double> weights_;
};

}  // namespace rosenblatt
