// Adds words to a Dictionary, grows its table, and looks up many words at once.
#include "text/dictionary.hpp"

#include <algorithm>
#include <array>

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

std::vector<std::uint32_t> Dictionary::find_all(std::span<const Pair> pairs) const {
  // A lookup reads a place, an entry and a text, each found by the last. They are fetched for a
  // whole group of words at a time, so that the waits for memory overlap.
  constexpr std::size_t group = 64;
  std::array<std::uint64_t, group> keys{};
  std::vector<std::uint32_t> codes(pairs.size());
  for (std::size_t first = 0; first < pairs.size(); first += group) {
    const std::size_t end = std::min(first + group, pairs.size());
    for (std::size_t i = first; i < end; ++i) {
      keys[i - first] = key_of(pairs[i].word);
      codes[i] = static_cast<std::uint32_t>(home(pairs[i].column, keys[i - first]));
      __builtin_prefetch(&places_[codes[i]]);
    }
    for (std::size_t i = first; i < end; ++i) {
      codes[i] = places_[codes[i]];
      if (codes[i] != vacant) __builtin_prefetch(&entries_[codes[i]]);
    }
    for (std::size_t i = first; i < end; ++i) {
      if (codes[i] != vacant) __builtin_prefetch(text_.data() + entries_[codes[i]].start);
    }
    for (std::size_t i = first; i < end; ++i) {
      codes[i] = places_[place_of(pairs[i].column, pairs[i].word, keys[i - first])];
    }
  }
  return codes;
}

std::vector<Dictionary::Pair> Dictionary::pairs() const {
  std::vector<Pair> all(size());
  for (std::size_t code = 0; code < all.size(); ++code) all[code] = {column(code), word(code)};
  return all;
}

void Dictionary::clear() {
  entries_.clear();
  text_.clear();
  std::ranges::fill(places_, vacant);
}

}  // namespace rosenblatt
