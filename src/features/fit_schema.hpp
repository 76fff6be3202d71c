#pragma once

#include "features/encode.hpp"
#include "features/profile.hpp"

namespace rosenblatt {

struct Fitted {
  Encoder encoder;
  Notes notes;
};

/// Chooses the columns from all rows, and their fills and categories from those in `training`.
/// Throws DataError for a column that makes no sense as features, or if none is left.
[[nodiscard]] Fitted fit_schema(const TableProfile& profile, const ColumnSums& training);

}  // namespace rosenblatt
