// Products with the rows of a block in the `sparse` form.
#if defined(ROSENBLATT_SPARSE_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROSENBLATT_SPARSE_ROWS_INL
#undef ROSENBLATT_SPARSE_ROWS_INL
#else
#define ROSENBLATT_SPARSE_ROWS_INL
#endif

#include <algorithm>

#include "simd/learn.hpp"
#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {

/// The counterpart of DenseRows. Loads, not additions, limit a sparse product, so it is always
/// summed the plain way and needs no tolerance.
class SparseRows {
 public:
  static constexpr bool exact = true;
  static constexpr std::size_t tile_rows = 1;

  SparseRows(const Block& block, Weights& weights)
      : indices_(block.row_indices.data()),
        values_(block.row_values.data()),
        stored_(weights.stored.data()),
        line_stride_(weights.line_stride),
        feature_stride_(weights.feature_stride) {}

  HWY_INLINE void fetch(std::size_t i) const {
    prefetch(indices_[i].data(), indices_[i].size());
    prefetch(values_[i], indices_[i].size());
  }

  HWY_INLINE void fetch_weights(std::size_t i, std::size_t k) const {
    for (const std::int32_t j : indices_[i])
      hwy::Prefetch(stored_ + (k * line_stride_) + (j * feature_stride_));
  }

  [[nodiscard]] HWY_INLINE double dot(std::size_t i, std::size_t k) const {
    const double* w = stored_ + (k * line_stride_);
    const double* value = values_[i];
    double sum = 0;
    if (feature_stride_ == 1) {
      for (const std::int32_t j : indices_[i]) sum += w[j] * *value++;
    } else {
      for (const std::int32_t j : indices_[i]) sum += w[j * feature_stride_] * *value++;
    }
    return sum;
  }

  [[nodiscard]] double plain_dot(std::size_t i, std::size_t k) const { return dot(i, k); }

  HWY_INLINE void dot_tile(std::size_t i, std::size_t /*count*/,
                           std::span<const std::uint32_t> lines, double* out,
                           std::size_t /*stride*/) const {
    if (feature_stride_ == 1) {
      for (std::size_t g = 0; g < lines.size(); ++g) out[g] = dot(i, lines[g]);
      return;
    }
    const bool gapless = lines.back() + 1 - lines.front() == lines.size();
    for (std::size_t g = 0; g < lines.size();) {
      const std::size_t first = lines[g];
      alignas(cache_line) double sums[most_vectors * lanes];
      dot_neighbours<most_vectors>(i, first, lines.back() + 1 - first, gapless ? out + g : sums);
      if (gapless) g += most_vectors * lanes;
      for (; g < lines.size() && lines[g] < first + (most_vectors * lanes); ++g) {
        out[g] = sums[lines[g] - first];
      }
    }
  }

  HWY_INLINE void add(std::size_t i, double amount, std::size_t k, double* array) const {
    double* HWY_RESTRICT w = array + (k * line_stride_);
    const double* value = values_[i];
    for (const std::int32_t j : indices_[i]) w[j * feature_stride_] += amount * *value++;
  }

  template <class Visit>
  HWY_INLINE void for_each_weight(std::size_t i, std::size_t k, Visit visit) const {
    for (const std::int32_t j : indices_[i]) visit((k * line_stride_) + (j * feature_stride_));
  }

  void grow(std::size_t /*k*/, Line& /*line*/, double /*amount*/) const {}
  [[nodiscard]] static double tolerance(const Line& /*line*/, double /*margin*/) { return 0; }

 private:
  static constexpr std::size_t most_vectors = 4;

  /// Interleaved hyperplanes from `first` on, one in each lane. Spare lanes read the next feature.
  template <std::size_t Vectors>
  HWY_INLINE void dot_neighbours(std::size_t i, std::size_t first, std::size_t count,
                                 double* out) const {
    if constexpr (Vectors > 1) {
      if (count <= (Vectors - 1) * lanes) return dot_neighbours<Vectors - 1>(i, first, count, out);
    }
    Vector sums[Vectors];
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) sums[v] = hn::Zero(f64);
    const double* value = values_[i];
    for (const std::int32_t j : indices_[i]) {
      const double* w = stored_ + (j * feature_stride_) + first;
      const Vector x = hn::Set(f64, *value++);
      ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
        sums[v] += load(w + (v * lanes)) * x;
      }
    }
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
      hn::Store(sums[v], f64, out + (v * lanes));
    }
  }

  const std::span<const std::int32_t>* indices_;
  const double* const* values_;
  const double* stored_;
  std::size_t line_stride_;
  std::size_t feature_stride_;
};

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
