// Finds separators, line ends and quotes, 64 bytes at a time.

#include "read/tokens_simd.hpp"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "read/tokens_simd.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t stretch = 64;

/// A bit for each of 64 bytes, set where it is one of `marks`.
template <class... Marks>
HWY_INLINE std::uint64_t find(const char* text, Marks... marks) {
  const hn::CappedTag<std::uint8_t, stretch> d;
  std::uint64_t found = 0;
  for (std::size_t i = 0; i < stretch; i += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(text + i));
    auto any = hn::FirstN(d, 0);
    ((any = hn::Or(any, hn::Eq(bytes, hn::Set(d, static_cast<std::uint8_t>(marks))))), ...);
    std::uint64_t bits = 0;
    hn::StoreMaskBits(d, any, reinterpret_cast<std::uint8_t*>(&bits));
    found |= bits << i;
  }
  return found;
}

HWY_INLINE std::uint64_t first_bits(std::size_t count) {
  return count < stretch ? (std::uint64_t{1} << count) - 1 : ~std::uint64_t{0};
}

/// Writes a few entries too many, since a loop of exact length would be mispredicted.
HWY_INLINE void list_bits(std::uint64_t bits, std::uint32_t base, std::uint32_t* out) {
#if HWY_TARGET <= HWY_AVX3
  const hn::ScalableTag<std::uint32_t> d;
  auto positions = hn::Add(hn::Iota(d, 0), hn::Set(d, base));
  for (std::size_t i = 0; i < stretch; i += 16, bits >>= 16U) {
    const auto part = static_cast<std::uint16_t>(bits);
    // Highway's Compress clears the other lanes, and on Zen that form waits for the one before.
    _mm512_storeu_si512(out, _mm512_mask_compress_epi32(positions.raw, part, positions.raw));
    out += hwy::PopCount(part);
    positions = hn::Add(positions, hn::Set(d, 16));
  }
#else
  const auto write = [&](std::size_t count) HWY_ATTR {
    for (std::size_t i = 0; i < count; ++i) {
      *out++ = base + static_cast<std::uint32_t>(std::countr_zero(bits));
      bits &= bits - 1;
    }
  };
  write(8);
  while (bits != 0) write(6);
#endif
}

void find_tokens(const char* text, std::size_t from, std::size_t to, Marks marks,
                 std::uint32_t* ends, std::uint32_t* line_ends, TokenCounts& counts) {
  const auto [first, second, third] = marks.bytes;
  auto [tokens, lines] = counts;
  for (std::size_t at = from; at < to; at += stretch) {
    hwy::Prefetch(text + at + (16 * stretch));
    std::uint64_t breaks = find(text + at, '\n', '\r');
    std::uint64_t cuts = find(text + at, first, second, third);
    if (marks.squeezed) {
      cuts &= ~(find(text + at - 1, first, second, third, '\n', '\r') | std::uint64_t{at == 0});
    }
    cuts = (cuts | breaks) & first_bits(to - at);
    list_bits(cuts, static_cast<std::uint32_t>(at), ends + tokens);
    breaks &= cuts;
    std::uint32_t* line_end = line_ends + lines;
    lines += hwy::PopCount(breaks);
    // As above, a few too many.
    do {
      for (std::size_t i = 0; i < 3; ++i, breaks &= breaks - 1) {
        const std::uint64_t earlier = cuts & (breaks - 1) & ~breaks;
        *line_end++ = static_cast<std::uint32_t>(tokens + hwy::PopCount(earlier));
      }
    } while (breaks != 0);
    tokens += hwy::PopCount(cuts);
  }
  counts = {tokens, lines};
}

std::optional<std::size_t> paired_records(std::string_view text, char separator) {
  std::size_t whole = 0;
  std::uint64_t was_inside = 0;
  std::uint64_t may_open = 1;
  for (std::size_t at = 0; at < text.size(); at += stretch) {
    const std::uint64_t valid = first_bits(text.size() - at);
    const std::uint64_t quotes = find(&text[at], '"') & valid;
    const std::uint64_t breaks = find(&text[at], '\n', '\r') & valid;
    std::uint64_t inside = quotes;
    for (unsigned shift = 1; shift < stretch; shift *= 2) inside ^= inside << shift;
    inside ^= was_inside;
    // A doubled quote counts as closing the cell and opening it again.
    const std::uint64_t openers = quotes | breaks | find(&text[at], separator);
    if ((quotes & inside & ~((openers << 1U) | may_open)) != 0) return std::nullopt;
    if (separator == '\t' && (breaks & inside) != 0) return std::nullopt;
    if ((breaks & ~inside) != 0) whole = at + std::bit_width(breaks & ~inside);
    was_inside = 0 - (inside >> (stretch - 1));
    may_open = openers >> (stretch - 1);
  }
  return whole;
}

std::size_t find_unread(const double* numbers, std::size_t from, std::size_t to,
                        std::uint32_t* positions) {
  const hn::CappedTag<double, 8> d;
  std::size_t count = 0;
  for (std::size_t at = from; at < to; at += stretch) {
    std::uint64_t found = 0;
    for (std::size_t i = 0; i < stretch; i += hn::Lanes(d)) {
      std::uint64_t bits = 0;
      hn::StoreMaskBits(d, hn::IsNaN(hn::LoadU(d, numbers + at + i)),
                        reinterpret_cast<std::uint8_t*>(&bits));
      found |= bits << i;
    }
    found &= first_bits(to - at);
    if (found == 0) continue;
    list_bits(found, static_cast<std::uint32_t>(at), positions + count);
    count += hwy::PopCount(found);
  }
  return count;
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(find_tokens);
HWY_EXPORT(paired_records);
HWY_EXPORT(find_unread);

void find_tokens(const char* text, std::size_t from, std::size_t to, Marks marks,
                 std::uint32_t* ends, std::uint32_t* line_ends, TokenCounts& counts) {
  HWY_DYNAMIC_DISPATCH(find_tokens)(text, from, to, marks, ends, line_ends, counts);
}

std::optional<std::size_t> paired_records(std::string_view text, char separator) {
  return HWY_DYNAMIC_DISPATCH(paired_records)(text, separator);
}

std::size_t find_unread(const double* numbers, std::size_t from, std::size_t to,
                        std::uint32_t* positions) {
  return HWY_DYNAMIC_DISPATCH(find_unread)(numbers, from, to, positions);
}

}  // namespace rosenblatt::simd
#endif
