// p_k = exp(z_k - max z) / sum_j exp(z_j - max z), summed left to right.
#include "linalg/vectors.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/softmax.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/exp-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

void exps_of_minus(std::span<double> values) {
  constexpr std::size_t vectors = 4;
  constexpr std::size_t step = vectors * lanes;
  const auto replace = [](double* at) HWY_ATTR {
    Vector x[vectors];
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < vectors; ++v) x[v] = load(at + (v * lanes));
    exp_of_minus(x);
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < vectors; ++v) {
      hn::StoreU(x[v], f64, at + (v * lanes));
    }
  };
  for (; values.size() >= step; values = values.subspan(step)) replace(values.data());
  std::array<double, step> padded{};
  std::ranges::copy(values, padded.begin());
  replace(padded.data());
  std::copy_n(padded.begin(), values.size(), values.begin());
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(exps_of_minus);

void softmax_rows(std::span<double> values, std::size_t width) {
  for (std::size_t at = 0; at < values.size(); at += width) {
    const std::span<double> row = values.subspan(at, width);
    double largest = row[0];
    for (const double z : row) largest = std::max(largest, z);
    for (double& z : row) z = largest - z;
  }
  HWY_DYNAMIC_DISPATCH(exps_of_minus)(values);
  for (std::size_t at = 0; at < values.size(); at += width) {
    const std::span<double> row = values.subspan(at, width);
    const double total = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& power : row) power /= total;
  }
}

}  // namespace rosenblatt::simd
#endif
