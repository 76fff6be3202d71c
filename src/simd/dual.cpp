#include "simd/dual.hpp"

#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/dual.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

/// exp(-x) for x >= 0, to within two units in the last place. Highway's own uses fused
/// multiply-adds where they exist, and so differs between targets.
HWY_INLINE Vector exp_of_minus(Vector x) {
  constexpr hn::RebindToSigned<decltype(f64)> i64;
  constexpr double underflow = 700;
  constexpr auto taylor = [] {
    std::array<double, 14> terms{1};
    for (std::size_t n = 1; n < terms.size(); ++n) terms[n] = terms[n - 1] / static_cast<double>(n);
    return terms;
  }();
  // Adding this leaves the nearest integer in the low bits: -x = n ln 2 + r.
  const Vector shifter = hn::Set(f64, 0x1.8p52);
  const Vector bounded = hn::Min(x, hn::Set(f64, underflow));
  const Vector shifted = shifter - (bounded * hn::Set(f64, 0x1.71547652b82fep0));
  const Vector minus_n = shifter - shifted;
  const Vector r = ((minus_n * hn::Set(f64, 0x1.62e42feep-1)) - bounded) +
                   (minus_n * hn::Set(f64, 0x1.a39ef35793c76p-33));
  const Vector r2 = r * r;
  Vector even = hn::Set(f64, taylor[12]);
  Vector odd = hn::Set(f64, taylor[13]);
  ROSENBLATT_UNROLL for (std::size_t n = 12; n > 2; n -= 2) {
    even = (even * r2) + hn::Set(f64, taylor[n - 2]);
    odd = (odd * r2) + hn::Set(f64, taylor[n - 1]);
  }
  const Vector power = hn::Set(f64, 1) + (r + (r2 * (even + (r * odd))));
  const auto scaled = hn::BitCast(i64, power) + hn::ShiftLeft<52>(hn::BitCast(i64, shifted));
  return hn::IfThenElseZero(x < hn::Set(f64, underflow), hn::BitCast(f64, scaled));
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
    for (std::size_t i = 0; i < products.size(); i += lanes) {
      const Vector product = load(values + i);
      const Vector distance =
          (hn::Set(f64, own_square) + load(other_squares + i)) - (product + product);
      hn::StoreU(exp_of_minus(gamma * hn::Max(distance, hn::Zero(f64))), f64, values + i);
    }
  } else if (kernel.kind == Kernel::poly) {
    const Vector coef0 = hn::Set(f64, kernel.coef0);
    for (std::size_t i = 0; i < products.size(); i += lanes) {
      hn::StoreU(raise((gamma * load(values + i)) + coef0, kernel.degree), f64, values + i);
    }
  }
}

template <std::size_t Vectors>
HWY_INLINE void vote_on(std::span<const VotedRule::Vote> votes, const double* products,
                        std::size_t stride, bool intercept, double* totals) {
  Vector score[Vectors];
  Vector total[Vectors];
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) score[v] = total[v] = hn::Zero(f64);
  double bias = 0;
  for (const VotedRule::Vote& vote : votes) {
    if (intercept) bias += vote.change;
    const Vector say = hn::Set(f64, static_cast<double>(vote.visits));
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
      score[v] += hn::Set(f64, vote.change) * load(products + (vote.row * stride) + (v * lanes));
      total[v] += hn::IfThenElse(score[v] >= hn::Set(f64, -bias), say, hn::Neg(say));
    }
  }
  // Multiplying by 0 turns a score that has overflowed into NaN.
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
    hn::StoreU(total[v] + (score[v] * hn::Zero(f64)), f64, totals + (v * lanes));
  }
}

void sum_votes(std::span<const VotedRule::Vote> votes, const double* products, bool intercept,
               std::span<double> totals) {
  constexpr std::size_t vectors = 3;
  std::size_t i = 0;
  for (; i + (vectors * lanes) <= totals.size(); i += vectors * lanes) {
    vote_on<vectors>(votes, products + i, totals.size(), intercept, &totals[i]);
  }
  for (; i < totals.size(); i += lanes) {
    vote_on<1>(votes, products + i, totals.size(), intercept, &totals[i]);
  }
}

void sum_errors(const double* products, std::span<const double> costs, const double* bias,
                std::span<double> errors) {
  for (std::size_t c = 0; c < errors.size(); c += lanes) {
    const Vector threshold = hn::Neg(load(bias + c));
    Vector sum = load(&errors[c]);
    for (std::size_t i = 0; i < costs.size(); ++i) {
      const Vector cost = hn::Set(f64, costs[i]);
      const Mask positive = load(products + (i * errors.size()) + c) >= threshold;
      sum += hn::Max(hn::IfThenElse(positive, hn::Neg(cost), cost), hn::Zero(f64));
    }
    hn::StoreU(sum, f64, &errors[c]);
  }
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(kernel_values);
HWY_EXPORT(sum_votes);
HWY_EXPORT(sum_errors);

void apply_kernel(const KernelFunction& kernel, double own_square, const double* other_squares,
                  std::span<double> products) {
  HWY_DYNAMIC_DISPATCH(kernel_values)(kernel, own_square, other_squares, products);
}

void count_votes(std::span<const VotedRule::Vote> votes, const double* products, bool intercept,
                 std::span<double> totals) {
  HWY_DYNAMIC_DISPATCH(sum_votes)(votes, products, intercept, totals);
}

void add_errors(const double* products, std::span<const double> costs, const double* bias,
                std::span<double> errors) {
  HWY_DYNAMIC_DISPATCH(sum_errors)(products, costs, bias, errors);
}

}  // namespace rosenblatt::simd
#endif
