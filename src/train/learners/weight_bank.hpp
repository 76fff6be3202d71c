// The weights of some hyperplanes, held sparsely: for each feature, those that an update touched.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "base/growing_array.hpp"
#include "data/row_sorter.hpp"
#include "linalg/row_sums.hpp"

namespace rosenblatt {

/// A feature starts with a short list of hyperplanes, and gets a full row once that list would be
/// slower to add up. Each weight also has a copy in single precision, from which `estimate` scores
/// all hyperplanes at half the traffic. `dot` and `add` are the plain loop's arithmetic.
class alignas(cache_line) WeightBank {
 public:
  WeightBank(std::size_t features, std::size_t hyperplanes, bool averaged);

  /// Adds about `w . x` to `out` for each hyperplane, and returns a bound on the error, which may
  /// be infinite. `out` has room for `row_size()` values. Throws NotFinite for such a value in
  /// `row`. The `next` row is brought into cache meanwhile.
  double estimate(SparseRow row, SparseRow next, double* out) const;
  /// The row's indices must rise.
  [[nodiscard]] double dot(SparseRow row, std::size_t k) const;
  /// Adds `amount` times the row to hyperplane k, and `offset_amount` times it to its offsets.
  void add(SparseRow row, std::size_t k, double amount, double offset_amount);
  void set(std::size_t feature, std::size_t k, double stored, double average_offset);

  void clear_offsets();

  /// Calls `visit(k, stored, average_offset)` for the feature's entries, with k rising.
  template <class Visit>
  void for_each(std::size_t feature, Visit visit) const {
    const Head head = heads_[feature];
    if (head.size == full) {
      for (std::size_t k = 0; k < hyperplanes_; ++k) {
        const Weight weight = read(row_weights_, in_row(head, k));
        if (weight.stored != 0 || weight.average_offset != 0) {
          visit(k, weight.stored, weight.average_offset);
        }
      }
      return;
    }
    for (std::size_t at = head.start; at < head.start + head.size; ++at) {
      const Weight weight = read(list_weights_, at);
      visit(list_entries_[at].k, weight.stored, weight.average_offset);
    }
  }

  /// At least the number of weights that are not 0.
  [[nodiscard]] std::size_t capacity() const {
    return list_entries_.size() + row_rounded_.size() - (row_size_ > short_row ? 0 : row_size_);
  }
  /// No weight has ever been larger.
  [[nodiscard]] double largest() const { return largest_; }
  /// New features have no weights.
  void widen(std::size_t features);
  [[nodiscard]] std::size_t hyperplanes() const { return hyperplanes_; }
  [[nodiscard]] std::size_t row_size() const { return row_size_; }

 private:
  static constexpr std::uint32_t full = ~std::uint32_t{0};
  /// A row up to this long is added up sooner than any list.
  static constexpr std::size_t short_row = 128;

  struct Head {
    /// A position in the lists, or the number of a full row.
    std::uint32_t start;
    std::uint32_t size;
  };
  struct Entry {
    std::uint32_t k;
    float rounded;
  };
  struct ScaledList {
    Head head;
    double factor;
  };
  struct Weight {
    double stored;
    double average_offset;
  };

  template <class T>
  struct Array : GrowingArray<T> {
    Array() = default;
    Array(const Array& other) : GrowingArray<T>() { this->append(other.span()); }
    Array(Array&&) noexcept = default;
    Array& operator=(Array other) noexcept {
      GrowingArray<T>::operator=(std::move(other));
      return *this;
    }
  };

  [[nodiscard]] std::size_t in_row(Head head, std::size_t k) const {
    return (head.start * row_size_) + k;
  }
  [[nodiscard]] Weight read(const Array<double>& weights, std::size_t at) const {
    return {weights[at * parts_], parts_ > 1 ? weights[(at * parts_) + 1] : 0};
  }
  void write(const Array<double>& weights, std::size_t at, Weight weight) const {
    weights[at * parts_] = weight.stored;
    if (parts_ > 1) weights[(at * parts_) + 1] = weight.average_offset;
  }
  template <class Edit>
  void change(std::size_t feature, std::size_t k, Edit apply);
  double add_rows_and_lists(SparseRow row, double* out) const;
  void insert(Head& head, std::size_t at, std::size_t k);
  void fill_row(Head& head);

  std::size_t hyperplanes_;
  /// The numbers for each weight: its offset is kept only for an average.
  std::size_t parts_;
  std::size_t row_size_;
  std::size_t longest_list_;
  Buffer<Head> heads_;
  /// Each feature's full row, where row 0 is all zeros. Empty once some feature needs a list.
  Buffer<std::uint32_t> row_of_feature_;
  /// A list has room for a power of two of entries.
  Array<Entry> list_entries_;
  Array<double> list_weights_;
  /// The starts of lists that were outgrown, by the logarithm of their room.
  std::vector<std::vector<std::uint32_t>> vacant_;
  Array<float> row_rounded_;
  Array<double> row_weights_;
  double largest_ = 0;
  /// Scratch space of `estimate`: a row's entries with full rows, and those with lists.
  mutable Buffer<simd::ScaledRow> with_rows_;
  mutable Buffer<ScaledList> with_lists_;
};

}  // namespace rosenblatt
