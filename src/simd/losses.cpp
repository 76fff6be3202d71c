#include "simd/losses.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/losses.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

void sum_losses(const double* products, std::span<const ClassId> labels, const double* biases,
                std::size_t width, double* losses, double* mistakes) {
  const Vector one = hn::Set(f64, 1);
  for (std::size_t k = 0; k < width; k += lanes) {
    const Vector bias = load(biases + k);
    Vector loss = load(losses + k);
    Vector wrong = load(mistakes + k);
    for (std::size_t i = 0; i < labels.size(); ++i) {
      static constexpr double signs[] = {-1, 1};
      const Vector y = hn::Set(f64, signs[labels[i]]);
      const Vector margin = y * (load(products + (i * width) + k) + bias);
      const Mask right = margin > hn::Zero(f64);
      loss -= hn::IfThenZeroElse(right, margin);
      wrong += hn::IfThenZeroElse(right, one);
    }
    hn::StoreU(loss, f64, losses + k);
    hn::StoreU(wrong, f64, mistakes + k);
  }
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(sum_losses);

void add_losses(const double* products, std::span<const ClassId> labels, const double* biases,
                std::size_t width, double* losses, double* mistakes) {
  HWY_DYNAMIC_DISPATCH(sum_losses)(products, labels, biases, width, losses, mistakes);
}

}  // namespace rosenblatt::simd
#endif
