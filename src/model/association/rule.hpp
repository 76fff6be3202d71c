// Checks and prunes an association rule, and carries it to and from a model file.
#pragma once

#include "rosenblatt/association.hpp"

namespace rosenblatt {
struct JsonField;
class JsonWriter;
}  // namespace rosenblatt

namespace rosenblatt::association {

/// Throws DataError unless any row can be scored safely.
void check(const AssociationRule& rule);

/// Drops the binnings and cuts that no test needs. No score changes.
void prune(AssociationRule& rule);

/// Into the open object `rule`, all but `bias` and `weights`, which are as in a linear rule.
void write_units(JsonWriter& json, const AssociationRule& rule);

/// Completes a rule that has its bias and weights. Throws DataError unless it is sound.
void read_units(const JsonField& field, AssociationRule& rule);

}  // namespace rosenblatt::association
