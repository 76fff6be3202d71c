// A Cholesky factorisation M = L L' that is updated as M gains or loses a row and column.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "hulls/arithmetic.hpp"

namespace rosenblatt::hulls {

/// The factor L of a matrix L L' that gains and loses a row and column at a time, each in time
/// proportional to the square of its size.
template <class Real>
class Cholesky {
 public:
  using Vector = std::vector<Real>;

  [[nodiscard]] std::size_t size() const { return columns_.size(); }

  /// Replaces each v by inverse(L) v. They share one pass over the factor.
  void solve(std::span<Vector> vectors) const {
    std::array<Real, block> inverses;
    std::array<Real, block> factors;
    std::array<const Real*, block> below;
    for (std::size_t first = 0; first < size(); first += block) {
      const std::size_t count = std::min(block, size() - first);
      for (std::size_t c = 0; c < count; ++c) {
        inverses[c] = 1.0 / columns_[first + c][0];
        below[c] = columns_[first + c].data() + (count - c);
      }
      for (Vector& v : vectors) {
        Real* const x = v.data() + first;
        for (std::size_t c = 0; c < count; ++c) {
          x[c] = x[c] * inverses[c];
          factors[c] = -x[c];
          for (std::size_t r = c + 1; r < count; ++r)
            x[r] += factors[c] * columns_[first + c][r - c];
        }
        add_multiples(x + count, factors.data(), std::span(below).first(count),
                      size() - first - count);
      }
    }
  }

  /// Replaces v by inverse(L') v.
  void solve_transposed(Vector& v) const {
    std::array<const Real*, block> below;
    std::array<Real, block> later;
    for (std::size_t end = size(); end > 0;) {
      const std::size_t count = std::min(block, end);
      const std::size_t first = end - count;
      for (std::size_t c = 0; c < count; ++c) below[c] = columns_[first + c].data() + (count - c);
      const std::array<const Real*, 1> known{v.data() + end};
      inner_products(std::span(below).first(count), known, size() - end, later.data());
      for (std::size_t c = count; c-- > 0;) {
        const Vector& column = columns_[first + c];
        Real rest = v[first + c] - later[c];
        for (std::size_t r = count - 1; r > c; --r) rest -= column[r - c] * v[first + r];
        v[first + c] = rest / column[0];
      }
      end = first;
    }
  }

  void append(const Vector& row, const Real& diagonal) {
    for (std::size_t j = 0; j < size(); ++j) columns_[j].push_back(row[j]);
    columns_.push_back({diagonal});
  }

  /// Deletes a row and column of the matrix. Each of `solved` is inverse(L) v for some v, and
  /// stays so for that v less its entry at `position`.
  void remove(std::size_t position, std::span<Vector> solved) {
    for (std::size_t j = 0; j < position; ++j) erase(columns_[j], position - j);
    // Givens rotations fold the deleted column into the later ones.
    Vector& spill = columns_[position];
    for (std::size_t j = position + 1; j < size(); ++j) {
      Vector& column = columns_[j];
      Real* const rest = &spill[j - position];
      const Real length = sqrt((column[0] * column[0]) + (*rest * *rest));
      const Real cosine = column[0] / length;
      const Real sine = *rest / length;
      rotate_pairs(column.data(), rest, cosine, sine, column.size());
      for (Vector& v : solved) {
        const Real kept = v[j];
        v[j] = (cosine * kept) + (sine * v[position]);
        v[position] = (cosine * v[position]) - (sine * kept);
      }
    }
    erase(columns_, position);
    for (Vector& v : solved) erase(v, position);
  }

 private:
  /// Columns that a solve takes at once, so that they share the loads of the vector.
  static constexpr std::size_t block = 8;

  template <class Item>
  static void erase(std::vector<Item>& items, std::size_t position) {
    items.erase(items.begin() + static_cast<std::ptrdiff_t>(position));
  }

  /// Each from its diagonal entry down.
  std::vector<Vector> columns_;
};

}  // namespace rosenblatt::hulls
