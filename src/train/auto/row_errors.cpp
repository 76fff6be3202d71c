// Rows' errors and odds, a vector at a time. Each lane works alone, so the bits are the same on
// every instruction set.
#include "train/auto/row_errors.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/auto/row_errors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::association::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> f32;
constexpr hn::Rebind<std::int32_t, decltype(f32)> i32;
constexpr hn::Rebind<std::uint32_t, decltype(f32)> u32;
constexpr std::size_t lanes = hn::MaxLanes(f32);

std::uint64_t errors_of(ClassOdds odds, const ClassId* labels, ClassId positive,
                        const float* weights, float* errors, std::int32_t* sizes) {
  for (std::size_t i = 0; i < odds.rows; i += lanes) {
    const auto own = hn::RebindMask(f32, hn::LoadU(i32, labels + i) == hn::Set(i32, positive));
    const auto error = hn::IfThenElseZero(own, hn::Set(f32, 1)) -
                       (hn::LoadU(f32, odds.odds + i) / hn::LoadU(f32, odds.totals + i));
    const auto size = hn::Min(hn::Abs(error) * hn::LoadU(f32, weights + i), hn::Set(f32, 1000));
    hn::StoreU(error, f32, errors + i);
    hn::StoreU(hn::ConvertTo(i32, size * hn::Set(f32, 1 / error_unit)), i32, sizes + i);
  }
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < odds.rows; ++i) total += static_cast<std::uint32_t>(sizes[i]);
  return total;
}

std::size_t rows_by_size(const std::int32_t* sizes, std::size_t rows, std::int32_t gap,
                         std::uint32_t start, RowIndex* drawn) {
  // Multiples of the golden ratio spread over the unit interval more evenly than random numbers.
  constexpr std::uint32_t golden = 0x9E3779B9;
  const auto scale = hn::Set(f32, static_cast<float>(gap) * 0x1p-24F);
  auto row = hn::Iota(u32, 0);
  auto phase = (row * hn::Set(u32, golden)) + hn::Set(u32, start);
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows; i += lanes) {
    const auto bar = hn::ConvertTo(f32, hn::BitCast(i32, hn::ShiftRight<8>(phase))) * scale;
    const auto passes = hn::ConvertTo(f32, hn::LoadU(i32, sizes + i)) > bar;
    count += hn::CompressStore(row, hn::RebindMask(u32, passes), u32, drawn + count);
    row += hn::Set(u32, lanes);
    phase += hn::Set(u32, static_cast<std::uint32_t>(lanes) * golden);
  }
  return count;
}

void scaled_odds(ClassOdds odds, const std::uint8_t* units, const float* factors) {
  const hn::Rebind<std::uint8_t, decltype(f32)> u8;
  for (std::size_t i = 0; i < odds.rows; i += lanes) {
    const auto factor = hn::GatherIndex(f32, factors, hn::PromoteTo(i32, hn::LoadU(u8, units + i)));
    const auto before = hn::LoadU(f32, odds.odds + i);
    const auto total = hn::LoadU(f32, odds.totals + i);
    // The limits keep floats from overflowing, and the other classes' odds from cancelling to 0.
    const auto after = hn::Min(hn::Max(before * factor, hn::Set(f32, 1e-9F)), hn::Set(f32, 1e9F));
    hn::StoreU(hn::Max(total - before, total * hn::Set(f32, 1e-6F)) + after, f32, odds.totals + i);
    hn::StoreU(after, f32, odds.odds + i);
  }
}

}  // namespace
}  // namespace rosenblatt::association::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::association {

HWY_EXPORT(errors_of);
HWY_EXPORT(rows_by_size);
HWY_EXPORT(scaled_odds);

std::uint64_t find_errors(ClassOdds odds, const ClassId* labels, ClassId positive,
                          const float* weights, float* errors, std::int32_t* sizes) {
  return HWY_DYNAMIC_DISPATCH(errors_of)(odds, labels, positive, weights, errors, sizes);
}

std::size_t draw_by_size(const std::int32_t* sizes, std::size_t rows, std::int32_t gap,
                         std::uint32_t start, RowIndex* drawn) {
  return HWY_DYNAMIC_DISPATCH(rows_by_size)(sizes, rows, gap, start, drawn);
}

void scale_odds(ClassOdds odds, const std::uint8_t* units, const float* factors) {
  HWY_DYNAMIC_DISPATCH(scaled_odds)(odds, units, factors);
}

}  // namespace rosenblatt::association
#endif
