// Loads a block's labels, weights and scaled rows, for each instruction set.
#include "linalg/block.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/block.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/load_compact-inl.hpp"
#include "linalg/load_dense-inl.hpp"
#include "linalg/load_sparse-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

template <class T>
void gather(std::span<const T> from, const Block& block, T* HWY_RESTRICT to) {
  const RowIndex* rows = block.rows.data();
  const std::size_t size = block.size;
  if (block.contiguous) {
    std::copy_n(&from[rows[0]], size, to);
    prefetch_past(&from[rows[0]], size, size);
    return;
  }
  constexpr std::size_t ahead = 48;
  for (std::size_t i = 0; i < size; ++i) {
    if (i + ahead < size) hwy::Prefetch(&from[rows[i + ahead]]);
    to[i] = from[rows[i]];
  }
}

void fill_block(const Examples& examples, const Transform& transform, const LoadHints& hints,
                Block& block) {
  block.features = column_count(examples.data);
  block.limit = transform.limit;
  block.labels.resize(block.size + Block::window);
  block.compact = hints.compact;
  block.data = &examples.data;
  block.transform = &transform;
  if (block.form != Form::compact && !examples.labels.empty())
    gather(examples.labels, block, block.labels.data());
  std::fill_n(block.labels.data() + block.size, Block::window, 0);
  block.sample_weights.resize(examples.sample_weights.empty() ? 0 : block.size);
  if (!block.sample_weights.empty()) {
    gather(examples.sample_weights, block, block.sample_weights.data());
  }
  std::visit([&](const auto& view) { load_values(view, transform, hints, block); }, examples.data);
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(fill_block);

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

void load_block(const Examples& examples, const Transform& transform, const LoadHints& hints,
                Block& block) {
  if (block.size > 0) HWY_DYNAMIC_DISPATCH(fill_block)(examples, transform, hints, block);
}

}  // namespace rosenblatt::simd
#endif
