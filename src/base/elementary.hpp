// exp and log with the same bits on every machine, which the system's own do not promise.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace rosenblatt {

/// 1/n! for each n. Thirteen terms past the first give exp on [-ln 2 / 2, ln 2 / 2] in full.
inline constexpr auto exp_series = [] {
  std::array<double, 14> terms{1};
  for (std::size_t n = 1; n < terms.size(); ++n) terms[n] = terms[n - 1] / static_cast<double>(n);
  return terms;
}();

/// e^x to a few units in the last place, with x held between -700 and 700.
[[nodiscard]] constexpr double exponential(double x) {
  x = x < -700 ? -700 : x;
  x = x > 700 ? 700 : x;
  // Adding this leaves the nearest integer n in the low bits, where x = n ln 2 + r.
  constexpr double shifter = 0x1.8p52;
  const double shifted = shifter + (x * 0x1.71547652b82fep0);
  const double n = shifted - shifter;
  const double r = (x - (n * 0x1.62e42feep-1)) - (n * 0x1.a39ef35793c76p-33);
  // The even and the odd terms are two short chains, which a processor runs side by side.
  double even = 0;
  double odd = 0;
  for (std::size_t term = exp_series.size(); term > 0; term -= 2) {
    even = (even * (r * r)) + exp_series[term - 2];
    odd = (odd * (r * r)) + exp_series[term - 1];
  }
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(even + (odd * r)) +
                               (std::bit_cast<std::uint64_t>(shifted) << 52U));
}

/// ln x to a few units in the last place, for a positive normal x.
[[nodiscard]] constexpr double logarithm(double x) {
  // x = m 2^n with m between sqrt(1/2) and sqrt(2), and ln m = 2 atanh((m - 1) / (m + 1)).
  constexpr std::int64_t root_of_half = 0x3FE6A09E667F3BCD;
  const std::int64_t n = (std::bit_cast<std::int64_t>(x) - root_of_half) >> 52U;
  const auto m = std::bit_cast<double>(std::bit_cast<std::int64_t>(x) - (n << 52U));
  const double z = (m - 1) / (m + 1);
  double sum = 0;
  for (int odd = 21; odd > 0; odd -= 2) sum = (sum * (z * z)) + (1.0 / odd);
  return (2 * z * sum) + (static_cast<double>(n) * 0x1.62e42fefa39efp-1);
}

}  // namespace rosenblatt
