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

/// Enough rows on their way to hide the latency of memory.
std::size_t rows_ahead(std::size_t row_bytes) { return divide_up(6144, row_bytes + cache_line); }

/// Gives each row's address, having asked for a later row. `width` is all that will be read of a
/// row, even past its end: one cache line left out would stall the reader.
template <class T>
class RowFetcher {
 public:
  RowFetcher(const DenseView<T>& data, std::size_t width, const Block& block, bool fetch)
      : data_(data),
        width_(width),
        rows_(block.rows.data()),
        size_(fetch ? block.size : 0),
        ahead_(rows_ahead(width * sizeof(T))) {
    for (std::size_t i = 0; i < std::min(ahead_, size_); ++i) prefetch(start(i), width_);
  }

  HWY_INLINE const T* operator()(std::size_t i) const {
    if (i + ahead_ < size_) prefetch(start(i + ahead_), width_);
    return start(i);
  }

  /// Whether `count` values from `x` on lie within the data.
  [[nodiscard]] bool holds(const T* x, std::size_t count) const {
    return static_cast<std::size_t>(end_ - x) >= count;
  }

 private:
  [[nodiscard]] const T* start(std::size_t i) const {
    return data_.values + (rows_[i] * data_.stride);
  }

  DenseView<T> data_;
  const T* end_ = data_.values + ((data_.rows - 1) * data_.stride) + data_.columns;
  std::size_t width_;
  const RowIndex* rows_;
  std::size_t size_;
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
  const auto convert = [&](const auto* from) HWY_ATTR {
    const double* shift = transform.shift.data();
    const double* factor = transform.factor.data();
    const bool scaled = !transform.empty();
    for (std::size_t j = 0; j < padded; j += lanes) {
      const Vector value = load(from + j);
      hn::Store(scaled ? (value - load(shift + j)) * load(factor + j) : value, f64, out + j);
    }
  };
  if (may_overread) return convert(x);
  std::fill(std::copy_n(x, count, out), out + padded, 0.0);
  convert(out);
}

template <class T>
void stage_rows(const DenseView<T>& data, const Transform& transform, const Staging& staging,
                Block& block) {
  const std::size_t padded = round_up(data.columns, max_lanes);
  const bool in_place = std::is_same_v<T, double> && transform.empty();
  const bool measure = !staging.radius;
  const bool untouched = in_place && !measure && staging.fetcher == Fetcher::consumer;
  block.fetch_ahead = untouched ? rows_ahead(data.columns * sizeof(T)) : 0;
  block.row_values.resize(block.size);
  block.values.resize(block.size * padded);
  const bool fetches = !untouched && staging.fetcher != Fetcher::nobody;
  const std::size_t width = round_up(data.columns, lanes);
  const RowFetcher<T> fetch(data, width, block, fetches);
  const double** staged = block.row_values.data();
  Vector longest = hn::Zero(f64);
  for (std::size_t i = 0, size = block.size; i < size; ++i) {
    const T* x = fetch(i);
    if (in_place && fetch.holds(x, padded)) {
      if constexpr (std::is_same_v<T, double>) staged[i] = x;
      if (fetches && !measure) touch(x, width);
    } else {
      double* copy = block.values.data() + (i * padded);
      convert_row(x, data.columns, fetch.holds(x, padded), transform, copy);
      staged[i] = copy;
    }
    if (measure) longest = hn::Max(longest, lane_squares(staged[i], data.columns));
  }
  block.radius = measure ? length_bound(sum_of_lanes(longest)) : *staging.radius;
}

/// Turns a square of vectors on its side, by unzipping pairs of them once for each bit of a lane.
HWY_INLINE void transpose([[maybe_unused]] Vector (&square)[lanes]) {
#if HWY_TARGET != HWY_SCALAR
  ROSENBLATT_UNROLL for (std::size_t bit = 1; bit < lanes; bit *= 2) {
    Vector unzipped[lanes];
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < lanes / 2; ++v) {
      unzipped[v] = hn::ConcatEven(f64, square[(2 * v) + 1], square[2 * v]);
      unzipped[v + (lanes / 2)] = hn::ConcatOdd(f64, square[(2 * v) + 1], square[2 * v]);
    }
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < lanes; ++v) square[v] = unzipped[v];
  }
#endif
}

template <class T>
void stage_columns(const DenseView<T>& data, const Transform& transform, const Staging& staging,
                   Block& block) {
  const std::size_t size = block.size;
  const std::size_t columns = data.columns;
  // An odd number of cache lines, so that the columns do not compete for the same cache sets.
  const std::size_t stride = round_up(size + Block::window, 2 * max_lanes) + max_lanes;
  block.column_stride = stride;
  block.values.resize(columns * stride);
  double* out = block.values.data();
  const bool packed = block.contiguous && data.stride == columns;
  const bool by_vectors = 2 * columns > lanes;
  const std::size_t width = by_vectors ? std::max(columns, lanes) : columns;
  const RowFetcher<T> fetch(data, width, block, staging.fetcher != Fetcher::nobody && !packed);
  for (std::size_t i = 0; i < size; i += lanes) {
    const T* x[lanes];
    const T* last = data.values;
    if (packed && i + lanes <= size) {
      constexpr std::size_t ahead = 4096 / sizeof(T);
      const T* first = fetch(i);
      if (fetch.holds(first, ahead + (lanes * columns))) prefetch(first + ahead, lanes * columns);
      ROSENBLATT_UNROLL for (std::size_t r = 0; r < lanes; ++r) last = x[r] = first + (r * columns);
    } else {
      ROSENBLATT_UNROLL for (std::size_t r = 0; r < lanes; ++r) {
        x[r] = fetch(std::min(i + r, size - 1));
        last = std::max(last, x[r]);
      }
    }
    if (!by_vectors || !fetch.holds(last, width)) {
      for (std::size_t j = 0; j < columns; ++j) {
        ROSENBLATT_UNROLL for (std::size_t r = 0; r < lanes; ++r) out[(j * stride) + i + r] =
            x[r][j];
      }
      continue;
    }
    for (std::size_t next = 0; next < columns; next += lanes) {
      const std::size_t j = std::min(next, width - lanes);
      Vector square[lanes];
      ROSENBLATT_UNROLL for (std::size_t r = 0; r < lanes; ++r) square[r] = load(x[r] + j);
      transpose(square);
      ROSENBLATT_UNROLL for (std::size_t c = 0; c < lanes; ++c) {
        if (j + c < columns) hn::Store(square[c], f64, out + ((j + c) * stride) + i);
      }
    }
  }
  for (std::size_t j = 0; j < columns; ++j) {
    double* column = out + (j * stride);
    std::fill_n(column + size, Block::window, 0.0);
    if (transform.empty()) continue;
    const double shift = transform.shift[j];
    const double factor = transform.factor[j];
    for (std::size_t i = 0; i < size; ++i) column[i] = (column[i] - shift) * factor;
  }
}

template <class T>
void stage_values(const DenseView<T>& data, const Transform& transform, const Staging& staging,
                  Block& block) {
  if (block.form == Form::rows) return stage_rows(data, transform, staging, block);
  stage_columns(data, transform, staging, block);
}

template <class From, class To>
HWY_INLINE const To* converted(const From* HWY_RESTRICT from, std::size_t count,
                               To* HWY_RESTRICT to) {
  for (std::size_t at = 0; at < count; ++at) to[at] = static_cast<To>(from[at]);
  return to;
}

template <class Index>
HWY_INLINE void fetch_lookups(const Lookups lookups, const Index* indices, std::size_t count) {
  if (lookups.far) prefetch_each(lookups.first, lookups.stride, std::span(indices, count));
}

/// Merges a sparse row with the centred features, which are not 0 once shifted. Returns its length.
template <class T, class Index>
std::size_t write_scaled(const CsrView<T, Index>& data, RowIndex row, const Transform& transform,
                         std::int32_t* indices, double* values) {
  std::size_t length = 0;
  const auto append = [&](Index j, double value) {
    indices[length] = static_cast<std::int32_t>(j);
    values[length++] = value * transform.factor[j];
  };
  Index at = data.starts[row];
  const Index end = data.starts[row + 1];
  for (const Index centred : transform.centred) {
    for (; at < end && data.indices[at] < centred; ++at) append(data.indices[at], data.values[at]);
    const double value = at < end && data.indices[at] == centred ? data.values[at++] : 0;
    append(centred, value - transform.shift[centred]);
  }
  for (; at < end; ++at) append(data.indices[at], data.values[at]);
  return length;
}

template <class T, class Index>
void stage_values(const CsrView<T, Index>& data, const Transform& transform, const Staging& staging,
                  Block& block) {
  constexpr bool same_types = std::is_same_v<CsrView<T, Index>, CsrView<double, std::int32_t>>;
  const bool in_place = same_types && transform.empty();
  const RowIndex* rows = block.rows.data();
  const std::size_t size = block.size;
  block.row_values.resize(size);
  block.row_indices.resize(size);
  const double** row_values = block.row_values.data();
  std::span<const std::int32_t>* row_indices = block.row_indices.data();
  const auto start = [&](std::size_t i) -> std::size_t { return data.starts[rows[i]]; };
  const auto length = [&](std::size_t i) { return data.starts[rows[i] + 1] - start(i); };

  std::size_t total = size * transform.centred.size();
  for (std::size_t i = 0; i < size; ++i) {
    total += length(i);
    if constexpr (same_types) {
      row_indices[i] = {data.indices + start(i), length(i)};
      row_values[i] = data.values + start(i);
    }
  }
  const std::size_t ahead = rows_ahead(cache_line + (total / size * (sizeof(T) + sizeof(Index))));
  // Rows in one run are a stream that the processor fetches by itself.
  const bool scattered = !block.contiguous && staging.fetcher != Fetcher::nobody;
  const bool left_to_consumer = in_place && staging.fetcher != Fetcher::staging;
  block.fetch_weights = staging.lookups.far && staging.fetcher == Fetcher::consumer;
  block.fetch_ahead = (left_to_consumer && scattered) || block.fetch_weights ? ahead : 0;
  if (left_to_consumer) return;
  if (in_place && !scattered) {
    touch(data.indices + start(0), total);
    touch(data.values + start(0), total);
    return fetch_lookups(staging.lookups, data.indices + start(0), total);
  }

  block.indices.resize(in_place ? 0 : total);
  block.values.resize(in_place ? 0 : total);
  std::size_t fetched = scattered ? 0 : size;
  for (std::size_t i = 0, used = 0; i < size; used += row_indices[i++].size()) {
    for (; fetched < std::min(i + ahead + 1, size); ++fetched) {
      prefetch(data.indices + start(fetched), length(fetched));
      prefetch(data.values + start(fetched), length(fetched));
    }
    if (in_place) {
      touch(data.indices + start(i), length(i));
      touch(data.values + start(i), length(i));
    } else if (transform.empty()) {
      row_indices[i] = {converted(data.indices + start(i), length(i), block.indices.data() + used),
                        length(i)};
      row_values[i] = converted(data.values + start(i), length(i), block.values.data() + used);
    } else {
      const std::size_t next = std::min(i + 1, size - 1);
      fetch_lookups({transform.factor.data(), 1, data.columns}, data.indices + start(next),
                    length(next));
      std::int32_t* indices = block.indices.data() + used;
      double* values = block.values.data() + used;
      row_indices[i] = {indices, write_scaled(data, rows[i], transform, indices, values)};
      row_values[i] = values;
    }
    if (!block.fetch_weights)
      fetch_lookups(staging.lookups, row_indices[i].data(), row_indices[i].size());
  }
}

template <class T>
void gather(std::span<const T> from, const Block& block, T* HWY_RESTRICT to) {
  const RowIndex* rows = block.rows.data();
  const std::size_t size = block.size;
  if (block.contiguous) {
    std::copy_n(&from[rows[0]], size, to);
    return;
  }
  constexpr std::size_t ahead = 48;
  for (std::size_t i = 0; i < size; ++i) {
    if (i + ahead < size) hwy::Prefetch(&from[rows[i + ahead]]);
    to[i] = from[rows[i]];
  }
}

void stage_block(const Examples& examples, const Transform& transform, const Staging& staging,
                 Block& block) {
  block.features = column_count(examples.data);
  block.labels.resize(block.size + Block::window);
  if (!examples.labels.empty()) gather(examples.labels, block, block.labels.data());
  std::fill_n(block.labels.data() + block.size, Block::window, 0);
  block.sample_weights.resize(examples.sample_weights.empty() ? 0 : block.size);
  if (!block.sample_weights.empty()) {
    gather(examples.sample_weights, block, block.sample_weights.data());
  }
  std::visit([&](const auto& view) { stage_values(view, transform, staging, block); },
             examples.data);
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(stage_block);

Transform::Transform(const Scaling& scaling) {
  // As on features of 0 and 1, whose rows can then be used where they lie.
  if (std::ranges::all_of(scaling.factor, [](double value) { return value == 1; }) &&
      std::ranges::all_of(scaling.shift, [](double value) { return value == 0; })) {
    return;
  }
  shift.assign(round_up(scaling.shift.size(), max_lanes), 0.0);
  factor.assign(shift.size(), 0.0);
  std::ranges::copy(scaling.shift, shift.begin());
  std::ranges::copy(scaling.factor, factor.begin());
  for (std::size_t j = 0; j < shift.size(); ++j) {
    if (shift[j] != 0) centred.push_back(static_cast<std::int32_t>(j));
  }
}

void stage(const Examples& examples, const Transform& transform, const Staging& staging,
           Block& block) {
  if (block.size > 0) HWY_DYNAMIC_DISPATCH(stage_block)(examples, transform, staging, block);
}

}  // namespace rosenblatt::simd
#endif
