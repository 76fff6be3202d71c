#pragma once

#include <string_view>

#include "read/row_source.hpp"

namespace rosenblatt {

/// `head` is the first whole lines of a file. Throws DataError without the file's name.
[[nodiscard]] FileSample sniff(std::string_view head, const ReadOptions& options,
                               const SnifferHints& hints);

/// Whether a record that starts with this cell is a comment, unless it has the form of a data row.
[[nodiscard]] inline bool opens_comment(std::string_view cell) {
  return cell == "#" || cell.starts_with("# ") || cell.starts_with("```");
}

}  // namespace rosenblatt
