// Multiplies rows by a panel of weight vectors, a register tile at a time.
#include "linalg/panel.hpp"

#include "data/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/panel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

/// The sums of `Rows` rows with `Vectors` whole vectors of a strip, kept in registers.
template <std::size_t Rows, std::size_t Vectors>
struct Sums {
  HWY_INLINE Sums() {
    ROSENBLATT_UNROLL for (std::size_t at = 0; at < Rows * Vectors; ++at) sums[at] = hn::Zero(f64);
  }

  HWY_INLINE void add(std::size_t row, double value, const double* weights) {
    const Vector x = hn::Set(f64, value);
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
      sums[(row * Vectors) + v] += hn::Load(f64, weights + (v * lanes)) * x;
    }
  }

  HWY_INLINE void store(double* out, std::size_t stride) const {
    ROSENBLATT_UNROLL for (std::size_t at = 0; at < Rows * Vectors; ++at) {
      hn::StoreU(sums[at], f64, out + (at / Vectors * stride) + (at % Vectors * lanes));
    }
  }

  Vector sums[Rows * Vectors];
};

struct Strip {
  const double* weights;
  std::size_t width;
  const double* next;
  std::size_t next_width;
};

template <std::size_t Rows, std::size_t Vectors, class T>
HWY_INLINE void strip_tile(const DenseView<T>& data, std::size_t first, Strip strip, double* out,
                           std::size_t stride) {
  Sums<Rows, Vectors> sums;
  const T* x = data.values + (first * data.stride);
  // Successive tiles take turns to ask for the next strip, which follows this one in memory.
  const double* upcoming = strip.next + (first / Rows % 3 * strip.next_width / 3);
  for (std::size_t j = 0; j < data.columns; ++j) {
    hwy::Prefetch(upcoming + (j * strip.next_width));
    ROSENBLATT_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      sums.add(r, x[(r * data.stride) + j], strip.weights + (j * strip.width));
    }
  }
  sums.store(out + (first * stride), stride);
}

template <std::size_t Vectors, class T>
void dot_strip(const DenseView<T>& data, Strip strip, double* out, std::size_t stride) {
  constexpr std::size_t tile = many_registers ? 8 : 4;
  std::size_t i = 0;
  for (; i + tile <= data.rows; i += tile) strip_tile<tile, Vectors>(data, i, strip, out, stride);
  for (; i + 3 <= data.rows; i += 3) strip_tile<3, Vectors>(data, i, strip, out, stride);
  for (; i < data.rows; ++i) strip_tile<1, Vectors>(data, i, strip, out, stride);
}

template <std::size_t Vectors, class T, class Index>
void dot_strip(const CsrView<T, Index>& data, Strip strip, double* out, std::size_t stride) {
  for (std::size_t i = 0; i < data.rows; ++i) {
    Sums<1, Vectors> sums;
    for (Index at = data.starts[i]; at < data.starts[i + 1]; ++at) {
      sums.add(0, data.values[at], strip.weights + (data.indices[at] * strip.width));
    }
    sums.store(out + (i * stride), 0);
  }
}

template <class View>
void dot_many(const View& data, const Panel& panel, std::size_t first, std::size_t count,
              double* out, std::size_t stride) {
  for (std::size_t k = 0; k < count;) {
    const std::size_t offset = k % Panel::strip_width;
    const std::size_t start = first + k - offset;
    const bool whole_next = start + (2 * Panel::strip_width) <= panel.padded_size();
    const Strip strip{panel.strip_at(start) + offset, panel.width_at(start),
                      panel.strip_at(whole_next ? start + Panel::strip_width : start),
                      whole_next ? Panel::strip_width : 0};
    const std::size_t wanted = divide_up(std::min(count - k, strip.width - offset), lanes);
    const std::size_t vectors = std::min<std::size_t>(wanted, 3);
    if (vectors == 1) dot_strip<1>(data, strip, out + k, stride);
    if (vectors == 2) dot_strip<2>(data, strip, out + k, stride);
    if (vectors == 3) dot_strip<3>(data, strip, out + k, stride);
    k += vectors * lanes;
  }
}

void dot_with_panel(const DataView& rows, const Panel& panel, std::size_t first, std::size_t count,
                    double* out, std::size_t stride) {
  std::visit([&](const auto& view) { dot_many(view, panel, first, count, out, stride); }, rows);
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(dot_with_panel);

void Panel::assign(const DataView& vectors, std::span<const RowIndex> chosen) {
  size_ = chosen.empty() ? row_count(vectors) : chosen.size();
  features_ = column_count(vectors);
  values_.resize(padded_size() * features_);
  for (std::size_t k = 0; k < size_; ++k) {
    const std::size_t start = k - (k % strip_width);
    double* lane = values_.data() + (start * features_) + (k - start);
    const std::size_t width = width_at(start);
    // Clearing a strip just before it is filled leaves it in cache.
    if (k == start) std::fill_n(lane, width * features_, 0.0);
    for_each_value(vectors, chosen.empty() ? k : chosen[k],
                   [=](std::size_t j, double value) { lane[j * width] = value; });
  }
}

void dot_rows(const DataView& rows, const Panel& panel, std::size_t first, std::size_t count,
              double* out, std::size_t stride) {
  HWY_DYNAMIC_DISPATCH(dot_with_panel)(rows, panel, first, count, out, stride);
}

}  // namespace rosenblatt::simd
#endif
