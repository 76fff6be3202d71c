// Scores rows under an association rule, and splits the scores among its variables.
#pragma once

#include <cstddef>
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

/// What each variable adds to score k of each of these rows of `cells`, variable by variable. With
/// the bias and the groups' mean weights, they add up to the score.
[[nodiscard]] std::vector<double> variable_effects(const AssociationRule& rule, const Cells& cells,
                                                   const Levels& levels,
                                                   std::span<const RowIndex> rows, std::size_t k);

}  // namespace rosenblatt::association
