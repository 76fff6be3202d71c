#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "simd/tokens.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/decimals.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr double not_read = std::numeric_limits<double>::quiet_NaN();

#if HWY_TARGET == HWY_SCALAR

void read_decimals(const char* /*text*/, const TokenList& tokens, char /*point*/, double* numbers) {
  std::fill_n(numbers, tokens.count, not_read);
}

#else

// Each 64-bit lane takes one token, eight bytes at a time from its end. The digits make a whole
// number, which is divided by a power of ten. Both are exact, so the quotient rounds correctly.

constexpr std::size_t tile = 64;
constexpr std::size_t word_bytes = 8;
constexpr std::size_t most_words = HWY_NATIVE_FMA ? 3 : 2;

using Words = hn::CappedTag<std::uint64_t, 8>;
using Signed = hn::RebindToSigned<Words>;
using Reals = hn::Rebind<double, Words>;
using Bytes = hn::Repartition<std::uint8_t, Words>;
using Word = hn::Vec<Words>;
using Real = hn::Vec<Reals>;

HWY_INLINE Word word(std::uint64_t bits) { return hn::Set(Words{}, bits); }
HWY_INLINE Real real(double value) { return hn::Set(Reals{}, value); }

/// Eight digits, the leading one in the lowest byte.
HWY_INLINE Real join_digits(Word digits) {
  const hn::Repartition<std::uint16_t, Words> d16;
  const hn::Repartition<std::uint32_t, Words> d32;
  const auto twos = hn::ShiftRight<8>(hn::Mul(hn::BitCast(d16, digits), hn::Set(d16, 0x0A01)));
  const auto fours = hn::ShiftRight<16>(hn::Mul(hn::BitCast(d32, twos), hn::Set(d32, 0x640001)));
  const Word eight = hn::Add(hn::MulEven(fours, hn::Set(d32, 10'000)),
                             hn::ShiftRight<32>(hn::BitCast(Words{}, fours)));
  const Real offset = real(0x1p52);
  return hn::Sub(hn::Or(hn::BitCast(Reals{}, eight), offset), offset);
}

/// What the words so far amount to, from the token's start on.
struct Reading {
  Real& divisor;
  /// Minus the number of words with a point.
  Word& points;
  /// Not zero if something is amiss.
  Word& faults;
};

/// Takes in the last `length` bytes of `raw`, or all of it. Returns the value of its digits, and
/// sets `base` to ten to the power of their number.
HWY_INLINE Real take_word(Word raw, hn::Vec<Signed> length, char point, Reading& reading,
                          Real& base) {
  const Bytes d8;
  const auto inside = hn::Gt(length, hn::Zero(Signed{}));
  const auto spare = hn::Sub(hn::Set(Signed{}, word_bytes), length);
  const auto spare_bits = hn::ShiftLeft<3>(
      hn::And(hn::AndNot(hn::BroadcastSignBit(spare), spare), hn::Set(Signed{}, 7)));
  const Word kept = hn::Shl(hn::BitCast(Words{}, hn::VecFromMask(Signed{}, inside)),
                            hn::BitCast(Words{}, spare_bits));
  const auto bytes = hn::BitCast(d8, hn::And(hn::Xor(raw, word(0x3030303030303030)), kept));
  const auto is_point = hn::Eq(bytes, hn::Set(d8, static_cast<std::uint8_t>(point ^ '0')));
  const auto digit_bytes = hn::IfThenZeroElse(is_point, bytes);
  const Word one = hn::BitCast(Words{}, hn::IfThenElseZero(is_point, hn::Set(d8, 1)));
  const auto has_point = hn::Ne(one, word(0));
  const Word leading = hn::IfThenElseZero(has_point, hn::Sub(one, word(1)));

  const Word strays = hn::BitCast(Words{}, hn::SaturatedSub(digit_bytes, hn::Set(d8, 9)));
  reading.faults = hn::Or(reading.faults, hn::Or(strays, hn::And(one, leading)));
  reading.points = hn::Add(reading.points, hn::VecFromMask(Words{}, has_point));
  // A 1 in the place of the point reads as the power of ten that the point stands for.
  reading.divisor = hn::Add(hn::Mul(reading.divisor, real(1e8)), join_digits(one));
  base = hn::IfThenElse(hn::RebindMask(Reals{}, has_point), real(1e7), real(1e8));
  const Word digits = hn::BitCast(Words{}, digit_bytes);
  return join_digits(
      hn::Or(hn::ShiftLeft<8>(hn::And(digits, leading)), hn::AndNot(leading, digits)));
}

/// `(head * base + tail) / divisor` where the dividend needs two doubles. NaN if it lies too near
/// the middle between two results.
HWY_INLINE Real divide_wide(Real head, Real base, Real tail, Real divisor) {
  const Real product = hn::Mul(head, base);
  const Real rest = hn::Add(hn::MulSub(head, base, product), tail);
  const Real high = hn::Add(product, rest);
  const Real low = hn::Sub(rest, hn::Sub(high, product));
  const Real quotient = hn::Div(high, divisor);
  const Real correction = hn::Div(hn::Add(hn::NegMulAdd(quotient, divisor, high), low), divisor);
  const Real above = hn::MulAdd(correction, real(1 + 0x1p-40), quotient);
  const Real below = hn::MulAdd(correction, real(1 - 0x1p-40), quotient);
  return hn::IfThenElse(hn::Eq(above, below), above, real(not_read));
}

/// Tokens laid out for vector loads.
struct Tile {
  alignas(64) std::array<std::array<std::uint64_t, tile>, most_words> words;
  alignas(64) std::array<std::uint32_t, tile> lengths;
  alignas(64) std::array<std::uint32_t, tile> first_bytes;
};

template <std::size_t WordCount>
HWY_INLINE Real read_lanes(const Tile& tokens, std::size_t at, const double* scales, char point) {
  const hn::Rebind<std::uint32_t, Words> narrow;
  const Word first = hn::PromoteTo(Words{}, hn::Load(narrow, &tokens.first_bytes[at]));
  const auto negative = hn::Eq(first, word('-'));
  const Word sign = hn::VecFromMask(Words{}, hn::Or(negative, hn::Eq(first, word('+'))));
  const auto length = hn::BitCast(
      Signed{}, hn::Add(hn::PromoteTo(Words{}, hn::Load(narrow, &tokens.lengths[at])), sign));

  Real divisor = real(0);
  Word points = word(0);
  Word faults = word(0);
  Reading reading{divisor, points, faults};
  Real head = real(0);
  Real tail = real(0);
  Real base = real(0);
  HWY_UNROLL(3)
  for (std::size_t done = 0; done < WordCount; ++done) {
    const std::size_t w = WordCount - 1 - done;
    head = done <= 1 ? tail : hn::Add(hn::Mul(head, base), tail);
    const auto left = hn::Sub(length, hn::Set(Signed{}, static_cast<std::int64_t>(w * word_bytes)));
    tail = take_word(hn::Load(Words{}, &tokens.words[w][at]), left, point, reading, base);
  }
  divisor = hn::Max(divisor, real(1));
  // Powers of ten are exact up to 1e22.
  auto exact_divisor = hn::Le(divisor, real(1e22));
  if (scales != nullptr) {
    const Real scale = hn::LoadU(Reals{}, scales + at);
    divisor = hn::IfThenElse(hn::Lt(scale, real(0)), hn::Div(divisor, hn::Neg(scale)),
                             hn::Mul(divisor, scale));
    exact_divisor =
        hn::And(exact_divisor, hn::And(hn::Le(divisor, real(1e22)), hn::Ge(divisor, real(1))));
  }

  const Real exact_part = WordCount == 3 ? head : hn::Add(hn::Mul(head, base), tail);
  const Real size =
      WordCount == 3 ? divide_wide(head, base, tail, divisor) : hn::Div(exact_part, divisor);
  const auto minus_points = hn::BitCast(Signed{}, points);
  const auto fits = hn::And(hn::Gt(hn::Add(length, minus_points), hn::Zero(Signed{})),
                            hn::Gt(hn::Set(Signed{}, (WordCount * word_bytes) + 1), length));
  const auto plain = hn::And(hn::Gt(minus_points, hn::Set(Signed{}, -2)),
                             hn::Eq(hn::BitCast(Signed{}, faults), hn::Zero(Signed{})));
  const auto good = hn::And(hn::RebindMask(Reals{}, hn::And(fits, plain)),
                            hn::And(exact_divisor, hn::Lt(exact_part, real(0x1p53))));
  const Real value =
      hn::Or(size, hn::IfThenElseZero(hn::RebindMask(Reals{}, negative), real(-0.0)));
  return hn::IfThenElse(good, value, real(not_read));
}

template <std::size_t WordCount>
HWY_INLINE void read_tile(Tile& tokens, const char* text, const TokenList& list, char point,
                          double* numbers) {
  for (std::size_t w = 0; w < WordCount; ++w) {
    const char* shifted = text - ((w + 1) * word_bytes);
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < tile; ++i) {
      std::memcpy(&tokens.words[w][i], shifted + list.after[i], word_bytes);
    }
  }
  for (std::size_t i = 0; i < tile; i += hn::Lanes(Words{})) {
    hn::StoreU(read_lanes<WordCount>(tokens, i, list.scales, point), Reals{}, numbers + i);
  }
}

/// Fills in lengths and first bytes. Returns the longest length without a sign.
HWY_INLINE std::uint32_t measure(Tile& tokens, const char* text, const std::uint32_t* before,
                                 const std::uint32_t* ends) {
  HWY_UNROLL(8)
  for (std::size_t i = 0; i < tile; ++i) {
    tokens.first_bytes[i] = static_cast<std::uint8_t>(text[std::uint32_t{before[i] + 1}]);
  }
  const hn::CappedTag<std::uint32_t, 16> d;
  auto longest = hn::Zero(d);
  for (std::size_t i = 0; i < tile; i += hn::Lanes(d)) {
    const auto length =
        hn::Sub(hn::Sub(hn::LoadU(d, ends + i), hn::LoadU(d, before + i)), hn::Set(d, 1));
    hn::Store(length, d, &tokens.lengths[i]);
    const auto negative = hn::Eq(hn::Load(d, &tokens.first_bytes[i]), hn::Set(d, '-'));
    longest = hn::Max(longest, hn::Add(length, hn::VecFromMask(d, negative)));
  }
  return hn::GetLane(hn::MaxOfLanes(d, longest));
}

void read_decimals(const char* text, const TokenList& all, char point, double* numbers) {
  Tile tokens;
  for (std::size_t at = 0; at < all.count; at += tile) {
    TokenList list{all.before + at, all.after + at, tile,
                   all.scales != nullptr ? all.scales + at : nullptr};
    std::array<std::array<std::uint32_t, tile>, 2> padded;
    if (all.count - at < tile) {
      padded = {};
      std::copy(list.before, all.before + all.count, padded[0].begin());
      std::copy(list.after, all.after + all.count, padded[1].begin());
      list.before = padded[0].data();
      list.after = padded[1].data();
    }
    const std::uint32_t longest = measure(tokens, text, list.before, list.after);
    if (longest <= word_bytes) {
      read_tile<1>(tokens, text, list, point, numbers + at);
    } else if (longest <= 2 * word_bytes) {
      read_tile<2>(tokens, text, list, point, numbers + at);
    } else {
      read_tile<most_words>(tokens, text, list, point, numbers + at);
    }
  }
}

#endif

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

static_assert(std::endian::native == std::endian::little, "digits are read as little-endian words");

HWY_EXPORT(read_decimals);

void read_decimals(const char* text, const TokenList& tokens, char point, double* numbers) {
  HWY_DYNAMIC_DISPATCH(read_decimals)(text, tokens, point, numbers);
}

}  // namespace rosenblatt::simd
#endif
