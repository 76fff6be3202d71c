// Makes the compact form of dense rows, for each instruction set.
#include "linalg/compact_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "linalg/block.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/compact_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/load_dense-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

using Summary = CompactRows::Summary;

/// A bound on a length, from its computed square. Single precision is trusted only in a range where
/// its products can neither overflow nor lose much to underflow.
HWY_INLINE BFloat16 length_from(float square) {
  return BFloat16::at_least(square < 1e24F ? (std::sqrt(square) * 1.01F) + 1e-12F : HUGE_VALF);
}

/// Calls `visit(j, is_new)` for vectors of floats that cover a row. The last may overlap.
template <class Visit>
HWY_INLINE void for_each_vector(std::size_t count, Visit visit) {
  std::size_t j = 0;
  for (; j + float_lanes <= count; j += float_lanes) visit(j, hn::FirstN(f32, float_lanes));
  if (j < count) visit(count - float_lanes, hn::Not(hn::FirstN(f32, j + float_lanes - count)));
}

/// Asks for what a sweep of consecutive rows will soon need.
template <class T>
HWY_INLINE void prefetch_after(const T* x, std::size_t count = float_lanes) {
  prefetch_past(x, 8192 / sizeof(T), count);
}

template <class T>
HWY_INLINE float sum_of_squares(const T* x, std::size_t count) {
  Floats squares = hn::Zero(f32);
  Floats others = hn::Zero(f32);
  for_each_vector(count, [&](std::size_t j, auto is_new) HWY_ATTR {
    prefetch_after(x + j);
    const Floats values = hn::IfThenElseZero(is_new, load_floats(x + j));
    // The two sums take turns. `std::exchange` is not compiled for this target's vectors.
    const Floats sum = hn::MulAdd(values, values, squares);
    squares = others;
    others = sum;
  });
  return hn::GetLane(hn::SumOfLanes(f32, squares + others));
}

/// Copies a row as bytes, which must lose nothing.
template <class T>
HWY_INLINE Summary to_bytes(const T* x, std::size_t count, std::uint8_t* out) {
  constexpr hn::Rebind<std::int32_t, decltype(f64)> i32;
  constexpr hn::Rebind<std::uint8_t, decltype(f64)> u8;
  Vector lost = hn::Zero(f64);
  for (std::size_t next = 0; next < count; next += lanes) {
    const std::size_t j = std::min(next, count - lanes);
    prefetch_after(x + j, lanes);
    const auto bytes = hn::DemoteTo(u8, hn::DemoteTo(i32, load(x + j)));
    hn::StoreU(bytes, u8, out + j);
    lost += hn::Abs(load(x + j) - hn::PromoteTo(f64, hn::PromoteTo(i32, bytes)));
  }
  return {BFloat16::at_least(1),
          length_from(sum_of_lanes(lost) == 0 ? sum_of_squares(out, count) : HUGE_VALF)};
}

/// A row on its way to 16-bit integers.
class Quantizer {
 public:
  Quantizer(std::size_t count, const Transform& transform)
      : count_(count),
        transform_(transform),
        scaled_(round_up(count, max_lanes)),
        floats_(count + float_lanes) {}

  HWY_INLINE void read(const double* x, bool may_overread) {
    if (!transform_.empty()) {
      prefetch_after(x, count_);
      convert_row(x, count_, may_overread, transform_, scaled_.data());
      x = scaled_.data();
    }
    Floats largest = hn::Zero(f32);
    Floats squares = hn::Zero(f32);
    float* slot = floats_.data();
    for_each_vector(count_, [&](std::size_t j, auto is_new) HWY_ATTR {
      prefetch_after(x + j);
      const Floats values = load_floats(x + j);
      hn::Store(values, f32, std::exchange(slot, slot + float_lanes));
      largest = hn::Max(largest, hn::Abs(values));
      squares = hn::MulAdd(hn::IfThenElseZero(is_new, values), values, squares);
    });
    const float most = hn::GetLane(hn::MaxOfLanes(f32, largest));
    scale_ = BFloat16::at_least((most * (1.0F / 32766)) + 1e-20F);
    inverse_ = 1 / scale_.value();
    // An update on a row beyond the limit is shortened, by a factor that only the true row gives.
    const bool shortened = transform_.limit != 0 && most * 1.001 > transform_.limit;
    square_ = shortened ? HUGE_VALF : hn::GetLane(hn::SumOfLanes(f32, squares));
  }

  HWY_INLINE Summary write(std::int16_t* out) const {
    constexpr hn::Rebind<std::int16_t, decltype(f32)> i16;
    const Floats scale = hn::Set(f32, scale_.value());
    const Floats inverse = hn::Set(f32, inverse_);
    Floats errors = hn::Zero(f32);
    const float* slot = floats_.data();
    for_each_vector(count_, [&](std::size_t j, auto is_new) HWY_ATTR {
      const Floats values = hn::Load(f32, std::exchange(slot, slot + float_lanes));
      const auto rounded = hn::NearestInt(values * inverse);
      hn::StoreU(hn::DemoteTo(i16, rounded), i16, out + j);
      const Floats error = hn::NegMulAdd(hn::ConvertTo(f32, rounded), scale, values);
      errors = hn::MulAdd(hn::IfThenElseZero(is_new, error), error, errors);
    });
    constexpr auto per_error = static_cast<float>(1 / relative_error<std::int16_t>);
    const float needed = hn::GetLane(hn::SumOfLanes(f32, errors)) * (per_error * per_error);
    return {scale_, length_from(std::max(square_, needed))};
  }

 private:
  std::size_t count_;
  const Transform& transform_;
  Buffer<double> scaled_;
  Buffer<float> floats_;
  BFloat16 scale_{};
  float inverse_ = 0;
  float square_ = 0;
};

struct Part {
  const Examples& examples;
  const Transform& transform;
  std::size_t first;
  std::size_t end;
  Summary* summaries;
};

template <class T, class Element>
void fill_rows(const DenseView<T>& data, const Part& part, Element* copy) {
  const std::size_t columns = data.columns;
  const auto row = [&](std::size_t i) { return data.values + (i * data.stride); };
  if constexpr (std::is_same_v<T, double> && std::is_same_v<Element, std::int16_t>) {
    // A row's scale takes long to work out, so the next row is read before this one is written.
    std::array<Quantizer, 2> rows{{{columns, part.transform}, {columns, part.transform}}};
    for (std::size_t i = part.first; i <= part.end; ++i) {
      if (i < part.end) rows[i % 2].read(row(i), i + 1 < data.rows);
      if (i > part.first)
        part.summaries[i - 1] = rows[(i - 1) % 2].write(copy + ((i - 1) * columns));
    }
  } else {
    for (std::size_t i = part.first; i < part.end; ++i) {
      if constexpr (std::is_same_v<T, Element>) {
        part.summaries[i] = {BFloat16::at_least(1), length_from(sum_of_squares(row(i), columns))};
      } else if constexpr (std::is_same_v<Element, std::uint8_t>) {
        part.summaries[i] = to_bytes(row(i), columns, copy + (i * columns));
      }
    }
  }
  for (std::size_t i = part.first; i < part.end; ++i) {
    part.summaries[i].label = part.examples.labels[i];
  }
}

void fill_part(const Examples& examples, const Transform& transform, std::size_t first,
               std::size_t end, CompactRows& compact) {
  const Part part{examples, transform, first, end, compact.summaries.data()};
  std::visit(
      [&]<class View>(const View& data, auto& elements) {
        if constexpr (requires { data.stride; }) fill_rows(data, part, elements.copy.data());
      },
      examples.data, compact.elements);
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(fill_part);

void CompactRows::fill(const Examples& examples, const Transform& transform, unsigned threads) {
  // Each worker takes a long run of rows, so that they do not fault on the same huge page.
  const unsigned workers = threads_for(2 * value_count(examples.data), threads);
  const std::size_t rows = summaries.size();
  parallel_for(workers, workers, [&](std::size_t part, unsigned /*worker*/) {
    HWY_DYNAMIC_DISPATCH(fill_part)
    (examples, transform, rows * part / workers, rows * (part + 1) / workers, *this);
  });
}

}  // namespace rosenblatt::simd
#endif
