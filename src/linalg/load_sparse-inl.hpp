// Loads sparse rows into a block.
#if defined(ROSENBLATT_LOAD_SPARSE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROSENBLATT_LOAD_SPARSE_INL
#undef ROSENBLATT_LOAD_SPARSE_INL
#else
#define ROSENBLATT_LOAD_SPARSE_INL
#endif

#include <algorithm>
#include <type_traits>

#include "base/vector-inl.hpp"
#include "linalg/block.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {

template <class From, class To>
HWY_INLINE const To* converted(const From* HWY_RESTRICT from, std::size_t count,
                               To* HWY_RESTRICT to) {
  if constexpr (std::is_same_v<From, To>) return from;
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
void load_values(const CsrView<T, Index>& data, const Transform& transform, const LoadHints& hints,
                 Block& block) {
  constexpr bool same_types = std::is_same_v<CsrView<T, Index>, CsrView<double, std::int32_t>>;
  const bool in_place = same_types && transform.empty();
  const RowIndex* rows = block.rows.data();
  const std::size_t size = block.size;
  block.unsorted = transform.unsorted;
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
  const bool scattered = !block.contiguous && hints.fetcher != Fetcher::nobody;
  const bool left_to_consumer = in_place && hints.fetcher != Fetcher::loader;
  block.fetch_weights = hints.lookups.far && hints.fetcher == Fetcher::consumer;
  block.fetch_ahead =
      hints.fetcher == Fetcher::consumer && (in_place || block.fetch_weights) ? ahead : 0;
  if (left_to_consumer) return;
  if (in_place && !scattered) {
    touch(data.indices + start(0), total);
    touch(data.values + start(0), total);
    return fetch_lookups(hints.lookups, data.indices + start(0), total);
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
      const std::size_t next = std::min(i + divide_up(ahead, 4), size - 1);
      fetch_lookups({transform.factor.data(), 1, data.columns}, data.indices + start(next),
                    length(next));
      std::int32_t* indices = block.indices.data() + used;
      double* values = block.values.data() + used;
      row_indices[i] = {indices, write_scaled(data, rows[i], transform, indices, values)};
      row_values[i] = values;
    }
    if (!block.fetch_weights)
      fetch_lookups(hints.lookups, row_indices[i].data(), row_indices[i].size());
  }
}

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
