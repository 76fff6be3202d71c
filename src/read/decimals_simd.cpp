// Reads decimal numbers, several at a time, to the nearest double.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "read/tokens_simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "read/decimals_simd.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr double not_read = std::numeric_limits<double>::quiet_NaN();

#if HWY_TARGET == HWY_SCALAR

void read_decimals(const char* /*text*/, std::span<const std::uint32_t> cuts, Notation /*notation*/,
                   double* numbers) {
  std::fill_n(numbers, cuts.size() - 1, not_read);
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
using Ints = hn::CappedTag<std::int32_t, 16>;
using Int = hn::Vec<Ints>;
using Word = hn::Vec<Words>;
using Real = hn::Vec<Reals>;

HWY_INLINE Word word(std::uint64_t bits) { return hn::Set(Words{}, bits); }
HWY_INLINE Int whole(std::int32_t value) { return hn::Set(Ints{}, value); }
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

template <class T>
using Column = std::array<T, tile>;

/// Tokens laid out for vector loads. They go through several short loops, since one long chain of
/// dependent steps would leave most of the processor idle.
struct alignas(64) Tile {
  /// A token lies between these two positions.
  Column<std::int32_t> before;
  Column<std::int32_t> after;
  Column<std::uint8_t> first_bytes;
  /// Without the sign.
  Column<std::int32_t> lengths;
  /// What the exponent divides by, or if this is negative, multiplies by.
  Column<double> scales;
  /// The last word first.
  std::array<Column<std::uint64_t>, most_words> words;
  /// For each word, a 1 in the byte where it has a point.
  std::array<Column<std::uint64_t>, most_words> points;
  /// Not zero if something is amiss.
  Column<std::uint64_t> faults;
  std::array<Column<double>, most_words> values;
  /// A 1 in the place of the point reads as the power of ten that the point stands for.
  std::array<Column<double>, most_words> powers;
};

template <class T>
HWY_INLINE void gather(const char* text, const Column<std::int32_t>& offsets, Column<T>& column) {
  // Volatile, or compilers build vectors lane by lane, which takes twice as long.
  volatile T* out = column.data();
  HWY_UNROLL(16)
  for (std::size_t i = 0; i < tile; ++i) {
    T value;
    std::memcpy(&value, text + offsets[i], sizeof value);
    out[i] = value;
  }
}

HWY_INLINE Int ints_at(const Column<std::int32_t>& column, std::size_t at) {
  return hn::Load(Ints{}, &column[at]);
}

HWY_INLINE Int ints_at(const Column<std::uint8_t>& column, std::size_t at) {
  return hn::PromoteTo(Ints{}, hn::Load(hn::Rebind<std::uint8_t, Ints>{}, &column[at]));
}

HWY_INLINE Int length_at(const Tile& tokens, std::size_t at) {
  return hn::Sub(hn::Sub(ints_at(tokens.after, at), ints_at(tokens.before, at)), whole(1));
}

HWY_INLINE auto is_either(Int bytes, char one, char other) {
  return hn::Or(hn::Eq(bytes, whole(one)), hn::Eq(bytes, whole(other)));
}

HWY_INLINE bool any_starts_with(const Tile& tokens, char one, char other) {
  const hn::CappedTag<std::uint8_t, tile> d;
  auto any = hn::FirstN(d, 0);
  for (std::size_t i = 0; i < tile; i += hn::Lanes(d)) {
    const auto first = hn::Load(d, &tokens.first_bytes[i]);
    any = hn::Or(any, hn::Or(hn::Eq(first, hn::Set(d, static_cast<std::uint8_t>(one))),
                             hn::Eq(first, hn::Set(d, static_cast<std::uint8_t>(other)))));
  }
  return !hn::AllFalse(d, any);
}

HWY_INLINE void strip_quotes(Tile& tokens, const char* text) {
  alignas(64) Column<std::uint8_t> last_bytes;
  gather(text - 1, tokens.after, last_bytes);
  for (std::size_t i = 0; i < tile; i += hn::Lanes(Ints{})) {
    const auto quoted = hn::And(hn::Eq(ints_at(tokens.first_bytes, i), whole('"')),
                                hn::Eq(ints_at(last_bytes, i), whole('"')));
    const Int step =
        hn::IfThenElseZero(hn::And(quoted, hn::Gt(length_at(tokens, i), whole(1))), whole(1));
    hn::Store(hn::Add(ints_at(tokens.before, i), step), Ints{}, &tokens.before[i]);
    hn::Store(hn::Sub(ints_at(tokens.after, i), step), Ints{}, &tokens.after[i]);
  }
}

/// Returns whether any token began with one.
HWY_INLINE bool strip_a_space(Tile& tokens) {
  auto any = hn::FirstN(Ints{}, 0);
  for (std::size_t i = 0; i < tile; i += hn::Lanes(Ints{})) {
    const auto spaced = hn::And(is_either(ints_at(tokens.first_bytes, i), ' ', '\t'),
                                hn::Gt(length_at(tokens, i), whole(0)));
    hn::Store(hn::Add(ints_at(tokens.before, i), hn::IfThenElseZero(spaced, whole(1))), Ints{},
              &tokens.before[i]);
    any = hn::Or(any, spaced);
  }
  return !hn::AllFalse(Ints{}, any);
}

/// Whether an `e` stands near the end of any token.
HWY_INLINE bool may_have_exponents(const Tile& tokens) {
  const Bytes d8;
  auto any = hn::FirstN(d8, 0);
  for (std::size_t i = 0; i < tile; i += hn::Lanes(Words{})) {
    const Word lower = hn::Or(hn::Load(Words{}, &tokens.words[0][i]), word(0xFF202020FFFFFFFF));
    any = hn::Or(any, hn::Eq(hn::BitCast(d8, lower), hn::Set(d8, 'e')));
  }
  return !hn::AllFalse(d8, any);
}

constexpr int exact_powers = 23;

/// The scales of exponents from -23 to 23. The outer two are infinite, which leaves a number
/// unread.
constexpr auto scale_of_exponent = [] {
  std::array<double, (2 * exact_powers) + 1> scales{};
  double power = 1;
  for (int exponent = 0; exponent <= exact_powers; ++exponent, power *= 10) {
    const double scale = exponent < exact_powers ? power : std::numeric_limits<double>::infinity();
    scales[exact_powers + exponent] = -scale;
    scales[exact_powers - exponent] = scale;
  }
  return scales;
}();

/// Turns endings such as `e5`, `e-5` and `E+05` into scales. Returns whether there were any.
HWY_INLINE bool strip_exponents(Tile& tokens, const char* text) {
  alignas(64) Column<std::int32_t> endings;
  alignas(64) Column<std::int32_t> offsets;
  gather(text - sizeof endings[0], tokens.after, endings);
  auto any = hn::FirstN(Ints{}, 0);
  for (std::size_t i = 0; i < tile; i += hn::Lanes(Ints{})) {
    const Int ending = ints_at(endings, i);
    const Int fourth = hn::And(ending, whole(0xFF));
    const Int third = hn::And(hn::ShiftRight<8>(ending), whole(0xFF));
    const Int second = hn::And(hn::ShiftRight<16>(ending), whole(0xFF));
    const Int tens = hn::Xor(second, whole('0'));
    const Int ones = hn::Xor(hn::And(hn::ShiftRight<24>(ending), whole(0xFF)), whole('0'));
    const auto has_tens = hn::Lt(tens, whole(10));
    // The two bytes before the digits.
    const Int near = hn::IfThenElse(has_tens, third, second);
    const Int far = hn::IfThenElse(has_tens, fourth, third);
    const auto is_signed = is_either(near, '+', '-');
    const Int length = hn::Add(hn::IfThenElse(has_tens, whole(3), whole(2)),
                               hn::IfThenElseZero(is_signed, whole(1)));
    const auto found =
        hn::And(is_either(hn::IfThenElse(is_signed, far, near), 'e', 'E'),
                hn::And(hn::Lt(ones, whole(10)), hn::Lt(length, length_at(tokens, i))));
    const Int size = hn::Min(hn::Add(ones, hn::IfThenElseZero(has_tens, hn::Mul(tens, whole(10)))),
                             whole(exact_powers));
    const Int exponent = hn::IfThenElse(hn::Eq(near, whole('-')), hn::Neg(size), size);
    hn::Store(hn::ShiftLeft<3>(hn::IfThenElseZero(found, exponent)), Ints{}, &offsets[i]);
    hn::Store(hn::Sub(ints_at(tokens.after, i), hn::IfThenElseZero(found, length)), Ints{},
              &tokens.after[i]);
    any = hn::Or(any, found);
  }
  if (hn::AllFalse(Ints{}, any)) return false;
  gather(reinterpret_cast<const char*>(&scale_of_exponent[exact_powers]), offsets, tokens.scales);
  return true;
}

/// Fills in the lengths, and returns how many words the longest token takes.
HWY_INLINE std::size_t measure(Tile& tokens) {
  Int longest = whole(0);
  for (std::size_t i = 0; i < tile; i += hn::Lanes(Ints{})) {
    const auto is_signed = is_either(ints_at(tokens.first_bytes, i), '-', '+');
    const Int length = hn::Sub(length_at(tokens, i), hn::IfThenElseZero(is_signed, whole(1)));
    hn::Store(length, Ints{}, &tokens.lengths[i]);
    longest = hn::Max(longest, length);
  }
  const auto fits = [&](int length)
                        HWY_ATTR { return hn::AllFalse(Ints{}, hn::Gt(longest, whole(length))); };
  return fits(word_bytes) ? 1 : fits(2 * word_bytes) ? 2 : most_words;
}

HWY_INLINE hn::Vec<Signed> lengths_at(const Tile& tokens, std::size_t at) {
  return hn::PromoteTo(Signed{}, hn::Load(hn::Rebind<std::int32_t, Words>{}, &tokens.lengths[at]));
}

/// Leaves in word `w` the values of the token's digits, with the gap of a point closed.
HWY_INLINE void keep_digits(Tile& tokens, std::size_t w, char point) {
  const Bytes d8;
  for (std::size_t i = 0; i < tile; i += hn::Lanes(Words{})) {
    const auto spare = hn::Sub(hn::Set(Signed{}, static_cast<std::int64_t>((w + 1) * word_bytes)),
                               lengths_at(tokens, i));
    // In two steps, since a shift by all 64 bits is undefined.
    const Word half = hn::BitCast(
        Words{},
        hn::ShiftLeft<2>(hn::Min(hn::Max(spare, hn::Zero(Signed{})), hn::Set(Signed{}, 8))));
    const Word kept = hn::Shl(hn::Shl(word(~std::uint64_t{0}), half), half);
    const Word raw = hn::Load(Words{}, &tokens.words[w][i]);
    const auto bytes = hn::BitCast(d8, hn::And(hn::Xor(raw, word(0x3030303030303030)), kept));
    const auto is_point = hn::Eq(bytes, hn::Set(d8, static_cast<std::uint8_t>(point ^ '0')));
    hn::Store(hn::BitCast(Words{}, hn::IfThenZeroElse(is_point, bytes)), Words{},
              &tokens.words[w][i]);
    hn::Store(hn::BitCast(Words{}, hn::IfThenElseZero(is_point, hn::Set(d8, 1))), Words{},
              &tokens.points[w][i]);
  }
  for (std::size_t i = 0; i < tile; i += hn::Lanes(Words{})) {
    const Word digits = hn::Load(Words{}, &tokens.words[w][i]);
    const Word one = hn::Load(Words{}, &tokens.points[w][i]);
    const Word leading = hn::Sub(hn::Max(one, word(1)), word(1));
    const Word strays =
        hn::BitCast(Words{}, hn::SaturatedSub(hn::BitCast(d8, digits), hn::Set(d8, 9)));
    const Word earlier = w == 0 ? word(0) : hn::Load(Words{}, &tokens.faults[i]);
    hn::Store(hn::Or(earlier, hn::Or(strays, hn::And(one, leading))), Words{}, &tokens.faults[i]);
    hn::Store(hn::Or(hn::ShiftLeft<8>(hn::And(digits, leading)), hn::AndNot(leading, digits)),
              Words{}, &tokens.words[w][i]);
  }
}

HWY_INLINE void join_all(const Column<std::uint64_t>& words, Column<double>& values) {
  for (std::size_t i = 0; i < tile; i += hn::Lanes(Words{})) {
    hn::Store(join_digits(hn::Load(Words{}, &words[i])), Reals{}, &values[i]);
  }
}

template <std::size_t WordCount>
HWY_INLINE Real divide(const Tile& tokens, std::size_t at, bool scaled) {
  Real head = real(0);
  Real tail = hn::Load(Reals{}, &tokens.values[WordCount - 1][at]);
  Real base = real(0);
  Real divisor = hn::Load(Reals{}, &tokens.powers[WordCount - 1][at]);
  Real points = hn::Min(divisor, real(1));
  for (std::size_t w = WordCount - 1; w-- > 0;) {
    const Real power = hn::Load(Reals{}, &tokens.powers[w][at]);
    head = w + 2 == WordCount ? tail : hn::Add(hn::Mul(head, base), tail);
    tail = hn::Load(Reals{}, &tokens.values[w][at]);
    base = hn::IfThenElse(hn::Eq(power, real(0)), real(1e8), real(1e7));
    divisor = hn::Add(hn::Mul(divisor, real(1e8)), power);
    points = hn::Add(points, hn::Min(power, real(1)));
  }
  divisor = hn::Max(divisor, real(1));
  const hn::Rebind<std::int32_t, Words> narrow;
  const Real length = hn::PromoteTo(Reals{}, hn::Load(narrow, &tokens.lengths[at]));
  auto good =
      hn::And(hn::RebindMask(Reals{}, hn::Eq(hn::Load(Words{}, &tokens.faults[at]), word(0))),
              hn::Gt(length, points));
  // Powers of ten are exact up to 1e22.
  if (WordCount == 3) good = hn::And(good, hn::Le(divisor, real(1e22)));
  if (scaled) {
    const Real scale = hn::Load(Reals{}, &tokens.scales[at]);
    divisor = hn::IfThenElse(hn::Lt(scale, real(0)), hn::Div(divisor, hn::Neg(scale)),
                             hn::Mul(divisor, scale));
    good = hn::And(good, hn::And(hn::Le(divisor, real(1e22)), hn::Ge(divisor, real(1))));
  }
  const Real exact_part = WordCount == 1   ? tail
                          : WordCount == 2 ? hn::Add(hn::Mul(head, base), tail)
                                           : head;
  if (WordCount > 1) {
    good = hn::And(hn::And(good, hn::Le(length, real(WordCount * word_bytes))),
                   hn::And(hn::Le(points, real(1)), hn::Lt(exact_part, real(0x1p53))));
  }
  const Real size =
      WordCount == 3 ? divide_wide(head, base, tail, divisor) : hn::Div(exact_part, divisor);
  const hn::Rebind<std::uint8_t, Words> bytes;
  const Word first = hn::BitCast(
      Words{},
      hn::PromoteTo(Signed{}, hn::PromoteTo(narrow, hn::Load(bytes, &tokens.first_bytes[at]))));
  const Real sign =
      hn::IfThenElseZero(hn::RebindMask(Reals{}, hn::Eq(first, word('-'))), real(-0.0));
  return hn::IfThenElse(good, hn::Or(size, sign), real(not_read));
}

template <std::size_t WordCount>
HWY_INLINE void read_tile(Tile& tokens, const char* text, char point, bool scaled,
                          double* numbers) {
  for (std::size_t w = 1; w < WordCount; ++w) {
    gather(text - ((w + 1) * word_bytes), tokens.after, tokens.words[w]);
  }
  HWY_UNROLL(3)
  for (std::size_t w = 0; w < WordCount; ++w) {
    keep_digits(tokens, w, point);
    join_all(tokens.points[w], tokens.powers[w]);
    join_all(tokens.words[w], tokens.values[w]);
  }
  for (std::size_t i = 0; i < tile; i += hn::Lanes(Words{})) {
    hn::StoreU(divide<WordCount>(tokens, i, scaled), Reals{}, numbers + i);
  }
}

void read_decimals(const char* text, std::span<const std::uint32_t> cuts, Notation notation,
                   double* numbers) {
  Tile tokens;
  for (std::size_t at = 0; at + 1 < cuts.size(); at += tile) {
    std::memcpy(tokens.before.data(), &cuts[at], sizeof tokens.before);
    std::memcpy(tokens.after.data(), &cuts[at + 1], sizeof tokens.after);
    for (std::size_t i = cuts.size() - 1 - at; i < tile; ++i)
      tokens.before[i] = tokens.after[i] = 0;

    gather(text + 1, tokens.before, tokens.first_bytes);
    if (notation.quotable && any_starts_with(tokens, '"', '"')) {
      strip_quotes(tokens, text);
      gather(text + 1, tokens.before, tokens.first_bytes);
    }
    // Columns of fixed width have a few spaces; a sea of them is left to the parser.
    constexpr std::size_t most_spaces = 32;
    for (std::size_t spaces = 0;
         spaces < most_spaces && any_starts_with(tokens, ' ', '\t') && strip_a_space(tokens);
         ++spaces) {
      gather(text + 1, tokens.before, tokens.first_bytes);
    }
    gather(text - word_bytes, tokens.after, tokens.words[0]);
    const bool scaled = may_have_exponents(tokens) && strip_exponents(tokens, text);
    if (scaled) gather(text - word_bytes, tokens.after, tokens.words[0]);

    const std::size_t words = measure(tokens);
    if (words == 1) {
      read_tile<1>(tokens, text, notation.point, scaled, numbers + at);
    } else if (words == 2) {
      read_tile<2>(tokens, text, notation.point, scaled, numbers + at);
    } else {
      read_tile<most_words>(tokens, text, notation.point, scaled, numbers + at);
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

void read_decimals(const char* text, std::span<const std::uint32_t> cuts, Notation notation,
                   double* numbers) {
  HWY_DYNAMIC_DISPATCH(read_decimals)(text, cuts, notation, numbers);
}

}  // namespace rosenblatt::simd
#endif
