// Products with the rows of a block in the `sparse` form.
#if defined(ROSENBLATT_SPARSE_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROSENBLATT_SPARSE_ROWS_INL
#undef ROSENBLATT_SPARSE_ROWS_INL
#else
#define ROSENBLATT_SPARSE_ROWS_INL
#endif

#include <algorithm>
#include <cmath>

#include "base/vector-inl.hpp"
#include "train/learners/update_loop.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {

/// The counterpart of DenseRows. Sorted rows are summed the plain way, and need no tolerance.
/// With unsorted ones, a hyperplane's `length` bounds its largest weight.
///
/// With `Alone`, each hyperplane lies in one piece, and scores and tolerances come from a
/// `SparseScan` instead.
template <bool Alone>
class SparseRows {
 public:
  static constexpr bool sparse = true;
  static constexpr std::size_t tile_rows = 1;

  SparseRows(const Block& block, Weights& weights)
      : block_(block),
        bounds_(block.unsorted.value_or(RowBounds{})),
        indices_(block.row_indices.data()),
        values_(block.row_values.data()),
        stored_(weights.stored.data()),
        layout_(weights.layout) {
    // Known at compile time, this spares a multiplication for each entry.
    if constexpr (Alone) layout_.width = 1;
  }

  HWY_INLINE void fetch(std::size_t i) const {
    prefetch(indices_[i].data(), indices_[i].size());
    prefetch(values_[i], indices_[i].size());
  }

  /// Prefetches what row i needs of `array`, in the strip that holds hyperplane k.
  HWY_INLINE void fetch_weights(std::size_t i, std::size_t k, const double* array) const {
    prefetch_each(array + layout_.at(k - (k % layout_.width), 0), layout_.width, indices_[i]);
  }

  [[nodiscard]] HWY_INLINE double dot(std::size_t i, std::size_t k) const {
    return dot_in_order({indices_[i], values_[i]}, stored_ + layout_.at(k, 0));
  }

  [[nodiscard]] HWY_INLINE bool scores_are_plain() const { return !Alone && !block_.unsorted; }

  [[nodiscard]] HWY_INLINE double plain_dot(std::size_t i, std::size_t k) const {
    return dot_in_order(block_.sorted_row(i), stored_ + layout_.at(k, 0));
  }

  /// The hyperplanes must share a strip, unless each has its own.
  HWY_INLINE void dot_tile(std::size_t i, std::size_t /*count*/,
                           std::span<const std::uint32_t> hyperplanes, double* out,
                           std::size_t /*stride*/) const {
    if (layout_.width == 1) {
      for (std::size_t g = 0; g < hyperplanes.size(); ++g) out[g] = dot(i, hyperplanes[g]);
      return;
    }
    const bool gapless = hyperplanes.back() + 1 - hyperplanes.front() == hyperplanes.size();
    for (std::size_t g = 0; g < hyperplanes.size();) {
      const std::size_t first = hyperplanes[g];
      double sums[most_vectors * lanes];
      const std::size_t count = std::min(hyperplanes.back() + 1 - first, most_vectors * lanes);
      dot_neighbours<most_vectors, lanes>(i, first, count, gapless ? out + g : sums);
      if (gapless) g += most_vectors * lanes;
      for (; g < hyperplanes.size() && hyperplanes[g] < first + (most_vectors * lanes); ++g) {
        out[g] = sums[hyperplanes[g] - first];
      }
    }
  }

  HWY_INLINE void add(std::size_t i, double amount, std::size_t k, double* array) const {
    double* HWY_RESTRICT w = array + layout_.at(k, 0);
    const double* value = values_[i];
    for (const std::int32_t j : indices_[i]) w[j * layout_.width] += amount * *value++;
  }

  template <class Visit>
  HWY_INLINE void for_each_weight(std::size_t i, std::size_t k, Visit visit) const {
    const std::size_t first = layout_.at(k, 0);
    for (const std::int32_t j : indices_[i]) visit(first + (j * layout_.width));
  }

  HWY_INLINE void grow(std::size_t k, Hyperplane& plane, double amount) const {
    if (!block_.unsorted) return;
    plane.length += std::abs(amount) * bounds_.largest;
    // Measuring so seldom costs one read for each update.
    if (++plane.updates_since_measured < block_.features) return;
    const double* w = stored_ + layout_.at(k, 0);
    plane.length = Block::largest_of(w, block_.features, layout_.width);
    plane.updates_since_measured = 0;
  }

  [[nodiscard]] HWY_INLINE double tolerance(const Hyperplane& plane, double margin) const {
    return block_.unsorted ? bounds_.tolerance(plane.length, std::abs(plane.bias) + margin) : 0;
  }

 private:
  static constexpr std::size_t most_vectors = 4;

  [[nodiscard]] HWY_INLINE double dot_in_order(SparseRow row, const double* w) const {
    double sum = 0;
    for (const std::int32_t j : row.indices) sum += w[j * layout_.width] * *row.values++;
    return sum;
  }

  /// `count` hyperplanes from `first` on, one in each lane. The last vector overlaps the one
  /// before, because reading past them would often cost another cache miss.
  template <std::size_t Vectors, std::size_t Lanes>
  void dot_neighbours(std::size_t i, std::size_t first, std::size_t count, double* out) const {
    if constexpr (Vectors > 2) {
      if (count <= (Vectors - 1) * Lanes)
        return dot_neighbours<Vectors - 1, Lanes>(i, first, count, out);
    } else if constexpr (Lanes > 1) {
      if (count <= Lanes) return dot_neighbours<Vectors, Lanes / 2>(i, first, count, out);
    }
    constexpr hn::CappedTag<double, Lanes> tag;
    const auto offset = [count](std::size_t v) {
      return v + 1 < Vectors ? v * Lanes : count - Lanes;
    };
    hn::Vec<decltype(tag)> sums[Vectors];
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) sums[v] = hn::Zero(tag);
    const double* value = values_[i];
    const double* plane = stored_ + layout_.at(first, 0);
    for (const std::int32_t j : indices_[i]) {
      const double* w = plane + (j * layout_.width);
      const auto x = hn::Set(tag, *value++);
      ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
        sums[v] += hn::LoadU(tag, w + offset(v)) * x;
      }
    }
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
      hn::StoreU(sums[v], tag, out + offset(v));
    }
  }

  const Block& block_;
  RowBounds bounds_;
  const std::span<const std::int32_t>* indices_;
  const double* const* values_;
  const double* stored_;
  WeightLayout layout_;
};

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
