// Loads a block in the `compact` form.
#if defined(ROSENBLATT_LOAD_COMPACT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROSENBLATT_LOAD_COMPACT_INL
#undef ROSENBLATT_LOAD_COMPACT_INL
#else
#define ROSENBLATT_LOAD_COMPACT_INL
#endif

#include <algorithm>
#include <type_traits>

#include "linalg/compact_rows.hpp"
#include "linalg/load_dense-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {

template <class T, class Element>
void load_compact(const DenseView<T>& data, const LoadHints& hints,
                  const CompactRows::Elements<Element>& elements, Block& block) {
  const std::size_t size = block.size;
  const std::size_t padded = round_up(data.columns, max_lanes);
  block.data_rows = data.rows;
  block.values.resize(padded);
  block.row_values.resize(size);

  DenseView<Element> view{elements.copy.data(), data.rows, data.columns};
  if constexpr (std::is_same_v<T, Element>) view = data;
  const bool fetches = hints.fetcher == Fetcher::loader;
  const bool leaves = hints.fetcher == Fetcher::consumer;
  block.fetch_ahead = leaves ? rows_ahead(data.columns * sizeof(Element)) : 0;
  block.compact_rows.resize(size + Block::window);
  block.scales.resize(size + Block::window);
  block.lengths.resize(size + Block::window);
  const RowIndex* rows = block.rows.data();
  const CompactRows::Summary* summaries = hints.compact->summaries.data();
  const void** HWY_RESTRICT starts = block.compact_rows.data();
  float* HWY_RESTRICT scales = block.scales.data();
  float* HWY_RESTRICT lengths = block.lengths.data();
  ClassId* HWY_RESTRICT labels = block.labels.data();
  const auto take = [&](std::size_t i, std::size_t row) HWY_ATTR {
    starts[i] = view.values + (row * view.stride);
    scales[i] = summaries[row].scale.value();
    lengths[i] = summaries[row].length.value();
    labels[i] = summaries[row].label;
  };
  if (block.contiguous && view.stride == view.columns) {
    for (std::size_t i = 0, first = rows[0]; i < size; ++i) take(i, first + i);
    if (fetches) touch(view.values + (rows[0] * view.stride), size * view.stride);
  } else {
    const RowFetcher<Element> fetch(view, view.columns, block, fetches);
    constexpr std::size_t ahead = 32;
    for (std::size_t i = 0; i < size; ++i) {
      if (i + ahead < size) hwy::Prefetch(summaries + rows[i + ahead]);
      if (fetches) touch(fetch(i), view.columns);
      take(i, rows[i]);
    }
  }
  std::fill_n(starts + size, Block::window, starts[size - 1]);
  std::fill_n(scales + size, Block::window, 0.0F);
  std::fill_n(lengths + size, Block::window, 0.0F);
}

template <class T>
void load_values(const DenseView<T>& data, const Transform& transform, const LoadHints& hints,
                 Block& block) {
  if (block.form == Form::rows) return load_rows(data, transform, hints, block);
  std::visit([&](auto& elements) { load_compact(data, hints, elements, block); },
             hints.compact->elements);
}

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
