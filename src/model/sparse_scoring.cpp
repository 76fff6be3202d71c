// Scores rows under a sparse rule. Each hyperplane's sum runs left to right, as in the plain loop.
#include <algorithm>
#include <cmath>
#include <variant>

#include "data/checks.hpp"
#include "data/rows.hpp"
#include "model/scorer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/sparse_scoring.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

void score_sparsely(const SparseRule& rule, const DataView& data, double* out) {
  const std::size_t count = rule.bias.size();
  const std::size_t* starts = rule.starts().data();
  const std::uint32_t* hyperplanes = rule.hyperplanes().data();
  const double* weights = rule.weights().data();
  for (std::size_t row = 0; row < row_count(data); ++row, out += count) {
    std::fill_n(out, count, 0.0);
    for_each_value(data, row, [&](std::size_t j, double x) HWY_ATTR {
      // A feature with no weights would hide such a value.
      if (!std::isfinite(x)) throw NotFinite{};
      hwy::Prefetch(weights + starts[j]);
      hwy::Prefetch(hyperplanes + starts[j]);
    });
    for_each_value(data, row, [&](std::size_t j, double x) HWY_ATTR {
      const std::size_t first = starts[j];
      const std::size_t size = starts[j + 1] - first;
      if (size < count) {
        for (std::size_t at = first; at < first + size; ++at)
          out[hyperplanes[at]] += weights[at] * x;
        return;
      }
      std::size_t k = 0;
      for (const Vector factor = hn::Set(f64, x); k + lanes <= count; k += lanes) {
        hn::StoreU(load(out + k) + (load(weights + first + k) * factor), f64, out + k);
      }
      for (; k < count; ++k) out[k] += weights[first + k] * x;
    });
    for (std::size_t k = 0; k < count; ++k) out[k] += rule.bias[k];
  }
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt {
namespace simd {

HWY_EXPORT(score_sparsely);

static void score_rows(const SparseRule& rule, const DataView& data, double* out) {
  HWY_DYNAMIC_DISPATCH(score_sparsely)(rule, data, out);
}

}  // namespace simd

Scorer sparse_scorer(const SparseRule& rule) {
  const std::size_t count = rule.bias.size();
  return {.hyperplanes = count,
          .stride = count,
          .work_per_value = 16 + (count / 4),
          .chunk_rows = 64,
          .score = [&rule](const DataView& rows, double* out,
                           Buffer<double>& /*scratch*/) { simd::score_rows(rule, rows, out); },
          .weights = rule.weights()};
}

}  // namespace rosenblatt
#endif
