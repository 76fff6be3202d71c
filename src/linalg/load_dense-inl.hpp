// Loads dense rows into a block, as scaled doubles.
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

/// Only a row that is shorter than a vector needs to be read past its end.
template <class T>
HWY_INLINE void convert_row(const T* x, std::size_t count, bool may_overread,
                            const Transform& transform, double* out) {
  const auto convert = [&](const auto* from) HWY_ATTR {
    const double* shift = transform.shift.data();
    const double* factor = transform.factor.data();
    const bool scaled = !transform.empty();
    const auto convert_at = [&](std::size_t j) HWY_ATTR {
      const Vector value = load(from + j);
      hn::StoreU(scaled ? (value - load(shift + j)) * load(factor + j) : value, f64, out + j);
    };
    std::size_t j = 0;
    for (; j + lanes < count; j += lanes) convert_at(j);
    convert_at(may_overread || j == 0 ? j : count - lanes);
  };
  if (may_overread || count >= lanes) return convert(x);
  std::fill(std::copy_n(x, count, out), out + lanes, 0.0);
  convert(out);
}

/// Takes in consecutive rows of doubles as one run of memory, but for the last few, which may not
/// be read past their end. Returns how many it took.
HWY_INLINE std::size_t point_at_run(const DenseView<double>& data, bool fetches, Block& block) {
  if (!block.contiguous || data.stride != data.columns) return 0;
  const std::size_t last_few = divide_up(round_up(data.columns, max_lanes), data.columns) - 1;
  const std::size_t count = block.size - std::min(block.size, last_few);
  const double* first = data.values + (block.rows[0] * data.stride);
  const double** loaded = block.row_values.data();
  for (std::size_t i = 0, stride = data.stride; i < count; ++i) loaded[i] = first + (i * stride);
  if (fetches) touch(first, count * data.stride);
  return count;
}

template <class T>
void load_rows(const DenseView<T>& data, const Transform& transform, const LoadHints& hints,
               Block& block) {
  const std::size_t padded = round_up(data.columns, max_lanes);
  // Scattered narrow rows would each take up a cache line or two, and an entry in the TLB.
  const bool packs =
      padded <= 2 * max_lanes && !block.contiguous && hints.fetcher != Fetcher::nobody;
  const bool in_place = std::is_same_v<T, double> && transform.empty() && !packs;
  const bool measure = !hints.radius;
  const bool untouched = in_place && !measure && hints.fetcher == Fetcher::consumer;
  block.fetch_ahead = untouched ? rows_ahead(data.columns * sizeof(T)) : 0;
  block.row_values.resize(block.size + Block::window);
  block.values.resize(block.size * padded);
  const bool fetches = !untouched && hints.fetcher != Fetcher::nobody;
  const std::size_t width =
      in_place ? round_up(data.columns, lanes) : std::max(data.columns, lanes);
  const RowFetcher<T> fetch(data, width, block, fetches);
  const double** loaded = block.row_values.data();
  Vector longest = hn::Zero(f64);
  std::size_t i = 0;
  if constexpr (std::is_same_v<T, double>) {
    if (in_place && !measure) i = point_at_run(data, fetches, block);
  }
  for (const std::size_t size = block.size; i < size; ++i) {
    const T* x = fetch(i);
    if (in_place && fetch.holds(x, padded)) {
      if constexpr (std::is_same_v<T, double>) loaded[i] = x;
      if (fetches && !measure) touch(x, width);
    } else {
      double* copy = block.values.data() + (i * padded);
      convert_row(x, data.columns, data.columns < lanes && fetch.holds(x, padded), transform, copy);
      loaded[i] = copy;
    }
    if (measure) longest = hn::Max(longest, lane_squares(loaded[i], data.columns));
  }
  std::fill_n(loaded + block.size, Block::window, loaded[block.size - 1]);
  block.radius = measure ? length_bound(sum_of_lanes(longest)) : *hints.radius;
}

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
