#include "simd/shuffle.hpp"

#include <algorithm>
#include <bit>

#include "core/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/shuffle.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

constexpr hn::CappedTag<std::uint32_t, 2 * max_lanes> u32;
constexpr std::size_t word_lanes = hn::MaxLanes(u32);
using Words = hn::Vec<decltype(u32)>;

/// Sixteen well-mixed bits.
HWY_INLINE Words hash(Words half, std::uint32_t key) {
  const Words mixed = (half ^ hn::Set(u32, key)) * hn::Set(u32, 0x9e3779b1U);
  return hn::ShiftRight<16>((mixed ^ hn::ShiftRight<15>(mixed)) * hn::Set(u32, 0x85ebca6bU));
}

HWY_INLINE Words permute(const Shuffle& shuffle, Words slots) {
  const auto bits = static_cast<int>(shuffle.width_bits);
  const Words mask = hn::Set(u32, (1U << shuffle.width_bits) - 1);
  const Words height = hn::Set(u32, shuffle.height);
  Words high = hn::ShiftRightSame(slots, bits);
  Words low = slots & mask;
  for (std::size_t round = 0; round < shuffle.round_keys.size(); round += 2) {
    high += hn::ShiftRight<16>(hash(low, shuffle.round_keys[round]) * height);
    high = hn::Min(high, high - height);
    low = (low + hash(high, shuffle.round_keys[round + 1])) & mask;
  }
  return hn::ShiftLeftSame(high, bits) | low;
}

std::size_t fill_shuffled(const Shuffle& shuffle, std::size_t first, std::size_t count,
                          RowIndex* out) {
  const Shuffle keys = shuffle;
  std::size_t kept = 0;
  for (std::size_t done = 0; done < count; done += word_lanes) {
    const Words mapped = permute(keys, hn::Iota(u32, static_cast<std::uint32_t>(first + done)));
    const std::size_t size = std::min(word_lanes, count - done);
    if (size == word_lanes && hn::AllTrue(u32, mapped < hn::Set(u32, keys.rows))) {
      hn::StoreU(mapped, u32, out + kept);
      kept += word_lanes;
      continue;
    }
    RowIndex rows[word_lanes];
    hn::StoreU(mapped, u32, rows);
    for (std::size_t at = 0; at < size; ++at) {
      out[kept] = rows[at];
      kept += rows[at] < keys.rows ? 1 : 0;
    }
  }
  return kept;
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(fill_shuffled);

Shuffle::Shuffle(std::size_t size, std::uint64_t key) : rows(static_cast<std::uint32_t>(size)) {
  // On a smaller grid, six rounds would favour some orders.
  constexpr std::size_t least_slots = 64;
  const std::size_t least = std::max(size, least_slots);
  width_bits = (static_cast<std::uint32_t>(std::bit_width(least - 1)) + 1) / 2;
  height = static_cast<std::uint32_t>(divide_up(least, std::size_t{1} << width_bits));
  Random random(key);
  for (std::uint32_t& round_key : round_keys) round_key = static_cast<std::uint32_t>(random.next());
}

std::size_t Shuffle::fill(std::size_t first, std::size_t count, RowIndex* out) const {
  return HWY_DYNAMIC_DISPATCH(fill_shuffled)(*this, first, count, out);
}

}  // namespace rosenblatt::simd
#endif
