// Works out the form of delimited text from its first lines: dialect, first row and header.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "read/row_source.hpp"

namespace rosenblatt {

/// `head` is the first whole lines of a file. Throws DataError without the file's name.
[[nodiscard]] FileSample sniff(std::string_view head, const ReadOptions& options,
                               const SnifferHints& hints);

/// Fills in the `rows` of a sample whose form and names are already known.
void sample_rows(std::string_view head, const SnifferHints& hints, FileSample& sample);

/// `head` without the lines that the option `skip_lines` names.
[[nodiscard]] std::string_view below_skipped_lines(std::string_view head,
                                                   const ReadOptions& options);

/// Fills in the sample's `header`, `names`, `rows` and where the data begins; `names` stays empty
/// if there is no table. Throws DataError where a row might otherwise be lost.
void detect_header(std::vector<Record> records, const ReadOptions& options,
                   const SnifferHints& hints, FileSample& sample);

/// Whether a header cell is a usual name for the label's column.
[[nodiscard]] bool names_the_label(std::string_view cell);

/// A name for each cell of a header. As in pandas, a repeated one gets `.1`.
[[nodiscard]] std::vector<std::string> distinct_names(std::span<const std::string> header);

}  // namespace rosenblatt
