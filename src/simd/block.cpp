#include "simd/block.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/block.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

/// Keeps enough requests in flight to hide the latency of memory.
template <class T>
class RowFetcher {
 public:
  RowFetcher(const DenseView<T>& data, const Block& block, bool scattered)
      : data_(data),
        rows_(block.rows.data()),
        size_(scattered ? block.size : 0),
        span_(std::min(data.columns, bytes_ahead / sizeof(T))),
        ahead_(divide_up(bytes_ahead, (span_ * sizeof(T)) + cache_line)) {
    for (std::size_t i = 0; i < std::min(ahead_, size_); ++i) prefetch(start(i), span_);
  }

  HWY_INLINE const T* operator()(std::size_t i) const {
    if (i + ahead_ < size_) prefetch(start(i + ahead_), span_);
    return start(i);
  }

 private:
  static constexpr std::size_t bytes_ahead = 8192;

  [[nodiscard]] const T* start(std::size_t i) const {
    return data_.values + (rows_[i] * data_.stride);
  }

  DenseView<T> data_;
  const RowIndex* rows_;
  std::size_t size_;
  std::size_t span_;
  std::size_t ahead_;
};

/// The squares of a row's first `count` values, summed within each lane.
HWY_INLINE Vector lane_squares(const double* x, std::size_t count) {
  Vector even = hn::Zero(f64);
  Vector odd = hn::Zero(f64);
  std::size_t j = 0;
  for (; j + (2 * lanes) <= count; j += 2 * lanes) {
    even = hn::MulAdd(load(x + j), load(x + j), even);
    odd = hn::MulAdd(load(x + j + lanes), load(x + j + lanes), odd);
  }
  for (; j < count; j += lanes) {
    const Vector last = hn::IfThenElseZero(hn::FirstN(f64, count - j), load(x + j));
    even = hn::MulAdd(last, last, even);
  }
  return even + odd;
}

template <class T>
HWY_INLINE void convert_row(const T* x, std::size_t count, bool may_overread,
                            const Transform& transform, double* out) {
  const std::size_t padded = round_up(count, lanes);
  if (may_overread) {
    for (std::size_t j = 0; j < padded; j += lanes) hn::Store(load(x + j), f64, out + j);
  } else {
    std::fill(std::copy_n(x, count, out), out + padded, 0.0);
  }
  if (transform.empty()) return;
  const double* shift = transform.shift.data();
  const double* factor = transform.factor.data();
  for (std::size_t j = 0; j < padded; j += lanes) {
    hn::Store((load(out + j) - load(shift + j)) * load(factor + j), f64, out + j);
  }
}

template <class T>
void stage_rows(const DenseView<T>& data, const Transform& transform, bool scattered,
                Block& block) {
  const std::size_t padded = round_up(data.columns, max_lanes);
  const T* end = data.values + ((data.rows - 1) * data.stride) + data.columns;
  block.row_values.resize(block.size);
  block.values.resize(block.size * padded);
  const RowFetcher<T> fetch(data, block, scattered);
  Vector longest = hn::Zero(f64);
  for (std::size_t i = 0; i < block.size; ++i) {
    const T* x = fetch(i);
    const bool may_overread = static_cast<std::size_t>(end - x) >= padded;
    const double* staged = nullptr;
    if constexpr (std::is_same_v<T, double>) {
      if (may_overread && transform.empty()) staged = x;
    }
    if (staged == nullptr) {
      double* copy = block.values.data() + (i * padded);
      convert_row(x, data.columns, may_overread, transform, copy);
      staged = copy;
    }
    block.row_values[i] = staged;
    longest = hn::Max(longest, lane_squares(staged, data.columns));
  }
  block.radius = length_bound(sum_of_lanes(longest));
}

template <std::size_t Width, class T>
void turn_rows(const RowFetcher<T>& fetch, std::size_t columns, Block& block) {
  if constexpr (Width > 0) {
    if (columns != Width) return turn_rows<Width - 1>(fetch, columns, block);
    columns = Width;
  }
  double* HWY_RESTRICT out = block.values.data();
  const std::size_t stride = block.column_stride;
  const std::size_t size = block.size;
  for (std::size_t i = 0; i < size; ++i) {
    const T* x = fetch(i);
    for (std::size_t j = 0; j < columns; ++j) out[(j * stride) + i] = x[j];
  }
}

template <class T>
void stage_columns(const DenseView<T>& data, const Transform& transform, bool scattered,
                   Block& block) {
  // An odd number of cache lines, so that the columns do not compete for the same cache sets.
  block.column_stride = round_up(block.size + Block::window, 2 * max_lanes) + max_lanes;
  block.values.resize(data.columns * block.column_stride);
  turn_rows<8>(RowFetcher<T>(data, block, scattered), data.columns, block);
  const std::size_t size = block.size;
  for (std::size_t j = 0; j < data.columns; ++j) {
    double* column = block.values.data() + (j * block.column_stride);
    std::fill_n(column + size, Block::window, 0.0);
    if (transform.empty()) continue;
    const double shift = transform.shift[j];
    const double factor = transform.factor[j];
    for (std::size_t i = 0; i < size; ++i) column[i] = (column[i] - shift) * factor;
  }
}

template <class T>
void stage_values(const DenseView<T>& data, const Transform& transform, bool scattered,
                  Block& block) {
  if (block.form == Form::rows) return stage_rows(data, transform, scattered, block);
  stage_columns(data, transform, scattered, block);
}

template <class From, class To>
HWY_INLINE void convert(const From* HWY_RESTRICT from, std::size_t count, To* HWY_RESTRICT to) {
  for (std::size_t at = 0; at < count; ++at) to[at] = static_cast<To>(from[at]);
}

/// Merges a sparse row with the centred features, which are not 0 once shifted.
template <class T, class Index>
std::size_t append_scaled(const CsrView<T, Index>& data, RowIndex row, const Transform& transform,
                          std::size_t out, Block& block) {
  const auto append = [&](std::uint32_t j, double value) {
    block.indices[out] = j;
    block.values[out++] = value * transform.factor[j];
  };
  Index at = data.starts[row];
  const Index end = data.starts[row + 1];
  const auto index = [&] { return static_cast<std::uint32_t>(data.indices[at]); };
  for (const std::uint32_t centred : transform.centred) {
    for (; at < end && index() < centred; ++at) append(index(), data.values[at]);
    const double value = at < end && index() == centred ? data.values[at++] : 0;
    append(centred, value - transform.shift[centred]);
  }
  for (; at < end; ++at) append(index(), data.values[at]);
  return out;
}

template <class T, class Index>
void stage_values(const CsrView<T, Index>& data, const Transform& transform, bool scattered,
                  Block& block) {
  const RowIndex* rows = block.rows.data();
  const auto length = [&](std::size_t i) -> std::size_t {
    return data.starts[rows[i] + 1] - data.starts[rows[i]];
  };
  std::size_t total = block.size * transform.centred.size();
  for (std::size_t i = 0; i < block.size; ++i) total += length(i);
  block.starts.resize(block.size + 1);
  block.indices.resize(total);
  block.values.resize(total);

  const std::size_t ahead = 1 + (512 * block.size / (total + (16 * block.size)));
  std::size_t fetched = scattered ? 0 : block.size;
  std::size_t out = 0;
  for (std::size_t i = 0; i < block.size; ++i) {
    for (; fetched < std::min(i + ahead + 1, block.size); ++fetched) {
      const std::size_t span = std::min<std::size_t>(length(fetched), 512);
      prefetch(data.indices + data.starts[rows[fetched]], span);
      prefetch(data.values + data.starts[rows[fetched]], span);
    }
    block.starts[i] = out;
    if (transform.empty()) {
      convert(data.indices + data.starts[rows[i]], length(i), block.indices.data() + out);
      convert(data.values + data.starts[rows[i]], length(i), block.values.data() + out);
      out += length(i);
    } else {
      out = append_scaled(data, rows[i], transform, out, block);
    }
  }
  block.starts[block.size] = out;
}

template <class T>
void gather(std::span<const T> from, const Block& block, T* HWY_RESTRICT to) {
  const RowIndex* rows = block.rows.data();
  const std::size_t size = block.size;
  for (std::size_t i = 0; i < size; ++i) to[i] = from[rows[i]];
}

void stage_block(const Examples& examples, const Transform& transform, bool scattered,
                 Block& block) {
  block.features = column_count(examples.data);
  block.labels.resize(block.size + Block::window);
  if (!examples.labels.empty()) gather(examples.labels, block, block.labels.data());
  std::fill_n(block.labels.data() + block.size, Block::window, 0);
  block.sample_weights.resize(examples.sample_weights.empty() ? 0 : block.size);
  if (!block.sample_weights.empty()) {
    gather(examples.sample_weights, block, block.sample_weights.data());
  }
  std::visit([&](const auto& view) { stage_values(view, transform, scattered, block); },
             examples.data);
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(stage_block);

Transform::Transform(const Scaling& scaling) {
  shift.assign(round_up(scaling.shift.size(), max_lanes), 0.0);
  factor.assign(shift.size(), 0.0);
  std::ranges::copy(scaling.shift, shift.begin());
  std::ranges::copy(scaling.factor, factor.begin());
  for (std::size_t j = 0; j < shift.size(); ++j) {
    if (shift[j] != 0) centred.push_back(static_cast<std::uint32_t>(j));
  }
}

void stage(const Examples& examples, const Transform& transform, bool scattered, Block& block) {
  if (block.size > 0) HWY_DYNAMIC_DISPATCH(stage_block)(examples, transform, scattered, block);
}

}  // namespace rosenblatt::simd
#endif
