#include "io/digits.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

// fmt takes 50 ns for a number, which would be most of the time of saving a model or printing
// scores. Between 1e-11 and 1e15, exact integers give the same text several times sooner.

namespace rosenblatt {
namespace {

__extension__ using Wide = unsigned __int128;

constexpr std::uint64_t e8 = 100'000'000;
constexpr std::uint64_t zeros = 0x3030303030303030;

constexpr auto powers_of_five = [] {
  std::array<std::uint64_t, 28> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 5 * powers[i - 1];
  return powers;
}();

/// Stands for `digits / 10^places`. There are always 17 digits, of which the last may be zeros.
struct Scaled {
  std::uint64_t digits;
  int places;
};

/// Of `mantissa / 2^halvings`, by the rule of Giulietti's Schubfach: scale by a power of ten until
/// neighbouring doubles are 1 to 10 apart. A multiple of 10 that rounds to the value is then the
/// shortest form, and failing that, the nearest whole number is.
Scaled shortest(std::uint64_t mantissa, int halvings) {
  constexpr int log10_of_two_times_4096 = 1233;
  const int places = (halvings * log10_of_two_times_4096 / 4096) + 1;
  const auto shift = static_cast<unsigned>(halvings - places) % 64;
  const std::uint64_t five = powers_of_five[static_cast<std::size_t>(places)];
  const Wide exact = Wide{mantissa} * five;
  const auto whole = [shift](Wide value) { return static_cast<std::uint64_t>(value >> shift); };
  // `five` is odd, so the true ends of the rounding interval are never whole.
  const std::uint64_t tens = whole(exact + (five / 2)) / 10 * 10;
  const std::uint64_t half = (std::uint64_t{1} << shift) / 2;
  const std::uint64_t nearest = whole(exact + (half - 1 + (whole(exact) & 1U)));
  const std::uint64_t takes_tens = -std::uint64_t{tens > whole(exact - (five / 2) - 1)};
  const std::uint64_t digits = (tens & takes_tens) | (nearest & ~takes_tens);
  const unsigned is_short = digits < 10'000'000'000'000'000 ? 1 : 0;
  return {digits * (1 + (9 * is_short)), places + static_cast<int>(is_short)};
}

/// A digit to each byte, the leading one lowest.
std::uint64_t spread(std::uint64_t eight_digits) {
  const std::uint64_t fours = (eight_digits / 10'000) | ((eight_digits % 10'000) << 32U);
  const std::uint64_t hundreds = ((fours * 10'486) >> 20U) & 0x0000007F0000007F;
  const std::uint64_t twos = hundreds | ((fours - (100 * hundreds)) << 16U);
  const std::uint64_t tens = ((twos * 103) >> 10U) & 0x000F000F000F000F;
  return tens | ((twos - (10 * tens)) << 8U);
}

/// Of sixteen digits in two such words.
int trailing_zeros(std::uint64_t first, std::uint64_t last) {
  return (std::countl_zero(last) + (last == 0 ? std::countl_zero(first) : 0)) / 8;
}

/// Writes the digits from `first` to `point`, and any from there to `end` after a point. It copies
/// whole words, since the lengths cannot be foreseen.
char* write_with_point(char* out, const char* first, const char* point, const char* end) {
  std::memcpy(out, first, 16);
  out += point - first;
  *out = '.';
  std::memcpy(out + 1, point, 24);
  return out + (end > point ? 1 + (end - point) : 0);
}

char* write_scaled(char* out, Scaled number) {
  const std::uint64_t middle = spread(number.digits / e8 % e8);
  const std::uint64_t last = spread(number.digits % e8);
  const std::array<std::uint64_t, 6> words{zeros | ((number.digits / e8 / e8) << 56U),
                                           zeros | middle, zeros | last};
  const char* const digits = reinterpret_cast<const char*>(words.data()) + 7;

  const int exponent = 16 - number.places;
  const bool scientific = exponent < -4;
  // How many of the digits come before the point. Below 1, the zeros before them come into play.
  const int point = scientific ? 1 : exponent + 1;
  out = write_with_point(out, digits + std::min(point - 1, 0), digits + point,
                         digits + 17 - trailing_zeros(middle, last));
  if (!scientific) return out;
  const std::array ending{'e', '-', static_cast<char>('0' + (-exponent / 10)),
                          static_cast<char>('0' + (-exponent % 10))};
  return std::ranges::copy(ending, out).out;
}

}  // namespace

char* write_exact(char* out, double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  *out = '-';
  out += bits >> 63U;
  const double size = std::abs(value);
  // Small whole numbers are common among plain weights and pixels.
  if (const unsigned whole = size < 1e9 ? static_cast<unsigned>(size) : 0; whole == size) {
    return fmt::format_to(out, FMT_COMPILE("{}"), whole);
  }
  constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52U;
  const std::uint64_t fraction = bits % hidden_bit;
  // The interval round a power of two is lopsided.
  if (size >= 1e-11 && size < 1e15 && fraction != 0) {
    const int halvings = 1075 - static_cast<int>((bits / hidden_bit) % 2048);
    return write_scaled(out, shortest(hidden_bit + fraction, halvings));
  }
  return fmt::format_to(out, FMT_COMPILE("{}"), size);
}

char* write_decimal(char* out, std::uint64_t whole, int places) {
  const std::uint64_t first = whole < e8 ? 0 : spread(whole / e8);
  const std::uint64_t last = spread(whole % e8);
  const int leading = (std::countr_zero(first) + (first == 0 ? std::countr_zero(last) : 0)) / 8;
  const std::array<std::uint64_t, 5> words{zeros | first, zeros | last};
  const char* const digits = reinterpret_cast<const char*>(words.data());
  return write_with_point(out, digits + std::min(leading, 15 - places), digits + 16 - places,
                          digits + 16 - trailing_zeros(first, last));
}

}  // namespace rosenblatt
