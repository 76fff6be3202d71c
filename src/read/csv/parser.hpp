// Parses the rows of delimited text into cells.
#pragma once

#include <string_view>

#include "read/chunk.hpp"
#include "read/csv/records.hpp"
#include "read/row_source.hpp"
#include "read/tokens.hpp"

namespace rosenblatt {

[[nodiscard]] inline Syntax syntax_of(const FileSample& sample) {
  return {sample.separator, sample.quoting, sample.names.size()};
}

/// Parses whole records of a table, padded as Tokens needs them, into an empty chunk.
void parse_csv(std::string_view text, const FileSample& sample, const ParsePlan& plan,
               std::span<const std::string> missing, Tokens& tokens, Chunk& chunk);

}  // namespace rosenblatt
