// Prints doubles a vector at a time. Scores and synthetic data are mostly such text, and take
// several times as long to write with fmt alone.
#include "text/format_double_simd.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/format_double_simd.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR || !HWY_NATIVE_FMA

void print_decimals(std::span<const double> /*values*/, DecimalTexts& texts) { texts.lengths = {}; }

#else

// The rule is that of Giulietti's Schubfach. Scale by a power of ten until neighbouring doubles are
// 1 to 10 apart. A multiple of 10 that rounds to the value is then its shortest form, and failing
// that, the nearest whole number is. In this range, the product is exact in two doubles.

namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::CappedTag<std::uint64_t, 8>;
using Signed = hn::RebindToSigned<Words>;
using Reals = hn::Rebind<double, Words>;
using Word = hn::Vec<Words>;
using Real = hn::Vec<Reals>;

HWY_INLINE Word word(std::uint64_t bits) { return hn::Set(Words{}, bits); }
HWY_INLINE Real real(double value) { return hn::Set(Reals{}, value); }
HWY_INLINE Word whole_of(Real x) {
  return hn::BitCast(Words{}, hn::Xor(hn::Add(x, real(0x1p52)), real(0x1p52)));
}

constexpr auto powers_of_ten = [] {
  std::array<double, 21> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

/// Returns the quotient of a whole number below 2^50, and leaves the remainder.
HWY_INLINE Real divide(Real& whole, double unit) {
  const Real quotient = hn::Floor(hn::Mul(hn::Add(whole, real(0.5)), real(1 / unit)));
  whole = hn::NegMulAdd(quotient, real(unit), whole);
  return quotient;
}

/// A digit to each byte, the leading one lowest.
HWY_INLINE Word spread(Real eight_digits) {
  const hn::Repartition<std::uint16_t, Words> d;
  const Real first_four = divide(eight_digits, 1e4);
  const auto fours =
      hn::BitCast(d, hn::Or(whole_of(first_four), hn::ShiftLeft<32>(whole_of(eight_digits))));
  const auto hundreds = hn::ShiftRight<3>(hn::MulHigh(fours, hn::Set(d, 5243)));
  const Word rest = hn::BitCast(Words{}, hn::Sub(fours, hn::Mul(hundreds, hn::Set(d, 100))));
  const auto twos = hn::Or(hundreds, hn::BitCast(d, hn::ShiftLeft<16>(rest)));
  const auto tens = hn::MulHigh(twos, hn::Set(d, 6554));
  return hn::BitCast(Words{},
                     hn::Or(tens, hn::ShiftLeft<8>(hn::Sub(twos, hn::Mul(tens, hn::Set(d, 10))))));
}

/// The bytes up to the last that is not zero.
HWY_INLINE Word used_bytes(Word digits) {
  const hn::Repartition<std::uint8_t, Words> d;
  digits = hn::Or(digits, hn::ShiftRight<8>(digits));
  digits = hn::Or(digits, hn::ShiftRight<16>(digits));
  digits = hn::Or(digits, hn::ShiftRight<32>(digits));
  return hn::SumsOf8(hn::Min(hn::BitCast(d, digits), hn::Set(d, 1)));
}

/// Each value is `(upper * 1e8 + lower) / 10^places`, with 16 or 17 digits.
struct alignas(64) Work {
  std::array<double, DecimalTexts::most> values, upper, lower;
  DecimalTexts::Column places;
  /// Seven zeros and then the 17 digits.
  std::array<DecimalTexts::Column, 3> digits;
};

HWY_INLINE auto in_range(Real size) {
  return hn::And(hn::Ge(size, real(1e-4)), hn::Lt(size, real(1e6)));
}

HWY_INLINE void find_shortest(Work& work, std::size_t at) {
  const Real given = hn::Abs(hn::Load(Reals{}, &work.values[at]));
  const Real size = hn::IfThenElse(in_range(given), given, real(1));
  const Word exponent = hn::ShiftRight<52>(hn::BitCast(Words{}, size));
  // 1233 / 4096 is log10(2).
  const hn::Repartition<std::uint32_t, Words> d32;
  const Word halvings = hn::Sub(word(1075), exponent);
  const Word places = hn::Add(
      hn::ShiftRight<12>(hn::MulEven(hn::BitCast(d32, halvings), hn::Set(d32, 1233))), word(1));
  const Real power = hn::GatherIndex(Reals{}, powers_of_ten.data(), hn::BitCast(Signed{}, places));
  const Real reach =
      hn::Mul(hn::BitCast(Reals{}, hn::ShiftLeft<52>(hn::Sub(exponent, word(53)))), power);
  const Real high = hn::Mul(size, power);
  const Real upper = hn::Floor(hn::Mul(high, real(1e-8)));
  const Real lower = hn::NegMulAdd(upper, real(1e8), high);
  // Taken from a multiple of 10 nearby, the rest is small enough to be exact.
  const Real base = hn::Mul(hn::Round(hn::Mul(lower, real(0.1))), real(10));
  const Real rest = hn::Add(hn::Sub(lower, base), hn::MulSub(size, power, high));
  const Real ten = hn::Mul(hn::Round(hn::Mul(rest, real(0.1))), real(10));
  const Real step =
      hn::IfThenElse(hn::Lt(hn::Abs(hn::Sub(rest, ten)), reach), ten, hn::Round(rest));
  const auto is_zero = hn::Eq(given, real(0));
  hn::Store(hn::IfThenZeroElse(is_zero, upper), Reals{}, &work.upper[at]);
  hn::Store(hn::Add(base, step), Reals{}, &work.lower[at]);
  hn::Store(places, Words{}, &work.places[at]);
}

HWY_INLINE void find_digits(Work& work, std::size_t at) {
  Real lower = hn::Load(Reals{}, &work.lower[at]);
  Real upper = hn::Add(hn::Load(Reals{}, &work.upper[at]), divide(lower, 1e8));
  hn::Store(hn::ShiftLeft<56>(whole_of(divide(upper, 1e8))), Words{}, &work.digits[0][at]);
  hn::Store(upper, Reals{}, &work.upper[at]);
  hn::Store(lower, Reals{}, &work.lower[at]);
}

HWY_INLINE void lay_out(const Work& work, std::size_t at, DecimalTexts& out) {
  const Word zeros = word(0x3030303030303030);
  const Word first = hn::Load(Words{}, &work.digits[0][at]);
  const Word second = hn::Load(Words{}, &work.digits[1][at]);
  const Word third = hn::Load(Words{}, &work.digits[2][at]);
  // The point falls before this byte of the three words, from 4 to 14.
  const Word point = hn::Sub(word(24), hn::Load(Words{}, &work.places[at]));
  const auto late = hn::TestBit(point, word(8));
  const Word bits = hn::ShiftLeft<3>(hn::And(point, word(7)));
  const auto across = [&](Word low, Word high) HWY_ATTR {
    const Word carried = hn::Shl(hn::ShiftLeft<1>(high), hn::Sub(word(63), bits));
    return hn::Or(zeros, hn::Or(hn::Shr(low, bits), carried));
  };
  const Word a = hn::IfThenElse(late, second, first);
  const Word b = hn::IfThenElse(late, third, second);
  const Word c = hn::IfThenZeroElse(late, third);
  hn::Store(across(a, b), Words{}, &out.tails[0][at]);
  hn::Store(across(b, c), Words{}, &out.tails[1][at]);
  hn::Store(across(c, word(0)), Words{}, &out.tails[2][at]);

  const Word start = hn::IfThenElse(hn::Eq(first, word(0)), word(8), word(7));
  const Word lead = hn::Sub(hn::Max(point, hn::Add(start, word(1))), start);
  const Word before_point = across(hn::IfThenElseZero(late, first), a);
  const Word head =
      hn::Shr(hn::Or(hn::ShiftRight<8>(before_point), word(std::uint64_t{'.'} << 56U)),
              hn::ShiftLeft<3>(hn::Sub(word(7), lead)));
  const Real value = hn::Load(Reals{}, &work.values[at]);
  const auto negative = hn::RebindMask(Words{}, hn::Lt(value, real(0)));
  const Word whole_length = hn::Add(lead, hn::IfThenElseZero(negative, word(1)));
  hn::Store(hn::IfThenElse(negative, hn::Or(hn::ShiftLeft<8>(head), word('-')), head), Words{},
            &out.heads[at]);
  hn::Store(hn::Add(whole_length, word(1)), Words{}, &out.head_lengths[at]);

  const auto ends_early = hn::Eq(third, word(0));
  const Word end = hn::Add(used_bytes(hn::IfThenElse(ends_early, second, third)),
                           hn::IfThenElse(ends_early, word(8), word(16)));
  const Word decimals = hn::Sub(hn::Max(end, point), point);
  const Word length = hn::Add(whole_length, hn::Add(decimals, hn::Min(decimals, word(1))));
  const auto printed = hn::Or(hn::RebindMask(Words{}, in_range(hn::Abs(value))),
                              hn::Eq(hn::BitCast(Words{}, value), word(0)));
  hn::Store(hn::IfThenElseZero(printed, length), Words{}, &out.lengths[at]);
}

void print_decimals(std::span<const double> values, DecimalTexts& texts) {
  Work work;
  std::fill(std::ranges::copy(values, work.values.begin()).out, work.values.end(), 0.0);
  // Several short loops keep more of the processor busy than one long one.
  const auto for_each_vector = [count = values.size()](auto step) HWY_ATTR {
    for (std::size_t at = 0; at < count; at += hn::Lanes(Words{})) step(at);
  };
  for_each_vector([&](std::size_t at) HWY_ATTR { find_shortest(work, at); });
  for_each_vector([&](std::size_t at) HWY_ATTR { find_digits(work, at); });
  for_each_vector([&](std::size_t at) HWY_ATTR {
    hn::Store(spread(hn::Load(Reals{}, &work.upper[at])), Words{}, &work.digits[1][at]);
    hn::Store(spread(hn::Load(Reals{}, &work.lower[at])), Words{}, &work.digits[2][at]);
  });
  for_each_vector([&](std::size_t at) HWY_ATTR { lay_out(work, at, texts); });
}

#endif

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(print_decimals);

void print_decimals(std::span<const double> values, DecimalTexts& texts) {
  HWY_DYNAMIC_DISPATCH(print_decimals)(values, texts);
}

}  // namespace rosenblatt::simd
#endif
