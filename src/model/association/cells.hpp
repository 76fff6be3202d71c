// Rows, dense or sparse, rearranged by the variables of an association rule.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "rosenblatt/association.hpp"
#include "rosenblatt/data.hpp"

namespace rosenblatt::association {

using Kind = FeatureGroup::Kind;
using Variable = AssociationRule::Variable;
using Binning = AssociationRule::Binning;
using Test = AssociationRule::Test;
using Group = AssociationRule::Group;

/// Columns of cells and of levels are padded to this many rows, so that vectors can sweep them.
inline constexpr std::size_t row_padding = 64;

struct Cells {
  /// A feature of a category or a text that is not 0.
  struct Entry {
    std::uint32_t feature;
    std::uint32_t variable;
    double value;
  };

  /// A variable's numbers, or the positions of its categories. NaN is a blank.
  [[nodiscard]] std::span<const double> column(std::size_t variable) const {
    return {&values[variable * stride], rows};
  }
  [[nodiscard]] std::span<const Entry> entries_of(std::size_t row) const {
    return {entries.data() + starts[row], entries.data() + starts[row + 1]};
  }

  std::size_t rows = 0;
  std::size_t stride = 0;
  Buffer<double> values;
  Buffer<Entry> entries;
  Buffer<std::size_t> starts;
};

/// Fills Cells from rows of features.
class CellReader {
 public:
  /// The variables must outlive it.
  explicit CellReader(std::span<const Variable> variables);

  /// Throws NotFinite for an infinity, which `explain_infinity` can then place.
  void read(const DataView& data, std::span<const RowIndex> rows, Cells& cells) const;

 private:
  template <class T>
  std::size_t read_row(const DenseView<T>& data, RowIndex row, std::size_t i, Cells& cells) const;
  template <class T, class Index>
  std::size_t read_row(const CsrView<T, Index>& data, RowIndex row, std::size_t i,
                       Cells& cells) const;

  std::span<const Variable> variables_;
  std::vector<std::uint32_t> variable_of_feature_;
  std::vector<std::uint32_t> numbers_;
  std::vector<std::uint32_t> other_features_;
};

/// Throws the DataError that names the first infinity in `data`, or else overflow.
[[noreturn]] void explain_infinity(const DataView& data);

/// Where `auto` is a linear model, a blank counts as 0. Returns such a copy of the values, or
/// nothing if they are all finite. A sparse copy shares the indices of `data`.
[[nodiscard]] std::optional<Matrix> blanks_as_zeros(const DataView& data);

/// A numeric variable as the linear part sees it.
[[nodiscard]] inline double bounded(const Variable& variable, double value) {
  return std::isnan(value) ? variable.mean : std::min(std::max(value, variable.low), variable.high);
}

}  // namespace rosenblatt::association
