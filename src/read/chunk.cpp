// Records the faults of a chunk's rows, and removes rows from it.

#include "read/chunk.hpp"

#include <utility>

namespace rosenblatt {

bool Chunk::note_fault(const DataError& error, std::size_t column, const ParsePlan& plan) {
  const DataError placed(error.cause(), {"", lines, column});
  if (plan.lists_bad_rows) {
    bad_rows.push_back(placed);
  } else {
    fault = placed;
  }
  return plan.lists_bad_rows;
}

void Chunk::drop_rows(std::span<const std::uint32_t> dropped) {
  if (dropped.empty()) return;
  const ParsedRows all = std::exchange(rows, {});
  static_cast<RowShape&>(rows) = all;
  rows.count = 0;
  if (all.sparse) rows.starts.push_back(0);
  const std::size_t texts = all.text_ends.size() / all.count;
  for (std::size_t row = 0; row < all.count; ++row) {
    if (!dropped.empty() && dropped.front() == row) {
      dropped = dropped.subspan(1);
      continue;
    }
    const auto first = all.sparse ? static_cast<std::size_t>(all.starts[row]) : row * all.width;
    const auto size =
        all.sparse ? static_cast<std::size_t>(all.starts[row + 1]) - first : all.width;
    rows.values.append(all.values.span().subspan(first, size));
    if (all.sparse) {
      rows.indices.append(all.indices.span().subspan(first, size));
      rows.starts.push_back(entry_count(rows.indices.size()));
    }
    for (std::size_t k = 0; k < texts; ++k)
      rows.add_text(all.text_of(row, static_cast<double>(k)), k);
    if (all.weights.size() > 0) rows.weights.push_back(all.weights[row]);
    if (all.labels.size() > 0) rows.labels.push_back(all.labels[row]);
    row_lines[rows.count++] = row_lines[row];
  }
  row_lines.resize(rows.count);
}

}  // namespace rosenblatt
