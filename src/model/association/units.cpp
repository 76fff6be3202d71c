// The kernels of association units, compiled for each instruction set.
#include "model/association/units.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/association/units.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

/// A binary search without branches, for several rows at once so that their loads overlap.
void search_cuts(std::span<const double> cuts, const double* values, std::size_t count,
                 std::uint8_t blank, std::uint8_t* levels) {
  std::array<double, 256> padded;
  const std::size_t size = std::bit_ceil(cuts.size() + 1);
  std::fill(std::ranges::copy(cuts, padded.begin()).out, padded.begin() + size,
            std::numeric_limits<double>::infinity());
  constexpr std::size_t together = 8;
  for (std::size_t first = 0; first < count; first += together) {
    std::array<std::size_t, together> below{};
    for (std::size_t half = size / 2; half > 0; half /= 2) {
      ROSENBLATT_UNROLL for (std::size_t i = 0; i < together; ++i) {
        below[i] +=
            half & -static_cast<std::size_t>(values[first + i] > padded[below[i] + half - 1]);
      }
    }
    ROSENBLATT_UNROLL for (std::size_t i = 0; i < together; ++i) {
      levels[first + i] =
          std::isnan(values[first + i]) ? blank : static_cast<std::uint8_t>(below[i] + 1);
    }
  }
}

template <class Tag>
HWY_INLINE auto units_of(Tag tag, std::span<const association::Test> tests,
                         const std::uint8_t* levels, std::size_t stride) {
  auto unit = hn::Zero(tag);
  for (const association::Test test : tests) {
    const auto excess = hn::SaturatedSub(hn::LoadU(tag, levels + (test.binning * stride)),
                                         hn::Set(tag, test.level));
    unit = unit + unit + hn::Min(excess, hn::Set(tag, 1));
  }
  return unit;
}

constexpr hn::CappedTag<std::uint8_t, association::row_padding> u8;

void fire_units(std::span<const association::Test> tests, const association::Levels& levels,
                std::size_t first, std::size_t count, std::uint8_t* units) {
  const std::uint8_t* from = levels.values.data() + first;
  const std::size_t stride = levels.stride;
  for (std::size_t i = 0; i < round_up(count, association::row_padding); i += hn::Lanes(u8)) {
    hn::StoreU(units_of(u8, tests, from + i, stride), u8, units + i);
  }
}

void fire_rows(std::span<const association::Group> groups, const association::Levels& levels,
               std::uint8_t* units) {
  const std::size_t count = groups.size();
  constexpr std::size_t rows = hn::MaxLanes(u8);
  // Four groups are interleaved, so that one store serves them all for a row.
  constexpr std::size_t together = 4;
  std::array<std::uint8_t, together * rows> fired;
  for (std::size_t first = 0; first < levels.rows; first += rows) {
    const std::size_t end = std::min(rows, levels.rows - first);
    const auto of = [&](std::size_t g) HWY_ATTR {
      return units_of(u8, groups[g].tests, levels.values.data() + first, levels.stride);
    };
    std::size_t g = 0;
    for (; g + together <= count; g += together) {
      hn::StoreInterleaved4(of(g), of(g + 1), of(g + 2), of(g + 3), u8, fired.data());
      for (std::size_t i = 0; i < end; ++i)
        std::memcpy(units + ((first + i) * count) + g, &fired[i * together], together);
    }
    for (; g < count; ++g) {
      hn::StoreU(of(g), u8, fired.data());
      for (std::size_t i = 0; i < end; ++i) units[((first + i) * count) + g] = fired[i];
    }
  }
}

void move_weights(std::int32_t* HWY_RESTRICT to, const std::int32_t* HWY_RESTRICT from,
                  std::size_t count, float share) {
  for (std::size_t j = 0; j < count; ++j) {
    to[j] += static_cast<std::int32_t>(share * static_cast<float>(from[j] - to[j]));
  }
}

/// Calls `work` with a tag for the widest vectors that divide a unit's padded weights.
template <class Work>
HWY_INLINE void with_vectors_for(std::size_t padded, Work work) {
  if (padded == 4) return work(hn::CappedTag<std::int32_t, 4>());
  if (padded == 8) return work(hn::CappedTag<std::int32_t, 8>());
  work(hn::CappedTag<std::int32_t, 16>());
}

void sum_row_units(const association::UnitLayout& layout, const std::int32_t* weights,
                   const std::uint8_t* units, std::int32_t* sums) {
  const std::size_t groups = layout.groups;
  const std::size_t stride = layout.group_stride;
  const std::size_t width = layout.unit_stride;
  if (width == 1) {
    // Four chains of plain loads are quicker than a gather.
    std::array<std::int64_t, 4> parts{};
    std::size_t g = 0;
    for (; g + parts.size() <= groups; g += parts.size()) {
      ROSENBLATT_UNROLL for (std::size_t p = 0; p < parts.size(); ++p, weights += stride) {
        parts[p] += weights[units[g + p]];
      }
    }
    for (; g < groups; ++g, weights += stride) parts[0] += weights[units[g]];
    *sums = static_cast<std::int32_t>(parts[0] + parts[1] + parts[2] + parts[3]);
    return;
  }
  with_vectors_for(width, [&](auto tag) HWY_ATTR {
    for (std::size_t k = 0; k < width; k += hn::Lanes(tag)) {
      auto sum = hn::Zero(tag);
      for (std::size_t g = 0; g < groups; ++g) {
        sum += hn::LoadU(tag, weights + (g * stride) + (units[g] * width) + k);
      }
      hn::StoreU(sum, tag, sums + k);
    }
  });
}

void add_group_units(const std::int32_t* weights, std::size_t hyperplanes,
                     const std::uint8_t* units, std::size_t count, std::int32_t* sums) {
  if (hyperplanes == 1) {
    const hn::CappedTag<std::int32_t, 16> tag;
    const hn::Rebind<std::uint8_t, decltype(tag)> bytes;
    for (std::size_t i = 0; i < count; i += hn::Lanes(tag)) {
      const auto unit = hn::PromoteTo(tag, hn::LoadU(bytes, units + i));
      hn::StoreU(hn::LoadU(tag, sums + i) + hn::GatherIndex(tag, weights, unit), tag, sums + i);
    }
    return;
  }
  const std::size_t width = association::padded_hyperplanes(hyperplanes);
  with_vectors_for(width, [&](auto tag) HWY_ATTR {
    for (std::size_t k = 0; k < width; k += hn::Lanes(tag)) {
      for (std::size_t i = 0; i < count; ++i) {
        std::int32_t* sum = sums + (i * width) + k;
        hn::StoreU(hn::LoadU(tag, sum) + hn::LoadU(tag, weights + (units[i] * hyperplanes) + k),
                   tag, sum);
      }
    }
  });
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(search_cuts);
HWY_EXPORT(fire_units);
HWY_EXPORT(fire_rows);
HWY_EXPORT(move_weights);
HWY_EXPORT(sum_row_units);
HWY_EXPORT(add_group_units);

}  // namespace rosenblatt::simd

namespace rosenblatt::association {

using namespace simd;

void Levels::fill(std::size_t position, const Binning& binning, const Cells& cells) {
  const std::span<const double> from = cells.column(binning.variable);
  std::uint8_t* to = &values[position * stride];
  std::fill(to + rows, to + stride, 0);
  if (binning.levels.empty()) {
    HWY_DYNAMIC_DISPATCH(search_cuts)(binning.cuts, from.data(), rows, binning.blank, to);
    return;
  }
  for (std::size_t i = 0; i < rows; ++i) to[i] = level_of(binning, from[i]);
}

void fire(std::span<const Test> tests, const Levels& levels, std::size_t first, std::size_t count,
          std::uint8_t* units) {
  HWY_DYNAMIC_DISPATCH(fire_units)(tests, levels, first, count, units);
}

void fire_by_row(std::span<const Group> groups, const Levels& levels, std::uint8_t* units) {
  HWY_DYNAMIC_DISPATCH(fire_rows)(groups, levels, units);
}

void move_towards(std::int32_t* to, const std::int32_t* from, std::size_t count, float share) {
  HWY_DYNAMIC_DISPATCH(move_weights)(to, from, count, share);
}

std::size_t padded_hyperplanes(std::size_t hyperplanes) {
  return hyperplanes <= 16 ? std::bit_ceil(hyperplanes) : round_up(hyperplanes, 16);
}

UnitLayout::UnitLayout(std::span<const Group> all, std::size_t hyperplanes)
    : groups(all.size()), unit_stride(padded_hyperplanes(hyperplanes)) {
  std::size_t tests = 0;
  for (const Group& group : all) tests = std::max(tests, group.tests.size());
  // The extra cache line keeps the groups' first units from falling into one set of the cache.
  group_stride = (unit_stride << tests) + (cache_line / sizeof(std::int32_t));
}

void sum_units(const UnitLayout& layout, const std::int32_t* weights, const std::uint8_t* units,
               std::int32_t* sums) {
  HWY_DYNAMIC_DISPATCH(sum_row_units)(layout, weights, units, sums);
}

void add_units(const std::int32_t* weights, std::size_t hyperplanes, const std::uint8_t* units,
               std::size_t count, std::int32_t* sums) {
  HWY_DYNAMIC_DISPATCH(add_group_units)(weights, hyperplanes, units, count, sums);
}

}  // namespace rosenblatt::association
#endif
