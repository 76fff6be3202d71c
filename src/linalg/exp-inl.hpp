// The exponential of a vector, with the same bits on every target. Include it after
// <hwy/highway.h>.
#if defined(ROSENBLATT_EXP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROSENBLATT_EXP_INL
#undef ROSENBLATT_EXP_INL
#else
#define ROSENBLATT_EXP_INL
#endif

#include <array>

#include "base/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {

/// Replaces each x >= 0 by exp(-x), to within two units in the last place. Highway's own uses fused
/// multiply-adds where they exist, and so differs between targets. The steps form one long chain,
/// so several vectors take each step together.
template <std::size_t Vectors>
HWY_INLINE void exp_of_minus(Vector (&x)[Vectors]) {
  constexpr hn::RebindToSigned<decltype(f64)> i64;
  constexpr double underflow = 700;
  constexpr auto taylor = [] {
    std::array<double, 14> terms{1};
    for (std::size_t n = 1; n < terms.size(); ++n) terms[n] = terms[n - 1] / static_cast<double>(n);
    return terms;
  }();
  // Adding this leaves the nearest integer in the low bits: -x = n ln 2 + r.
  const Vector shifter = hn::Set(f64, 0x1.8p52);
  Vector shifted[Vectors];
  Vector r[Vectors];
  Vector power[Vectors];
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
    shifted[v] = shifter - (x[v] * hn::Set(f64, 0x1.71547652b82fep0));
    const Vector minus_n = shifter - shifted[v];
    r[v] = ((minus_n * hn::Set(f64, 0x1.62e42feep-1)) - x[v]) +
           (minus_n * hn::Set(f64, 0x1.a39ef35793c76p-33));
    power[v] = hn::Set(f64, taylor.back());
  }
  ROSENBLATT_UNROLL for (std::size_t n = taylor.size() - 1; n > 0; --n) {
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
      power[v] = (power[v] * r[v]) + hn::Set(f64, taylor[n - 1]);
    }
  }
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
    const auto scaled =
        hn::BitCast(i64, power[v]) + hn::ShiftLeft<52>(hn::BitCast(i64, shifted[v]));
    x[v] = hn::IfThenElseZero(x[v] < hn::Set(f64, underflow), hn::BitCast(f64, scaled));
  }
}

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
