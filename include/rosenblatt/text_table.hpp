// Aligned tables and short lists for a terminal.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace rosenblatt {

/// Columns that line up on a terminal. Cells are made terminal-safe here.
class TextTable {
 public:
  /// One letter for each column, `l` or `r`. The last letter serves any further columns.
  explicit TextTable(std::string alignment = "l", std::size_t indent = 0)
      : alignment_(std::move(alignment)), indent_(indent) {}

  void add(std::vector<std::string> cells);
  /// The rows added since the last call. Widths only grow, so a long table can go out in parts.
  [[nodiscard]] std::string take_text();

 private:
  std::string alignment_;
  std::size_t indent_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

/// `a, b, c`, or `a, b and 5 more` past `most` items.
[[nodiscard]] std::string listed(std::span<const std::string> items, std::size_t most = 8);

}  // namespace rosenblatt
