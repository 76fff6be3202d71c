// Parses LIBSVM lines: a label, and then entries of the form index:value.
#pragma once

#include <string_view>

#include "read/row_source.hpp"
#include "read/tokens.hpp"

namespace rosenblatt {

/// Parses whole lines, padded as Tokens needs them, into an empty chunk.
void parse_libsvm(std::string_view text, const FileSample& sample, const ParsePlan& plan,
                  Tokens& tokens, Chunk& chunk);

}  // namespace rosenblatt
