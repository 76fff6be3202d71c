// K(x, z) = x.z, (gamma x.z + coef0)^degree, or exp(-gamma (|x|^2 + |z|^2 - 2 x.z)).
#include "linalg/kernel_basis.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/kernel_function.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/vector-inl.hpp"
#include "linalg/exp-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

/// Turns products into RBF values, `Vectors` at a time while they last. Returns where it stopped.
template <std::size_t Vectors>
HWY_INLINE std::size_t rbf_values(double gamma, double own_square, const double* other_squares,
                                  std::span<double> products, std::size_t first) {
  for (; first + (Vectors * lanes) <= products.size(); first += Vectors * lanes) {
    Vector x[Vectors];
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
      const Vector product = load(&products[first + (v * lanes)]);
      const Vector distance =
          (hn::Set(f64, own_square) + load(other_squares + first + (v * lanes))) -
          (product + product);
      x[v] = hn::Set(f64, gamma) * hn::Max(distance, hn::Zero(f64));
    }
    exp_of_minus(x);
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
      hn::StoreU(x[v], f64, &products[first + (v * lanes)]);
    }
  }
  return first;
}

HWY_INLINE Vector raise(Vector base, std::uint64_t degree) {
  Vector result = hn::Set(f64, 1);
  for (; degree > 0; degree /= 2, base *= base) {
    if (degree % 2 == 1) result *= base;
  }
  return result;
}

void kernel_values(const KernelFunction& kernel, double own_square, const double* other_squares,
                   std::span<double> products) {
  const Vector gamma = hn::Set(f64, kernel.gamma);
  double* values = products.data();
  if (kernel.kind == Kernel::rbf) {
    std::size_t done = rbf_values<6>(kernel.gamma, own_square, other_squares, products, 0);
    done = rbf_values<3>(kernel.gamma, own_square, other_squares, products, done);
    rbf_values<1>(kernel.gamma, own_square, other_squares, products, done);
  } else if (kernel.kind == Kernel::poly) {
    const Vector coef0 = hn::Set(f64, kernel.coef0);
    for (std::size_t i = 0; i < products.size(); i += lanes) {
      hn::StoreU(raise((gamma * load(values + i)) + coef0, kernel.degree), f64, values + i);
    }
  }
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(kernel_values);

void apply_kernel(const KernelFunction& kernel, double own_square, const double* other_squares,
                  std::span<double> products) {
  HWY_DYNAMIC_DISPATCH(kernel_values)(kernel, own_square, other_squares, products);
}

}  // namespace rosenblatt::simd
#endif
