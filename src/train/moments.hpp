#pragma once

#include "linalg/block.hpp"
#include "rosenblatt/statistics.hpp"

namespace rosenblatt::simd {

/// Adds a block, in the `rows` or `sparse` form, to the sums of each feature, row after row.
void add_moments(const Block& block, std::span<Statistics::Feature> features);

}  // namespace rosenblatt::simd
