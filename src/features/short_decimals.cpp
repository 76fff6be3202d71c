#include "features/short_decimals.hpp"

#include <cstddef>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/short_decimals.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Calls `step(tag, at)` for whole vectors and then for single lanes, until it returns false.
template <class Step>
HWY_INLINE bool for_each_vector(std::size_t count, Step step) {
  const hn::ScalableTag<double> d;
  std::size_t at = 0;
  for (; at + hn::Lanes(d) <= count; at += hn::Lanes(d)) {
    if (!step(d, at)) return false;
  }
  for (; at < count; ++at) {
    if (!step(hn::CappedTag<double, 1>(), at)) return false;
  }
  return true;
}

bool to_wholes(std::span<const double> values, double scale, float* wholes) {
  return for_each_vector(values.size(), [=](auto d, std::size_t at) HWY_ATTR {
    const hn::Rebind<float, decltype(d)> narrow;
    const auto value = hn::LoadU(d, &values[at]);
    const auto rounded = hn::Round(hn::Mul(value, hn::Set(d, scale)));
    const auto whole = hn::DemoteTo(narrow, hn::CopySign(rounded, value));
    hn::StoreU(whole, narrow, wholes + at);
    return hn::AllTrue(d, hn::Eq(hn::Div(hn::PromoteTo(d, whole), hn::Set(d, scale)), value));
  });
}

void from_wholes(std::span<const float> wholes, double scale, double* values) {
  for_each_vector(wholes.size(), [=](auto d, std::size_t at) HWY_ATTR {
    const auto whole = hn::LoadU(hn::Rebind<float, decltype(d)>(), &wholes[at]);
    hn::StoreU(hn::Div(hn::PromoteTo(d, whole), hn::Set(d, scale)), d, values + at);
    return true;
  });
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(to_wholes);
HWY_EXPORT(from_wholes);

bool to_wholes(std::span<const double> values, double scale, float* wholes) {
  return HWY_DYNAMIC_DISPATCH(to_wholes)(values, scale, wholes);
}

void from_wholes(std::span<const float> wholes, double scale, double* values) {
  HWY_DYNAMIC_DISPATCH(from_wholes)(wholes, scale, values);
}

}  // namespace rosenblatt::simd
#endif
