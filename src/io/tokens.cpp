#include "io/tokens.hpp"

#include <cmath>
#include <limits>

#include "io/words.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t exact_powers = 23;

/// For each exponent of two digits and each sign, the scale that `simd::read_decimals` takes.
/// Where that is not exact it is infinite, which leaves the number unread.
constexpr auto scale_of_exponent = [] {
  std::array<std::array<double, 100>, 2> scales{};
  double power = 1;
  for (std::size_t exponent = 0; exponent < scales[0].size(); ++exponent, power *= 10) {
    scales[1][exponent] = exponent < exact_powers ? power : std::numeric_limits<double>::infinity();
    scales[0][exponent] = -scales[1][exponent];
  }
  return scales;
}();

/// The length of the exponent that ends at `end`, and its scale. Most writers use one form, such
/// as `e-05`, throughout, so the branches are foreseen.
std::pair<std::uint32_t, double> exponent_before(const char* end) {
  const auto is_e = [](char c) { return (c | ' ') == 'e'; };
  const auto is_sign = [](char c) { return ((c - '+') & ~2) == 0; };
  if (!is_digit(end[-1])) return {0, 1};
  const auto ones = static_cast<std::size_t>(end[-1] - '0');
  if (is_e(end[-4]) && is_sign(end[-3]) && is_digit(end[-2])) {
    const auto tens = static_cast<std::size_t>(end[-2] - '0');
    return {4, scale_of_exponent[end[-3] == '-' ? 1 : 0][(10 * tens) + ones]};
  }
  if (is_e(end[-3]) && is_sign(end[-2]))
    return {3, scale_of_exponent[end[-2] == '-' ? 1 : 0][ones]};
  if (is_e(end[-2])) return {2, scale_of_exponent[0][ones]};
  return {0, 1};
}

}  // namespace

void Tokens::cut(std::string_view text, simd::Marks marks, char point, bool quotable) {
  // In steps, since room for the worst case would be many times the text.
  constexpr std::size_t step = std::size_t{8} << 10U;
  text_ = text.data();
  point_ = point;
  quotable_ = quotable;
  simd::TokenCounts counts;
  bool dressed = false;
  for (std::size_t from = 0; from < text.size(); from += step) {
    const std::size_t to = std::min(from + step, text.size());
    const std::size_t first = counts.tokens;
    cuts_.resize(1 + first + (to - from) + simd::token_padding);
    cuts_[0] = ~std::uint32_t{0};
    line_ends_.resize(counts.lines + (to - from));
    simd::find_tokens(text_, from, to, marks, &cuts_[1], line_ends_.data(), counts);
    numbers_.resize(counts.tokens + simd::token_padding);
    const std::size_t count = counts.tokens - first;
    dressed ? read_dressed(first, count) : read_plain(first, count);
    if (from != 0) continue;

    // The first step shows whether the slower way pays.
    const auto unread = [&] {
      return std::count_if(&numbers_[0], &numbers_[count], [](double x) { return std::isnan(x); });
    };
    const auto worthwhile = static_cast<std::ptrdiff_t>(count / 8);
    if (const auto plainly = unread(); plainly > worthwhile) {
      read_dressed(first, count);
      dressed = plainly - unread() > worthwhile;
    }
  }
  numbers_.resize(counts.tokens);
  line_ends_.resize(counts.lines);
}

void Tokens::read_plain(std::size_t first, std::size_t count) {
  simd::read_decimals(text_, {&cuts_[first], &cuts_[first + 1], count}, point_, &numbers_[first]);
}

void Tokens::read_dressed(std::size_t first, std::size_t count) {
  before_.resize(count);
  after_.resize(count);
  scales_.resize(count + simd::token_padding);
  std::fill_n(&scales_[count], simd::token_padding, 1.0);
  const char* text = text_;
  for (std::size_t i = 0; i < count; ++i) {
    std::uint32_t begin = start(first + i);
    std::uint32_t end = cuts_[first + i + 1];
    double scale = 1;
    if (end - begin > 1) {
      if (quotable_ && text[begin] == '"' && text[end - 1] == '"') {
        ++begin;
        --end;
      } else {
        while (begin < end && is_space(text[begin])) ++begin;
      }
      if (const auto exponent = exponent_before(text + end); exponent.first < end - begin) {
        end -= exponent.first;
        scale = exponent.second;
      }
    }
    before_[i] = begin - 1;
    after_[i] = end;
    scales_[i] = scale;
  }
  simd::read_decimals(text, {before_.data(), after_.data(), count, scales_.data()}, point_,
                      &numbers_[first]);
}

void Tokens::unread(double value) {
  std::ranges::replace(numbers_.span(), value, std::numeric_limits<double>::quiet_NaN());
}

}  // namespace rosenblatt
