// Probabilities from log-odds, with the same bits on every instruction set.
#pragma once

#include <cstddef>
#include <span>

namespace rosenblatt::simd {

/// Replaces each row z of `width` finite values by exp(z) / sum(exp(z)).
void softmax_rows(std::span<double> values, std::size_t width);

}  // namespace rosenblatt::simd
