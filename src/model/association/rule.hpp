// Checks an association rule, and prunes it.
#pragma once

#include "rosenblatt/association.hpp"

namespace rosenblatt::association {

/// Throws DataError unless any row can be scored safely.
void check(const AssociationRule& rule);

/// Drops the binnings and cuts that no test needs. No score changes.
void prune(AssociationRule& rule);

}  // namespace rosenblatt::association
