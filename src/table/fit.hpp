#pragma once

#include "table/encode.hpp"
#include "table/survey.hpp"

namespace rosenblatt {

struct Fitted {
  Encoder encoder;
  Notes notes;
};

/// Chooses the columns from all rows, and their fills and categories from those in `training`.
/// Throws DataError for a column that makes no sense as features, or if none is left.
[[nodiscard]] Fitted fit_schema(const Survey& survey, const ColumnSums& training);

}  // namespace rosenblatt
