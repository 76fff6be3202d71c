// Weights held sparsely, in banks of neighbouring hyperplanes that threads can train side by side.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "train/learners/weight_bank.hpp"

namespace rosenblatt {

/// The number of banks has no effect on any weight.
class SparseWeights {
 public:
  SparseWeights(std::size_t features, std::size_t hyperplanes, bool averaged, std::size_t banks);

  [[nodiscard]] std::span<WeightBank> banks() { return banks_; }

  void set(std::size_t feature, std::size_t k, double stored, double average_offset) {
    banks_[k / width_].set(feature, k % width_, stored, average_offset);
  }
  void clear_offsets();
  /// New features have no weights.
  void widen(std::size_t features);

  /// Calls `visit(k, stored, average_offset)` for the feature's entries, with k rising.
  template <class Visit>
  void for_each(std::size_t feature, Visit visit) const {
    for (std::size_t b = 0; b < banks_.size(); ++b) {
      banks_[b].for_each(feature, [&](std::size_t k, double stored, double offset) {
        visit((b * width_) + k, stored, offset);
      });
    }
  }

  /// For saving: each entry's feature, hyperplane, weight and offset.
  [[nodiscard]] std::vector<double> to_numbers() const;
  void set_numbers(std::span<const double> numbers);

  /// At least the number of weights that are not 0.
  [[nodiscard]] std::size_t capacity() const;
  /// No weight has ever been larger.
  [[nodiscard]] double largest() const;

 private:
  std::size_t features_;
  /// The hyperplanes of each bank but the last.
  std::size_t width_;
  std::vector<WeightBank> banks_;
};

}  // namespace rosenblatt
