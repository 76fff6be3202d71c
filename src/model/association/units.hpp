// Vector kernels of association units: from cells to levels, to the units that fire, to their sum.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "model/association/cells.hpp"

namespace rosenblatt::association {

/// The level of one number, or of the category at that position.
[[nodiscard]] inline std::uint8_t level_of(const Binning& binning, double value) {
  if (!binning.levels.empty()) {
    const bool known = value < static_cast<double>(binning.levels.size());
    return known ? binning.levels[static_cast<std::size_t>(value)] : binning.blank;
  }
  const auto exceeded = std::ranges::lower_bound(binning.cuts, value) - binning.cuts.begin();
  return std::isnan(value) ? binning.blank : static_cast<std::uint8_t>(exceeded + 1);
}

/// A column of levels for each binning.
struct Levels {
  void resize(std::size_t binnings, std::size_t row_count) {
    rows = row_count;
    stride = round_up(rows, row_padding) | row_padding;
    values.resize(binnings * stride);
  }
  [[nodiscard]] const std::uint8_t* column(std::size_t binning) const {
    return &values[binning * stride];
  }
  /// Works out one column.
  void fill(std::size_t position, const Binning& binning, const Cells& cells);

  std::size_t rows = 0;
  std::size_t stride = 0;
  Buffer<std::uint8_t> values;
};

/// `units[i]` becomes the unit that fires for row `first + i`. Whole multiples of `row_padding` are
/// written, and `first` is one.
void fire(std::span<const Test> tests, const Levels& levels, std::size_t first, std::size_t count,
          std::uint8_t* units);

/// The same for all rows and many groups, row by row: `units[i * groups.size() + g]`.
void fire_by_row(std::span<const Group> groups, const Levels& levels, std::uint8_t* units);

/// The weights of many groups, laid out evenly so that a row's sum takes two loads for each group.
/// Sums of integers are exact, so every instruction set gives the same ones.
struct UnitLayout {
  UnitLayout(std::span<const Group> groups, std::size_t hyperplanes);

  [[nodiscard]] std::size_t size() const { return groups * group_stride; }
  [[nodiscard]] std::size_t at(std::size_t group, std::size_t unit, std::size_t k) const {
    return (group * group_stride) + (unit * unit_stride) + k;
  }

  std::size_t groups;
  /// The hyperplanes, padded to whole vectors if there are several.
  std::size_t unit_stride;
  std::size_t group_stride;
};

/// The number of sums that `add_units` keeps for a row, and may read past the last unit.
[[nodiscard]] std::size_t padded_hyperplanes(std::size_t hyperplanes);

/// `sums[k]` becomes the total weight, for hyperplane k, of one row's units.
void sum_units(const UnitLayout& layout, const std::int32_t* weights, const std::uint8_t* units,
               std::int32_t* sums);

/// `to += share * (from - to)`, rounded towards 0.
void move_towards(std::int32_t* to, const std::int32_t* from, std::size_t count, float share);

/// Adds the weights of one group's units to the padded sums of `count` rows.
void add_units(const std::int32_t* weights, std::size_t hyperplanes, const std::uint8_t* units,
               std::size_t count, std::int32_t* sums);

}  // namespace rosenblatt::association
