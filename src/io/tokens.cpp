#include "io/tokens.hpp"

#include <limits>

#include "simd/tokens.hpp"

namespace rosenblatt {

void Tokens::cut(std::string_view text, std::array<char, 3> marks, char point) {
  // In steps, since room for the worst case would be many times the text.
  constexpr std::size_t step = std::size_t{16} << 10U;
  text_ = text.data();
  simd::TokenCounts counts;
  for (std::size_t from = 0; from < text.size(); from += step) {
    const std::size_t to = std::min(from + step, text.size());
    const std::size_t done = counts.tokens;
    cuts_.resize(1 + done + (to - from) + simd::token_padding);
    cuts_[0] = ~std::uint32_t{0};
    line_ends_.resize(counts.lines + (to - from));
    simd::find_tokens(text_, from, to, marks, &cuts_[1], line_ends_.data(), counts);
    numbers_.resize(counts.tokens + simd::token_padding);
    simd::read_decimals(text_, &cuts_[1 + done], counts.tokens - done, point, &numbers_[done]);
  }
  numbers_.resize(counts.tokens);
  line_ends_.resize(counts.lines);
}

void Tokens::unread(double value) {
  std::ranges::replace(numbers_.span(), value, std::numeric_limits<double>::quiet_NaN());
}

}  // namespace rosenblatt
