// Runs the vector kernels that cut text into tokens and read its numbers.

#include "read/tokens.hpp"

#include <algorithm>
#include <limits>

namespace rosenblatt {

void Tokens::cut(std::string_view text, simd::Marks marks, simd::Notation notation,
                 std::span<const double> codes) {
  using simd::token_padding;
  // In steps, since room for the worst case would be many times the text.
  constexpr std::size_t step = std::size_t{16} << 10U;
  text_ = text.data();
  simd::TokenCounts counts;
  std::size_t read = 0;
  std::size_t unread = 0;
  for (std::size_t from = 0; from < text.size(); from += step) {
    const std::size_t to = std::min(from + step, text.size());
    cuts_.resize(1 + counts.tokens + (to - from) + token_padding);
    cuts_[0] = ~std::uint32_t{0};
    line_ends_.resize(counts.lines + (to - from) + token_padding);
    simd::find_tokens(text_, from, to, marks, &cuts_[1], line_ends_.data(), counts);

    const std::size_t count = counts.tokens - read;
    numbers_.resize(counts.tokens + token_padding);
    simd::read_decimals(text_, {&cuts_[read], count + 1}, notation, &numbers_[read]);
    for (const double code : codes) {
      std::ranges::replace(numbers_.span().subspan(read, count), code,
                           std::numeric_limits<double>::quiet_NaN());
    }
    unread_.resize(unread + count + token_padding);
    unread += simd::find_unread(numbers_.data(), read, counts.tokens, &unread_[unread]);
    read = counts.tokens;
  }
  numbers_.resize(counts.tokens);
  line_ends_.resize(counts.lines);
  unread_.resize(unread);
  unread_.push_back(~std::uint32_t{0});
}

}  // namespace rosenblatt
