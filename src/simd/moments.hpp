#pragma once

#include "rosenblatt/statistics.hpp"
#include "simd/block.hpp"

namespace rosenblatt::simd {

/// Adds a block, in the `rows` or `sparse` form, to the sums for each feature, row after row.
/// The arrays of `statistics` are padded to whole vectors.
void add_moments(const Block& block, Statistics& statistics);

}  // namespace rosenblatt::simd
