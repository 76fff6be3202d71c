// Splits an association rule's scores among its variables.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "model/association/units.hpp"

namespace rosenblatt::association {

/// What each variable adds to score k of each of these rows of `cells`, variable by variable. With
/// the bias and the groups' mean weights, they add up to the score.
[[nodiscard]] std::vector<double> variable_effects(const AssociationRule& rule, const Cells& cells,
                                                   const Levels& levels,
                                                   std::span<const RowIndex> rows, std::size_t k);

}  // namespace rosenblatt::association
