// Finds the power of ten that makes values whole, and converts them a vector at a time.
#include "workflow/stream/decimal_codes.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "workflow/stream/decimal_codes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

/// Returns whether every value comes back.
template <class Code>
HWY_INLINE bool encode_as(std::span<const double> values, double divisor, std::byte* bytes) {
  // Adding this rounds to a whole number, which is left in the low bits.
  constexpr double rounder = 0x1.8p52;
  const double* HWY_RESTRICT from = values.data();
  auto* HWY_RESTRICT codes = reinterpret_cast<Code*>(bytes);
  std::uint64_t changed = 0;
  for (std::size_t at = 0; at < values.size(); ++at) {
    codes[at] = static_cast<Code>(std::bit_cast<std::int64_t>((from[at] * divisor) + rounder));
    changed |=
        std::bit_cast<std::uint64_t>(codes[at] / divisor) ^ std::bit_cast<std::uint64_t>(from[at]);
  }
  return changed == 0;
}

template <class Code>
HWY_INLINE void decode_as(const DecimalCodes& coded, double* HWY_RESTRICT values) {
  const auto* codes = reinterpret_cast<const Code*>(coded.bytes.data());
  const DecimalCodes::Header header = coded.header;
  for (std::size_t at = 0; at < header.count; ++at) values[at] = codes[at] / header.divisor;
}

bool encode_codes(std::span<const double> values, DecimalCodes& coded) {
  const double divisor = coded.header.divisor;
  coded.bytes.resize(values.size() * coded.header.code_bytes);
  return coded.header.code_bytes == 2
             ? encode_as<std::int16_t>(values, divisor, coded.bytes.data())
             : encode_as<std::int32_t>(values, divisor, coded.bytes.data());
}

void decode_codes(const DecimalCodes& coded, double* values) {
  coded.header.code_bytes == 2 ? decode_as<std::int16_t>(coded, values)
                               : decode_as<std::int32_t>(coded, values);
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt {
namespace simd {

HWY_EXPORT(encode_codes);
HWY_EXPORT(decode_codes);

static bool encode(std::span<const double> values, DecimalCodes& coded) {
  return HWY_DYNAMIC_DISPATCH(encode_codes)(values, coded);
}

static void decode(const DecimalCodes& coded, double* values) {
  HWY_DYNAMIC_DISPATCH(decode_codes)(coded, values);
}

}  // namespace simd

bool DecimalCodes::encode(std::span<const double> values) {
  header.count = values.size();
  if (header.code_bytes != 0 && simd::encode(values, *this)) return true;
  // The first values tell the decimals. If a blank or a longer number follows, there are no codes.
  const auto first = values.first(std::min<std::size_t>(256, values.size()));
  constexpr int most_decimals = 9;
  header.code_bytes = 4;
  header.divisor = 1;
  for (int decimals = 0; decimals < most_decimals && !simd::encode(first, *this); ++decimals)
    header.divisor *= 10;
  for (header.code_bytes = 2; header.code_bytes <= 4; header.code_bytes += 2) {
    if (simd::encode(first, *this) && simd::encode(values, *this)) return true;
  }
  header = {};
  bytes.clear();
  return false;
}

void DecimalCodes::decode(double* values) const { simd::decode(*this, values); }

}  // namespace rosenblatt
#endif
