// The trainer's own ways into `Statistics`.
#pragma once

#include "linalg/block.hpp"
#include "rosenblatt/statistics.hpp"

namespace rosenblatt {

/// `Statistics::add`, for examples that have passed `check_examples`.
void add_checked(Statistics& statistics, const Examples& examples, unsigned threads);

namespace simd {
/// Adds a block, in the `rows` or `sparse` form, to the sums of each feature, row after row.
void add_moments(const Block& block, std::span<Statistics::Feature> features);
}  // namespace simd

}  // namespace rosenblatt
