#pragma once

#include <cstddef>
#include <string_view>

#include "read/chunk.hpp"
#include "read/tokens.hpp"

namespace rosenblatt {

/// What the first lines of a file hold, apart from their first words and their comments.
struct LibsvmSigns {
  /// Words of the form `index:value`.
  std::size_t entries = 0;
  std::size_t others = 0;
  /// Whether all the first words are numbers.
  bool only_numbers = true;
  bool has_index_zero = false;
  bool has_labels = false;
};

[[nodiscard]] LibsvmSigns look_for_libsvm(std::string_view text);

/// Parses whole lines, padded as Tokens needs them, into an empty block.
void parse_libsvm(std::string_view text, const ParsePlan& plan, Tokens& tokens, Chunk& chunk);

}  // namespace rosenblatt
