// Tells prose from categories, and from names, addresses and identifiers.
#pragma once

#include <span>
#include <string_view>

namespace rosenblatt {

/// `cells` are a sample's, without the blanks. Phrases of two words count only if the column is
/// `alone`, with nothing else to learn from.
[[nodiscard]] bool is_prose(std::string_view name, std::span<const std::string_view> cells,
                            bool alone);

}  // namespace rosenblatt
