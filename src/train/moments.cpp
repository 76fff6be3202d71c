// Adds rows to the sums of each feature, with a feature in each vector lane.
#include <algorithm>

#include "train/statistics.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/moments.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

using Feature = Statistics::Feature;

/// The sums of up to as many neighbouring features as `Tag` has lanes.
template <class Tag>
class Moments {
 public:
  using Values = hn::Vec<Tag>;

  HWY_INLINE explicit Moments(std::span<Feature> features)
      : features_(features),
        nonzeros_(gather(&Feature::nonzeros)),
        pivot_(gather(&Feature::pivot)),
        sum_(gather(&Feature::sum)),
        squares_(gather(&Feature::sum_of_squares)),
        lowest_(gather(&Feature::lowest)),
        highest_(gather(&Feature::highest)) {}

  HWY_INLINE void add(Values x) {
    const auto is_zero = x == hn::Zero(tag);
    pivot_ = hn::IfThenElse(hn::AndNot(is_zero, nonzeros_ == hn::Zero(tag)), x, pivot_);
    nonzeros_ += hn::IfThenZeroElse(is_zero, hn::Set(tag, 1));
    const Values offset = hn::IfThenZeroElse(is_zero, x - pivot_);
    sum_ += offset;
    squares_ += offset * offset;
    lowest_ = hn::Min(lowest_, offset);
    highest_ = hn::Max(highest_, offset);
  }

  HWY_INLINE void store() const {
    scatter(nonzeros_, &Feature::nonzeros);
    scatter(pivot_, &Feature::pivot);
    scatter(sum_, &Feature::sum);
    scatter(squares_, &Feature::sum_of_squares);
    scatter(lowest_, &Feature::lowest);
    scatter(highest_, &Feature::highest);
  }

 private:
  static constexpr Tag tag{};

  [[nodiscard]] HWY_INLINE Values gather(double Feature::* member) const {
    double values[hn::MaxLanes(tag)] = {};
    for (std::size_t j = 0; j < features_.size(); ++j) values[j] = features_[j].*member;
    return hn::LoadU(tag, values);
  }

  HWY_INLINE void scatter(Values from, double Feature::* member) const {
    double values[hn::MaxLanes(tag)];
    hn::StoreU(from, tag, values);
    for (std::size_t j = 0; j < features_.size(); ++j) features_[j].*member = values[j];
  }

  std::span<Feature> features_;
  Values nonzeros_;
  Values pivot_;
  Values sum_;
  Values squares_;
  Values lowest_;
  Values highest_;
};

/// Lanes past the last feature take in whatever follows the row, and are not stored.
void add_dense(const Block& block, std::span<Feature> features) {
  for (std::size_t j = 0; j < block.features; j += lanes) {
    Moments<decltype(f64)> moments(features.subspan(j, std::min(lanes, block.features - j)));
    for (std::size_t i = 0; i < block.size; ++i) moments.add(load(block.row_values[i] + j));
    moments.store();
  }
}

void add_sparse(const Block& block, std::span<Feature> features) {
  using One = hn::CappedTag<double, 1>;
  for (std::size_t i = 0; i < block.size; ++i) {
    const double* value = block.row_values[i];
    for (const std::int32_t j : block.row_indices[i]) {
      Moments<One> moments(features.subspan(j, 1));
      moments.add(hn::Set(One(), *value++));
      moments.store();
    }
  }
}

void add_block(const Block& block, std::span<Feature> features) {
  if (block.form == Form::sparse) return add_sparse(block, features);
  add_dense(block, features);
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(add_block);

void add_moments(const Block& block, std::span<Statistics::Feature> features) {
  HWY_DYNAMIC_DISPATCH(add_block)(block, features);
}

}  // namespace rosenblatt::simd
#endif
