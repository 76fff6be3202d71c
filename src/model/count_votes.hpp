// The voted perceptron's sum of signs, for many rows at once.
#pragma once

#include <cstddef>
#include <span>

#include "rosenblatt/model.hpp"

namespace rosenblatt::simd {

/// Replays the updates of hyperplane `k`, and writes each row's weighted sum of signs to `totals`,
/// which is padded to whole vectors. `products[s * totals.size() + i]` is support row s times row
/// i.
void count_votes(const VotedRule& rule, std::size_t k, const double* products,
                 std::span<double> totals);

}  // namespace rosenblatt::simd
