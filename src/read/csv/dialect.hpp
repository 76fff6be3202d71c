#pragma once

#include <string_view>

#include "read/csv/sniffer.hpp"

// A file for a model may be written in another way than its training file was, so its own text
// comes first. Where that cannot tell, the training file's habits do, or else it is refused.

namespace rosenblatt {

/// What a model should remember of the file that gave this sample.
[[nodiscard]] Dialect dialect_of(std::string_view head, ReadOptions options,
                                 const FileSample& sample);

/// `sniff`, with the separator and the lines to skip that `hints.habits` call for.
[[nodiscard]] FileSample sniff_with_dialect(std::string_view head, ReadOptions options,
                                            const SnifferHints& hints);

}  // namespace rosenblatt
