#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "geometry/arithmetic.hpp"

namespace rosenblatt::geometry {

/// The factor L of a matrix L L' that gains and loses a row and column at a time, each in time
/// proportional to the square of its size.
template <class Real>
class Cholesky {
 public:
  using Vector = std::vector<Real>;

  [[nodiscard]] std::size_t size() const { return columns_.size(); }

  /// Replaces each v by inverse(L) v. They share one pass over the factor.
  void solve(std::span<Vector> vectors) const {
    for (std::size_t j = 0; j < size(); ++j) {
      const Vector& column = columns_[j];
      const Real inverse = 1.0 / column[0];
      for (Vector& v : vectors) {
        v[j] = v[j] * inverse;
        add_multiple(v.data() + j + 1, -v[j], column.data() + 1, column.size() - 1);
      }
    }
  }

  /// Replaces v by inverse(L') v.
  void solve_transposed(Vector& v) const {
    for (std::size_t j = size(); j-- > 0;) {
      const Vector& column = columns_[j];
      const Real later = inner_product(v.data() + j + 1, column.data() + 1, column.size() - 1);
      v[j] = (v[j] - later) / column[0];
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
  template <class Item>
  static void erase(std::vector<Item>& items, std::size_t position) {
    items.erase(items.begin() + static_cast<std::ptrdiff_t>(position));
  }

  /// Each from its diagonal entry down.
  std::vector<Vector> columns_;
};

}  // namespace rosenblatt::geometry
