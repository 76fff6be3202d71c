// Loads dense rows into a block, in the `rows` or the `columns` form.
#if defined(ROSENBLATT_LOAD_DENSE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROSENBLATT_LOAD_DENSE_INL
#undef ROSENBLATT_LOAD_DENSE_INL
#else
#define ROSENBLATT_LOAD_DENSE_INL
#endif

#include <algorithm>
#include <type_traits>

#include "base/vector-inl.hpp"
#include "linalg/block.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {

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
void load_rows(const DenseView<T>& data, const Transform& transform, const LoadHints& hints,
               Block& block) {
  const std::size_t padded = round_up(data.columns, max_lanes);
  const bool in_place = std::is_same_v<T, double> && transform.empty();
  const bool measure = !hints.radius;
  const bool untouched = in_place && !measure && hints.fetcher == Fetcher::consumer;
  block.fetch_ahead = untouched ? rows_ahead(data.columns * sizeof(T)) : 0;
  block.row_values.resize(block.size);
  block.values.resize(block.size * padded);
  const bool fetches = !untouched && hints.fetcher != Fetcher::nobody;
  const std::size_t width = round_up(data.columns, lanes);
  const RowFetcher<T> fetch(data, width, block, fetches);
  const double** loaded = block.row_values.data();
  Vector longest = hn::Zero(f64);
  for (std::size_t i = 0, size = block.size; i < size; ++i) {
    const T* x = fetch(i);
    if (in_place && fetch.holds(x, padded)) {
      if constexpr (std::is_same_v<T, double>) loaded[i] = x;
      if (fetches && !measure) touch(x, width);
    } else {
      double* copy = block.values.data() + (i * padded);
      convert_row(x, data.columns, fetch.holds(x, padded), transform, copy);
      loaded[i] = copy;
    }
    if (measure) longest = hn::Max(longest, lane_squares(loaded[i], data.columns));
  }
  block.radius = measure ? length_bound(sum_of_lanes(longest)) : *hints.radius;
}

/// Transposes a square of vectors, by unzipping pairs of them once for each bit of a lane.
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
void load_columns(const DenseView<T>& data, const Transform& transform, const LoadHints& hints,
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
  const RowFetcher<T> fetch(data, width, block, hints.fetcher != Fetcher::nobody && !packed);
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
void load_values(const DenseView<T>& data, const Transform& transform, const LoadHints& hints,
                 Block& block) {
  if (block.form == Form::rows) return load_rows(data, transform, hints, block);
  load_columns(data, transform, hints, block);
}

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
