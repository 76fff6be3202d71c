// Products of many rows with few weight vectors. They wait for memory, which serves a core best
// when it reads four long streams that lie far apart.
#include "linalg/dot_products.hpp"

#include <algorithm>
#include <array>

#include "linalg/panel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/dot_products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

constexpr std::size_t streams = 4;

/// Each sum is a chain of additions; several rows side by side hide their latency.
template <std::size_t Rows, class T>
HWY_INLINE void dot_tile(const T* x, std::size_t x_stride, std::size_t columns,
                         const double* weights, double* out, std::size_t stride) {
  std::array<double, Rows> sums{};
  for (std::size_t j = 0; j < columns; ++j) {
    ROSENBLATT_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      sums[r] += weights[j] * static_cast<double>(x[(r * x_stride) + j]);
    }
  }
  ROSENBLATT_UNROLL for (std::size_t r = 0; r < Rows; ++r) out[r * stride] = sums[r];
}

template <class T>
void dot_one(const DenseView<T>& data, const double* weights, double* out, std::size_t stride) {
  const std::size_t stripe = data.rows / streams;
  for (std::size_t i = 0; i < stripe; ++i) {
    dot_tile<streams>(data.values + (i * data.stride), stripe * data.stride, data.columns, weights,
                      out + (i * stride), stripe * stride);
  }
  for (std::size_t i = streams * stripe; i < data.rows; ++i) {
    dot_tile<1>(data.values + (i * data.stride), 0, data.columns, weights, out + (i * stride), 0);
  }
}

template <class T, class Index>
void dot_one(const CsrView<T, Index>& data, const double* weights, double* out,
             std::size_t stride) {
  // The weights of rare features are not in cache, and a row's end stops the processor's lookahead.
  constexpr Index ahead = 256;
  const Index last_fetch = data.columns > values_in_own_cache ? data.starts[data.rows] - ahead : 0;
  for (std::size_t i = 0; i < data.rows; ++i) {
    double sum = 0;
    for (Index at = data.starts[i]; at < data.starts[i + 1]; ++at) {
      if (at < last_fetch) hwy::Prefetch(weights + data.indices[at + ahead]);
      sum += weights[data.indices[at]] * static_cast<double>(data.values[at]);
    }
    out[i * stride] = sum;
  }
}

/// Adds the terms of the columns from `left` on to every hyperplane's sums.
template <std::size_t Columns, class T>
HWY_INLINE void add_columns(const ColumnsView<T>& data, std::size_t left, std::size_t first,
                            std::size_t count, std::size_t hyperplanes, const double* weights,
                            double* sums) {
  const std::size_t width = data.columns.size();
  std::array<const T*, Columns> from;
  for (std::size_t c = 0; c < Columns; ++c) from[c] = data.columns[left + c] + first;
  std::size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    Vector x[Columns];
    ROSENBLATT_UNROLL for (std::size_t c = 0; c < Columns; ++c) x[c] = load(from[c] + i);
    for (std::size_t k = 0; k < hyperplanes; ++k) {
      const double* w = &weights[(k * width) + left];
      Vector sum = load(sums + (k * count) + i);
      ROSENBLATT_UNROLL for (std::size_t c = 0; c < Columns; ++c) sum += hn::Set(f64, w[c]) * x[c];
      hn::StoreU(sum, f64, sums + (k * count) + i);
    }
  }
  for (; i < count; ++i) {
    for (std::size_t k = 0; k < hyperplanes; ++k) {
      for (std::size_t c = 0; c < Columns; ++c) {
        sums[(k * count) + i] += weights[(k * width) + left + c] * from[c][i];
      }
    }
  }
}

template <class T>
void sum_columns(const ColumnsView<T>& data, std::size_t first, std::size_t count,
                 std::size_t hyperplanes, const double* weights, double* sums) {
  const std::size_t width = data.columns.size();
  std::fill_n(sums, count * hyperplanes, 0.0);
  std::size_t left = 0;
  for (; left + streams <= width; left += streams) {
    add_columns<streams>(data, left, first, count, hyperplanes, weights, sums);
  }
  for (; left < width; ++left) add_columns<1>(data, left, first, count, hyperplanes, weights, sums);
}

void dot_with_columns(const AnyColumns& columns, std::size_t first, std::size_t count,
                      std::size_t hyperplanes, const double* weights, double* sums) {
  std::visit([&](const auto& view) { sum_columns(view, first, count, hyperplanes, weights, sums); },
             columns);
}

void dot_with_vector(const DataView& rows, const double* weights, double* out, std::size_t stride) {
  std::visit([&](const auto& view) { dot_one(view, weights, out, stride); }, rows);
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(dot_with_columns);
HWY_EXPORT(dot_with_vector);

void dot_columns(const AnyColumns& columns, std::size_t first, std::size_t count,
                 std::size_t hyperplanes, const double* weights, double* sums) {
  HWY_DYNAMIC_DISPATCH(dot_with_columns)(columns, first, count, hyperplanes, weights, sums);
}

void dot_rows(const DataView& rows, const double* weights, double* out, std::size_t stride) {
  HWY_DYNAMIC_DISPATCH(dot_with_vector)(rows, weights, out, stride);
}

}  // namespace rosenblatt::simd
#endif
