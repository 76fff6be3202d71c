// Finds one hyperplane's next mistake among sparse rows, whose indices may come in any order.
#if defined(ROSENBLATT_SPARSE_SCAN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROSENBLATT_SPARSE_SCAN_INL
#undef ROSENBLATT_SPARSE_SCAN_INL
#else
#define ROSENBLATT_SPARSE_SCAN_INL
#endif

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/vector-inl.hpp"
#include "linalg/block.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {

/// Sums each row in vectors, and with it the magnitudes of its terms. The plain sum lies within a
/// small share of those.
class SparseScan {
 public:
  struct Found {
    std::size_t row;
    double product = 0;
    double tolerance = 0;
  };

  SparseScan(const Block& block, const double* weights, ClassId positive, double margin)
      : indices_(block.row_indices.data()),
        values_(block.row_values.data()),
        labels_(block.labels.data()),
        ahead_(block.fetch_ahead),
        weights_(weights),
        positive_(positive),
        margin_(margin),
        rounding_(static_cast<double>(block.features + 8) * 4 *
                  std::numeric_limits<double>::epsilon()) {}

  /// The first row in `[from, to)` that is not clearly past the margin, or else `to`.
  template <bool FetchesWeights>
  [[nodiscard]] HWY_INLINE Found next(std::size_t from, std::size_t to, double bias) const {
    const double slack = ((std::abs(bias) + std::abs(margin_)) * rounding_) + 1e-290;
    for (std::size_t i = from; i < to; ++i) {
      const std::size_t next = std::min(i + ahead_, to - 1);
      const SparseRow later{indices_[next], values_[next]};
      if constexpr (FetchesWeights)
        prefetch_each(weights_, 1, indices_[std::min(i + divide_up(ahead_, 4), to - 1)]);
      double magnitude = 0;
      const double product = dot({indices_[i], values_[i]}, later, magnitude);
      const double tolerance = (magnitude * rounding_) + slack;
      const double sign = signs[labels_[i] == positive_ ? 1 : 0];
      // Near overflow nothing is trusted.
      if (!(magnitude < 1e300)) [[unlikely]]
        return {i, product, HUGE_VAL};
      if (!(sign * (product + bias) > margin_ + tolerance)) return {i, product, tolerance};
    }
    return {to};
  }

 private:
  /// Each decision waits for its sign, and a lookup is quicker than `sign_of`.
  static constexpr double signs[] = {-1, 1};

  /// `at` need not lie within the row.
  HWY_INLINE static void fetch(SparseRow row, std::size_t at) {
    prefetch_past(row.indices.data(), at, 1);
    prefetch_past(row.values, at, 1);
  }

  /// From single loads, which outrun the processor's own gather.
  template <class D>
  [[nodiscard]] HWY_INLINE hn::Vec<D> gather(D d, const std::int32_t* indices) const {
    if constexpr (hn::MaxLanes(d) == 1) {
      return hn::LoadU(d, weights_ + *indices);
    } else if constexpr (hn::MaxLanes(d) == 2) {
      std::uint64_t both = 0;
      std::memcpy(&both, indices, sizeof both);
      const double pair[] = {weights_[both & 0xffff'ffffU], weights_[both >> 32U]};
      return hn::LoadU(d, pair);
    } else {
      constexpr hn::Half<D> half;
      return Combine(d, gather(half, indices + hn::MaxLanes(half)), gather(half, indices));
    }
  }

  /// Fetches the `later` row a line at a time between its own loads. A burst of requests would
  /// stall those, and a loop of its own would end in one more mispredicted branch.
  [[nodiscard]] HWY_INLINE double dot(SparseRow row, SparseRow later, double& magnitude) const {
    const std::int32_t* indices = row.indices.data();
    const std::size_t size = row.indices.size();
    fetch(later, later.indices.size() - 1);
    if (size < lanes) {
      fetch(later, 0);
      double sum = 0;
      for (std::size_t at = 0; at < size; ++at) {
        const double term = weights_[indices[at]] * row.values[at];
        sum += term;
        magnitude += std::abs(term);
      }
      return sum;
    }
    Vector sums = hn::Zero(f64);
    Vector magnitudes = hn::Zero(f64);
    const std::size_t last = size - lanes;
    std::size_t at = 0;
    for (; at < last; at += lanes) {
      fetch(later, at);
      const Vector terms = gather(f64, indices + at) * load(row.values + at);
      sums += terms;
      magnitudes += hn::Abs(terms);
    }
    fetch(later, at);
    // The last vector overlaps the one before.
    const Vector terms = hn::IfThenZeroElse(hn::FirstN(f64, (at - last) % lanes),
                                            gather(f64, indices + last) * load(row.values + last));
    magnitude = sum_of_lanes(magnitudes + hn::Abs(terms));
    return sum_of_lanes(sums + terms);
  }

  const std::span<const std::int32_t>* indices_;
  const double* const* values_;
  const ClassId* labels_;
  std::size_t ahead_;
  const double* weights_;
  ClassId positive_;
  double margin_;
  double rounding_;
};

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
