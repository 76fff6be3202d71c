// Sorts a row by counting, for each index, those below it. That is quadratic, but vectors do it
// without a branch, which beats a comparison sort on all but very long rows.
#include "data/row_sorter.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "data/row_sorter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

constexpr hn::CappedTag<std::int32_t, 2 * max_lanes> i32;
constexpr std::size_t key_lanes = hn::MaxLanes(i32);

/// Ranks up to `Vectors` vectors of keys from `first` on, and returns how many keys that is.
template <std::size_t Vectors>
std::size_t rank_some(std::span<const std::int32_t> keys, std::size_t first, std::int32_t* ranks) {
  if constexpr (Vectors > 1) {
    if (keys.size() - first <= (Vectors - 1) * key_lanes)
      return rank_some<Vectors - 1>(keys, first, ranks);
  }
  hn::Vec<decltype(i32)> own[Vectors];
  hn::Vec<decltype(i32)> below[Vectors];
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
    own[v] = hn::Load(i32, keys.data() + first + (v * key_lanes));
    below[v] = hn::Zero(i32);
  }
  for (const std::int32_t key : keys) {
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
      const auto lower = hn::Set(i32, key) < own[v];
      below[v] = key_lanes == 16 ? hn::IfThenElse(lower, below[v] + hn::Set(i32, 1), below[v])
                                 : below[v] - hn::VecFromMask(i32, lower);
    }
  }
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
    hn::Store(below[v], i32, ranks + first + (v * key_lanes));
  }
  return Vectors * key_lanes;
}

/// Returns false if the keys are too many for this way, or if some are equal.
bool order_by_counting(std::span<const std::int32_t> keys, std::int32_t* ranks,
                       std::uint32_t* order) {
  const std::size_t size = keys.size();
  if (size > 128 * key_lanes) return false;
  for (std::size_t first = 0; first < size;) first += rank_some<4>(keys, first, ranks);
  std::size_t total = 0;
  for (std::uint32_t at = 0; at < size; ++at) {
    order[ranks[at]] = at;
    total += static_cast<std::size_t>(ranks[at]);
  }
  // Each pair of keys that differ adds 1 to the total.
  return 2 * total == size * (size - 1);
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt {
namespace simd {

HWY_EXPORT(order_by_counting);

static bool count_order(std::span<const std::int32_t> keys, std::int32_t* ranks,
                        std::uint32_t* order) {
  return HWY_DYNAMIC_DISPATCH(order_by_counting)(keys, ranks, order);
}

}  // namespace simd

std::span<const std::uint32_t> RowSorter::order_of_keys() {
  const std::size_t size = keys_.size();
  keys_.resize(round_up(size, 2 * simd::max_lanes));
  ranks_.resize(keys_.size());
  order_.resize(size);
  if (simd::count_order({keys_.data(), size}, ranks_.data(), order_.data())) return order_;
  pairs_.resize(size);
  for (std::size_t at = 0; at < size; ++at)
    pairs_[at] = (static_cast<std::uint64_t>(keys_[at]) << 32U) | at;
  std::ranges::sort(pairs_);
  std::ranges::copy(pairs_, order_.begin());
  return order_;
}

SparseRow RowSorter::sorted(SparseRow row) {
  const std::span<const std::uint32_t> positions = order(row.indices);
  values_.resize(positions.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    keys_[i] = row.indices[positions[i]];
    values_[i] = row.values[positions[i]];
  }
  return {{keys_.data(), positions.size()}, values_.data()};
}

}  // namespace rosenblatt
#endif
