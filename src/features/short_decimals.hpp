#pragma once

#include <span>

// Most numbers in files have few digits. Times a power of ten they are whole, and fit a float.

namespace rosenblatt::simd {

/// Writes each value times `scale`, rounded, to `wholes`. Returns whether `from_wholes` gives every
/// value back, and stops as soon as one shows that it does not.
[[nodiscard]] bool to_wholes(std::span<const double> values, double scale, float* wholes);
void from_wholes(std::span<const float> wholes, double scale, double* values);

}  // namespace rosenblatt::simd
