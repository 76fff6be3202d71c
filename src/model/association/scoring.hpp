// Scores rows under an association rule.
#pragma once

#include <span>
#include <vector>

#include "model/association/units.hpp"

namespace rosenblatt::association {

/// Fills every column of `levels`.
void find_levels(const AssociationRule& rule, const Cells& cells, Levels& levels);

/// Reads all the rows of `data`, and finds their levels.
void read_levels(const AssociationRule& rule, const CellReader& reader, const DataView& data,
                 Cells& cells, Levels& levels);

/// Writes each row's scores, one for each hyperplane.
void score_cells(const AssociationRule& rule, const Cells& cells, const Levels& levels,
                 double* scores);

}  // namespace rosenblatt::association
