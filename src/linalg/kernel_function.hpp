#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "rosenblatt/model.hpp"

// Loops over many rows' scores at once, for the kernel and voted perceptrons. All work
// element by element, so every target gives the same bits. Arrays are padded to whole vectors.
namespace rosenblatt::simd {

struct KernelFunction {
  Kernel kind = Kernel::linear;
  double gamma = 1;
  std::uint64_t degree = 3;
  double coef0 = 1;
};

/// Turns one row's products with others into kernel values. The squares are the rows' |x|^2.
void apply_kernel(const KernelFunction& kernel, double own_square, const double* other_squares,
                  std::span<double> products);

/// Replays the votes on several rows, and writes each row's weighted sum of signs to `totals`.
/// `products[s * totals.size() + i]` is support row s times row i.
void count_votes(std::span<const VotedRule::Vote> votes, const double* products, bool intercept,
                 std::span<double> totals);

}  // namespace rosenblatt::simd
