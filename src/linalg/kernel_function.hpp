// The linear, polynomial and RBF kernels, as functions of products.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "rosenblatt/options.hpp"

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

}  // namespace rosenblatt::simd
