// A hash table that gives each distinct word of a column a number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rosenblatt {

/// Numbers the distinct pairs of a column and a word, in the order in which they first come.
class Dictionary {
 public:
  /// A new pair gets the code `size()`.
  std::uint32_t code(std::uint32_t column, std::string_view word) {
    const std::uint64_t key = key_of(word);
    const std::size_t at = place_of(column, word, key);
    return places_[at] == vacant ? add(column, word, key, at) : places_[at];
  }

  [[nodiscard]] std::optional<std::uint32_t> find(std::uint32_t column,
                                                  std::string_view word) const {
    const std::uint32_t found = places_[place_of(column, word, key_of(word))];
    return found == vacant ? std::nullopt : std::optional(found);
  }

  struct Pair {
    std::uint32_t column;
    std::string_view word;
  };
  /// The code of each pair, or `absent`. In a dictionary that is larger than the cache, this is
  /// several times quicker than a `find` for each.
  [[nodiscard]] std::vector<std::uint32_t> find_all(std::span<const Pair> pairs) const;
  /// In the order of their codes.
  [[nodiscard]] std::vector<Pair> pairs() const;

  static constexpr std::uint32_t absent = ~std::uint32_t{0};

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] std::uint32_t column(std::size_t code) const { return entries_[code].column; }
  [[nodiscard]] std::string_view word(std::size_t code) const {
    return {text_.data() + entries_[code].start, entries_[code].size};
  }
  void clear();

 private:
  struct Entry {
    std::uint64_t key;
    std::size_t start;
    std::uint32_t size;
    std::uint32_t column;
  };
  static constexpr std::uint32_t vacant = absent;

  /// A short word is its own key, so that it is never compared as text.
  static std::uint64_t key_of(std::string_view word) {
    if (word.size() > sizeof(std::uint64_t)) return std::hash<std::string_view>{}(word);
    std::uint64_t key = 0;
    for (const char c : word) key = (key << 8U) | static_cast<unsigned char>(c);
    return key;
  }
  [[nodiscard]] std::size_t home(std::uint32_t column, std::uint64_t key) const {
    constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;
    const std::uint64_t mixed = (key + (column * golden)) * golden;
    return (((mixed ^ (mixed >> 32U)) * golden) >> 32U) & (places_.size() - 1);
  }
  /// Where the pair is, or would go.
  [[nodiscard]] std::size_t place_of(std::uint32_t column, std::string_view word,
                                     std::uint64_t key) const {
    for (std::size_t at = home(column, key);; at = (at + 1) & (places_.size() - 1)) {
      if (places_[at] == vacant) return at;
      const Entry& entry = entries_[places_[at]];
      if (entry.key == key && entry.column == column && entry.size == word.size() &&
          (word.size() <= sizeof key || this->word(places_[at]) == word)) {
        return at;
      }
    }
  }
  std::uint32_t add(std::uint32_t column, std::string_view word, std::uint64_t key, std::size_t at);

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> places_ = std::vector<std::uint32_t>(64, vacant);
  std::string text_;
};

}  // namespace rosenblatt
