// Finds the two highest scores without a branch.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace rosenblatt {

/// The two highest of some scores. Of tied scores the first leads.
///
/// Which class leads cannot be predicted, and compilers turn comparisons of doubles into branches.
/// So the scores are compared as integers that sort the same way.
class TopTwo {
 public:
  explicit TopTwo(std::span<const double> scores, std::size_t left_out = ~std::size_t{0}) {
    const std::int64_t lowest =
        mirror(std::bit_cast<std::int64_t>(-std::numeric_limits<double>::infinity()));
    std::int64_t best = lowest;
    std::int64_t runner_up = lowest;
    for (std::size_t k = 0; k < scores.size(); ++k) {
      // Adding 0 makes -0 tie with 0.
      std::int64_t key = mirror(std::bit_cast<std::int64_t>(scores[k] + 0.0));
      key ^= (key ^ lowest) & -static_cast<std::int64_t>(k == left_out);
      first += (k - first) & -static_cast<std::size_t>(key > best);
      runner_up = std::max(runner_up, std::min(key, best));
      best = std::max(best, key);
      zero_if_finite += 0 * scores[k];
    }
    first_score = std::bit_cast<double>(mirror(best));
    second_score = std::bit_cast<double>(mirror(runner_up));
  }

  std::size_t first = 0;
  double first_score = 0;
  double second_score = 0;
  /// NaN if any score is not finite, and otherwise 0.
  double zero_if_finite = 0;

 private:
  /// Reverses the order of the negative numbers' bit patterns.
  static std::int64_t mirror(std::int64_t bits) {
    return bits ^ ((bits >> 63U) & std::numeric_limits<std::int64_t>::max());
  }
};

}  // namespace rosenblatt
