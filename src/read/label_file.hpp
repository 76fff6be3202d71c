// Joins the rows of one file to the labels in another.
#pragma once

#include <memory>
#include <string>

#include "read/row_source.hpp"

namespace rosenblatt {

/// `rows`, with one more column at the end: the labels in the file at `path`, one for each row.
/// Parsing throws DataError if the two counts differ.
[[nodiscard]] std::unique_ptr<RowSource> with_label_file(std::unique_ptr<RowSource> rows,
                                                         const std::string& path,
                                                         const ReadOptions& options,
                                                         Observer* observer);

}  // namespace rosenblatt
