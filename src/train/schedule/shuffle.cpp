// Evaluates the shuffle's Feistel network for a vector of positions at a time.
#include "train/schedule/shuffle.hpp"

#include <algorithm>
#include <bit>

#include "base/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/schedule/shuffle.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/vector-inl.hpp"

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

/// The rounds form one long chain, so several vectors go through them together.
constexpr std::size_t together = 4;

HWY_INLINE void permute(const Shuffle& shuffle, std::uint32_t first_slot, Words (&rows)[together]) {
  const auto bits = static_cast<int>(shuffle.width_bits);
  const Words mask = hn::Set(u32, (1U << shuffle.width_bits) - 1);
  const Words height = hn::Set(u32, shuffle.height);
  Words high[together];
  Words low[together];
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < together; ++v) {
    const Words slots = hn::Iota(u32, 0) + hn::Set(u32, first_slot + (v * word_lanes));
    high[v] = hn::ShiftRightSame(slots, bits);
    low[v] = slots & mask;
  }
  for (std::size_t round = 0; round < shuffle.round_keys.size(); round += 2) {
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < together; ++v) {
      high[v] += hn::ShiftRight<16>(hash(low[v], shuffle.round_keys[round]) * height);
      high[v] = hn::Min(high[v], high[v] - height);
    }
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < together; ++v) {
      low[v] = (low[v] + hash(high[v], shuffle.round_keys[round + 1])) & mask;
    }
  }
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < together; ++v) {
    rows[v] = hn::ShiftLeftSame(high[v], bits) | low[v];
  }
}

std::size_t fill_shuffled(const Shuffle& shuffle, std::size_t first, std::size_t count,
                          RowIndex* out) {
  const Shuffle keys = shuffle;
  std::size_t kept = 0;
  for (std::size_t done = 0; done < count;) {
    Words mapped[together];
    permute(keys, static_cast<std::uint32_t>(first + done), mapped);
    ROSENBLATT_UNROLL for (const Words rows : mapped) {
      const std::size_t size = std::min(word_lanes, count - done);
      const auto real = hn::And(rows < hn::Set(u32, keys.rows), hn::FirstN(u32, size));
      if (size == word_lanes) {
        hn::StoreU(hn::Compress(rows, real), u32, out + kept);
      } else {
        RowIndex last[word_lanes];
        hn::StoreU(hn::Compress(rows, real), u32, last);
        std::copy_n(last, size, out + kept);
      }
      kept += hn::CountTrue(u32, real);
      done += size;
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
