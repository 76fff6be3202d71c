#pragma once

#include <string_view>

#include "read/chunk.hpp"
#include "read/csv/sniffer.hpp"
#include "read/tokens.hpp"

namespace rosenblatt {

/// Parses whole records of a table, padded as Tokens needs them, into an empty block.
void parse_csv(std::string_view text, const FileSample& sample, const ParsePlan& plan,
               std::span<const std::string> missing, Tokens& tokens, Chunk& chunk);

}  // namespace rosenblatt
