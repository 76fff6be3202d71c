#pragma once

#include <cstddef>
#include <span>

#include "rosenblatt/labels.hpp"

namespace rosenblatt::simd {

/// For each of `width` hyperplanes, a multiple of `max_lanes`: over the rows where y(product +
/// bias) is not above 0, adds its negative to `losses` and 1 to `mistakes`. `products` holds
/// `width` values for each label. Each lane sums in the order of the rows, so no target can change
/// a bit.
void add_losses(const double* products, std::span<const ClassId> labels, const double* biases,
                std::size_t width, double* losses, double* mistakes);

}  // namespace rosenblatt::simd
