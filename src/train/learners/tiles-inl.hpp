// Finds one hyperplane's next mistake, a tile of dense rows at a time.
#if defined(ROSENBLATT_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ROSENBLATT_TILES_INL
#undef ROSENBLATT_TILES_INL
#else
#define ROSENBLATT_TILES_INL
#endif

#include <algorithm>
#include <bit>
#include <type_traits>

#include "base/vector-inl.hpp"
#include "linalg/block.hpp"
#include "linalg/compact_rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {

/// On noisy data, a loop that branches on each row's score spends most of its time on mispredicted
/// branches. This scores several rows at once, and finds the first that is not clearly right by
/// counting bits. The update is added to the weights as the next tile, which starts right after
/// that row, loads them.
///
/// Doubles meet the true weights, and may be read past their end. Other elements meet weights in
/// single precision, whose last vector stands for the last features of a row, overlap and all.
template <class Element, std::size_t Lanes = 2 * max_lanes>
class Tiles {
 public:
  static constexpr std::size_t tile_rows = 8;
  static constexpr bool exact = std::is_same_v<Element, double>;
  using Real = std::conditional_t<exact, double, float>;
  using Start = std::conditional_t<exact, const double*, const void*>;
  static constexpr hn::CappedTag<Real, Lanes> real{};
  static constexpr std::size_t width = hn::MaxLanes(real);
  using Reals = hn::Vec<decltype(real)>;

  Tiles(const Block& block, const Start* starts, ClassId positive, Real* weights)
      : starts_(starts),
        labels_(block.labels.data()),
        weights_(weights),
        features_(block.features),
        body_((features_ - 1) / width * width),
        last_(exact ? body_ : features_ - width),
        is_feature_(exact ? hn::FirstN(real, features_ - body_)
                          : hn::Not(hn::FirstN(real, body_ - last_))),
        positive_(positive),
        ahead_((2 * block.fetch_ahead) + (features_ * sizeof(Element) > 1024 ? 8 : 16)),
        size_(block.size),
        adjacent_(block.size > 1 && block.contiguous && row(1) == row(0) + features_) {}

  /// Sets weights in single precision from the true ones, and returns the sum of their squares.
  HWY_INLINE float copy_weights(const double* from) const {
    Reals values = hn::IfThenElseZero(is_feature_, load_floats(from + last_));
    hn::Store(values, real, weights_ + body_);
    Reals squares = values * values;
    for (std::size_t j = 0; j < body_; j += width) {
      values = load_floats(from + j);
      hn::Store(values, real, weights_ + j);
      squares = hn::MulAdd(values, values, squares);
    }
    return hn::GetLane(hn::SumOfLanes(real, squares));
  }

  /// Makes the steps `[from, to)`. `judge.is_clear(i, products, flip)` tells which rows from i on
  /// need no update, given their products with the weights and the sign bit of each label. For
  /// each other row, `judge.step(i, product, to)` returns the multiple of it that the weights gain.
  template <class Judge>
  HWY_INLINE std::size_t run(std::size_t from, std::size_t to, Judge& judge) {
    std::size_t i = from;
    std::size_t clear = scan<false>(i, 0, judge);
    while (i + clear < to) {
      // With a constant step, the next tile need not wait for this one's verdict.
      if (clear == tile_rows) {
        clear = scan<false>(i += tile_rows, 0, judge);
        continue;
      }
      i += clear;
      const Real amount = judge.step(i++, products_[clear], to);
      clear = amount == 0 ? scan<false>(i, 0, judge) : scan<true>(i, amount, judge);
    }
    return to;
  }

 private:
  [[nodiscard]] HWY_INLINE const Element* row(std::size_t i) const {
    return static_cast<const Element*>(starts_[i]);
  }

  HWY_INLINE static Reals read(const Element* x) {
    if constexpr (exact) {
      return hn::LoadU(real, x);
    } else {
      return load_floats(x);
    }
  }

  /// Asks for the part of a later tile that matches the vector at j. Asked for all at once, it
  /// would stall the loads. It is always a whole tile, though some of it was asked for before: a
  /// count that varied would be mispredicted.
  HWY_INLINE void fetch(std::size_t i, std::size_t j) const {
    if (adjacent_) {
      return prefetch_past(row(i), (ahead_ * features_) + (j * tile_rows), tile_rows * width);
    }
    const std::size_t first = std::min(i + ahead_, size_);
    if (j * sizeof(Element) % cache_line == 0) fetch_column(first, j);
    if (j == body_) fetch_column(first, last_ + width - 1);
  }

  HWY_INLINE void fetch_column(std::size_t first, std::size_t j) const {
    ROSENBLATT_UNROLL for (std::size_t r = 0; r < tile_rows; ++r)
        prefetch_past(row(first + r), j, 1);
  }

  /// With `Adds`, first adds `amount` times row i - 1 to the weights. Returns how many rows from i
  /// on are clear.
  template <bool Adds, class Judge>
  HWY_INLINE std::size_t scan(std::size_t i, Real amount, const Judge& judge) {
    const Element* x[tile_rows];
    ROSENBLATT_UNROLL for (std::size_t r = 0; r < tile_rows; ++r) x[r] = row(i + r);
    const Element* added = Adds ? row(i - 1) : nullptr;
    const Reals factor = hn::Set(real, amount);
    Real* HWY_RESTRICT w = weights_;
    // The row just added will be needed in full.
    constexpr bool fetches = Adds && relative_error<Element> > 0;
    const double* true_row = nullptr;
    if constexpr (fetches) true_row = judge.true_row(i - 1);

    Reals sums[tile_rows];
    Reals weight = hn::Load(real, w + body_);
    if constexpr (Adds) {
      weight += factor * hn::IfThenElseZero(is_feature_, read(added + last_));
      hn::Store(weight, real, w + body_);
    }
    ROSENBLATT_UNROLL for (std::size_t r = 0; r < tile_rows; ++r) {
      const Reals values = read(x[r] + last_);
      sums[r] = weight * (exact ? hn::IfThenElseZero(is_feature_, values) : values);
    }
    for (std::size_t j = 0; j < body_; j += width) {
      weight = hn::Load(real, w + j);
      fetch(i, j);
      if constexpr (fetches) prefetch_past(true_row, j, width);
      if constexpr (Adds) {
        weight += factor * read(added + j);
        hn::Store(weight, real, w + j);
      }
      ROSENBLATT_UNROLL for (std::size_t r = 0; r < tile_rows; ++r) {
        sums[r] = hn::MulAdd(weight, read(x[r] + j), sums[r]);
      }
    }

    fetch(i, body_);
    if constexpr (fetches) prefetch(true_row + last_, width);

    unsigned clear = 0;
    constexpr std::size_t together = std::min(tile_rows, width);
    ROSENBLATT_UNROLL for (std::size_t r = 0; r < tile_rows; r += together) {
      const Reals products = sums_of_lanes<together>(real, sums + r);
      hn::StoreU(products, real, products_ + r);
      clear |= bits_of(real, judge.is_clear(i + r, products, flip(i + r))) << r;
    }
    return std::countr_one(clear & ((1U << tile_rows) - 1));
  }

  [[nodiscard]] HWY_INLINE Reals flip(std::size_t i) const {
    constexpr hn::RebindToSigned<decltype(real)> whole;
    const auto ids = hn::LoadU(hn::Rebind<ClassId, decltype(real)>(), labels_ + i);
    hn::Vec<decltype(whole)> labels;
    if constexpr (exact) {
      labels = hn::PromoteTo(whole, ids);
    } else {
      labels = ids;
    }
    return hn::IfThenZeroElse(hn::RebindMask(real, labels == hn::Set(whole, positive_)),
                              hn::SignBit(real));
  }

  const Start* starts_;
  const ClassId* labels_;
  Real* weights_;
  std::size_t features_;
  /// Where the last vector starts, in the weights and in a row.
  std::size_t body_;
  std::size_t last_;
  hn::Mask<decltype(real)> is_feature_;
  ClassId positive_;
  std::size_t ahead_;
  std::size_t size_;
  bool adjacent_;
  alignas(cache_line) Real products_[std::max(tile_rows, width)];
};

}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
