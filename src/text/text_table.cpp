// Pads cells into aligned columns, and abbreviates lists.
#include "rosenblatt/text_table.hpp"

#include <algorithm>

#include "rosenblatt/text.hpp"

namespace rosenblatt {

void TextTable::add(std::vector<std::string> cells) {
  widths_.resize(std::max(widths_.size(), cells.size()));
  for (std::size_t j = 0; j < cells.size(); ++j) {
    cells[j] = terminal_safe(cells[j]);
    widths_[j] = std::max(widths_[j], display_width(cells[j]));
  }
  rows_.push_back(std::move(cells));
}

std::string TextTable::take_text() {
  constexpr std::size_t gap = 2;
  std::string text;
  for (const auto& cells : rows_) {
    std::string line(indent_, ' ');
    for (std::size_t j = 0; j < cells.size(); ++j) {
      const std::size_t padding = widths_[j] - display_width(cells[j]);
      const bool right = alignment_[std::min(j, alignment_.size() - 1)] == 'r';
      line.append(right ? padding : 0, ' ')
          .append(cells[j])
          .append(gap + (right ? 0 : padding), ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  rows_.clear();
  return text;
}

std::string listed(std::span<const std::string> items, std::size_t most) {
  std::string text;
  const std::size_t shown = std::min(items.size(), most);
  for (std::size_t i = 0; i < shown; ++i) text += (i == 0 ? "" : ", ") + items[i];
  if (shown < items.size()) text += " and " + grouped(items.size() - shown) + " more";
  return text;
}

}  // namespace rosenblatt
