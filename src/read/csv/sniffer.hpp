// Works out the form of delimited text from its first lines.
#pragma once

#include <string_view>

#include "read/row_source.hpp"

namespace rosenblatt {

/// `head` is the first whole lines of a file. Throws DataError without the file's name.
[[nodiscard]] FileSample sniff(std::string_view head, const ReadOptions& options,
                               const SnifferHints& hints);

/// Fills in the `rows` of a sample whose form and names are already known.
void sample_rows(std::string_view head, FileSample& sample);

/// `head` without the lines that the option `skip_lines` names.
[[nodiscard]] std::string_view below_skipped_lines(std::string_view head,
                                                   const ReadOptions& options);

}  // namespace rosenblatt
