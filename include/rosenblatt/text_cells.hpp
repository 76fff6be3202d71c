// Many short texts, stored end to end.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace rosenblatt {

class TextCells {
 public:
  [[nodiscard]] std::size_t size() const { return ends_.size(); }
  [[nodiscard]] std::string_view operator[](std::size_t cell) const {
    const std::size_t start = cell == 0 ? 0 : ends_[cell - 1];
    return {text_.data() + start, ends_[cell] - start};
  }
  void add(std::string_view cell) { ends_.push_back((text_ += cell).size()); }
  void clear() {
    text_.clear();
    ends_.clear();
  }

 private:
  std::string text_;
  std::vector<std::size_t> ends_;
};

}  // namespace rosenblatt
