// Chooses a table's columns from its profile, and has each fitted by its kind.

#pragma once

#include <span>

#include "features/encode.hpp"
#include "features/profile.hpp"

namespace rosenblatt {

struct Fitted {
  Encoder encoder;
  Notes notes;
};

/// Chooses the columns from all rows, and their fills and categories from those in `training`.
/// Throws DataError for columns that make no sense as features, or if none is left.
[[nodiscard]] Fitted fit_schema(const TableProfile& profile, const ColumnSums& training);

/// The same for a profile that has not fed its fitters, from the `training` ones of its rows (all,
/// if that is empty).
[[nodiscard]] Fitted fit_schema(const TableProfile& profile, const ParsedRows& rows,
                                std::span<const RowIndex> training, unsigned threads);

}  // namespace rosenblatt
