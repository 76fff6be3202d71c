#include "simd/moments.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/moments.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

/// The sums of as many neighbouring features as `Tag` has lanes.
template <class Tag>
class Moments {
 public:
  using Values = hn::Vec<Tag>;

  HWY_INLINE Moments(const Statistics& from, std::size_t j)
      : nonzeros_(hn::LoadU(tag, &from.nonzeros[j])),
        pivot_(hn::LoadU(tag, &from.pivot[j])),
        sum_(hn::LoadU(tag, &from.sum[j])),
        squares_(hn::LoadU(tag, &from.sum_of_squares[j])),
        largest_(hn::LoadU(tag, &from.largest[j])) {}

  HWY_INLINE void add(Values x) {
    const auto is_zero = x == hn::Zero(tag);
    pivot_ = hn::IfThenElse(hn::AndNot(is_zero, nonzeros_ == hn::Zero(tag)), x, pivot_);
    nonzeros_ += hn::IfThenZeroElse(is_zero, hn::Set(tag, 1));
    const Values offset = hn::IfThenZeroElse(is_zero, x - pivot_);
    sum_ += offset;
    squares_ += offset * offset;
    largest_ = hn::Max(largest_, hn::Abs(x));
  }

  HWY_INLINE void store(Statistics& to, std::size_t j) const {
    hn::StoreU(nonzeros_, tag, &to.nonzeros[j]);
    hn::StoreU(pivot_, tag, &to.pivot[j]);
    hn::StoreU(sum_, tag, &to.sum[j]);
    hn::StoreU(squares_, tag, &to.sum_of_squares[j]);
    hn::StoreU(largest_, tag, &to.largest[j]);
  }

 private:
  static constexpr Tag tag{};
  Values nonzeros_;
  Values pivot_;
  Values sum_;
  Values squares_;
  Values largest_;
};

void add_dense(const Block& block, Statistics& statistics) {
  constexpr std::size_t band = 16;
  for (std::size_t first = 0; first < block.size; first += band) {
    const std::size_t last = std::min(first + band, block.size);
    for (std::size_t j = 0; j < block.features; j += lanes) {
      const Mask inside = hn::FirstN(f64, std::min(lanes, block.features - j));
      Moments<decltype(f64)> moments(statistics, j);
      for (std::size_t i = first; i < last; ++i) {
        moments.add(hn::IfThenElseZero(inside, load(block.row_values[i] + j)));
      }
      moments.store(statistics, j);
    }
  }
}

void add_sparse(const Block& block, Statistics& statistics) {
  using One = hn::CappedTag<double, 1>;
  for (std::size_t at = 0; at < block.starts[block.size]; ++at) {
    Moments<One> moments(statistics, block.indices[at]);
    moments.add(hn::Set(One(), block.values[at]));
    moments.store(statistics, block.indices[at]);
  }
}

void add_block(const Block& block, Statistics& statistics) {
  if (block.form == Form::sparse) return add_sparse(block, statistics);
  add_dense(block, statistics);
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(add_block);

void add_moments(const Block& block, Statistics& statistics) {
  HWY_DYNAMIC_DISPATCH(add_block)(block, statistics);
}

}  // namespace rosenblatt::simd
#endif
