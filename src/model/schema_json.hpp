// Writes and reads the schema of a model file.

#pragma once

#include <cstddef>

#include "rosenblatt/schema.hpp"

namespace rosenblatt {

struct JsonField;
class JsonWriter;

void write_schema(JsonWriter& json, const Schema& schema);

/// Throws an Error, without a place, unless this is a sound schema of so many features.
[[nodiscard]] Schema read_schema(const JsonField& field, std::size_t features);

}  // namespace rosenblatt
