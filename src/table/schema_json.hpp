#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>

#include "rosenblatt/schema.hpp"

namespace rosenblatt {

[[nodiscard]] nlohmann::ordered_json schema_to_json(const Schema& schema);

/// Throws DataError, without a place, unless this is a sound schema of so many features.
[[nodiscard]] Schema schema_from_json(const nlohmann::json& json, std::size_t features);

}  // namespace rosenblatt
