// Finds where a table starts among a file's first records, and whether it has a header.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "read/row_source.hpp"

namespace rosenblatt {

/// Fills in the sample's `header`, `names`, `rows` and where the data begins; `names` stays empty
/// if there is no table. Throws DataError where a row might otherwise be lost.
void detect_header(std::vector<Record> records, const ReadOptions& options,
                   const SnifferHints& hints, FileSample& sample);

/// Whether a header cell is a usual name for the label's column.
[[nodiscard]] bool names_the_label(std::string_view cell);

/// A name for each cell of a header. As in pandas, a repeated one gets `.1`.
[[nodiscard]] std::vector<std::string> distinct_names(std::span<const std::string> header);

}  // namespace rosenblatt
