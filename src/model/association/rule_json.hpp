// An association rule in a model file. docs/model-format.md describes the members.
#pragma once

#include "rosenblatt/association.hpp"

namespace rosenblatt {

struct JsonField;
class JsonWriter;

namespace association {

/// Into the open object `rule`, all but `bias` and `weights`, which are as in a linear rule.
void write_units(JsonWriter& json, const AssociationRule& rule);

/// Completes a rule that has its bias and weights. Throws DataError unless it is sound.
void read_units(const JsonField& field, AssociationRule& rule);

}  // namespace association
}  // namespace rosenblatt
