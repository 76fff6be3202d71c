// Adds words to a Dictionary, and grows its table.
#include "text/dictionary.hpp"

#include <algorithm>

namespace rosenblatt {

std::uint32_t Dictionary::add(std::uint32_t column, std::string_view word, std::uint64_t key,
                              std::size_t at) {
  const auto added = static_cast<std::uint32_t>(entries_.size());
  entries_.push_back({key, text_.size(), static_cast<std::uint32_t>(word.size()), column});
  text_ += word;
  places_[at] = added;
  // Mostly vacant, since a second probe is a mispredicted branch.
  if (4 * entries_.size() > places_.size()) {
    places_.assign(2 * places_.size(), vacant);
    for (std::uint32_t code = 0; code <= added; ++code) {
      at = home(entries_[code].column, entries_[code].key);
      while (places_[at] != vacant) at = (at + 1) & (places_.size() - 1);
      places_[at] = code;
    }
  }
  return added;
}

void Dictionary::clear() {
  entries_.clear();
  text_.clear();
  std::ranges::fill(places_, vacant);
}

}  // namespace rosenblatt
