#pragma once

#include <string_view>

#include "io/block.hpp"
#include "io/sample.hpp"
#include "io/tokens.hpp"

namespace rosenblatt {

/// Parses whole records of a table, padded as Tokens needs them, into an empty block.
void parse_csv(std::string_view text, const Sample& sample, const Plan& plan,
               std::span<const std::string> missing, Tokens& tokens, Block& block);

}  // namespace rosenblatt
