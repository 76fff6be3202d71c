// Which terms a text has, and the 64-bit keys by which they are found without being spelt out.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "features/text/tokenizer.hpp"
#include "rosenblatt/terms.hpp"

namespace rosenblatt {

using TermKey = std::uint64_t;

/// The key of the empty word, which stands before the first token and after the last.
inline constexpr TermKey edge_key = 0x243F6A8885A308D3;

[[nodiscard]] constexpr TermKey extended(TermKey key, std::uint64_t more) {
  key = (key ^ more) * 0x9E3779B97F4A7C15;
  return key ^ (key >> 32U);
}

/// Of a word, or of a run with its mark.
[[nodiscard]] constexpr TermKey key_of_text(std::string_view text, TermKey key = edge_key) {
  for (const char c : text) key = extended(key, static_cast<unsigned char>(c));
  return key;
}

[[nodiscard]] constexpr TermKey key_of_pair(TermKey first, TermKey second) {
  return extended(extended(first, Terms::edge), second);
}

[[nodiscard]] constexpr bool is_run(std::string_view term) {
  return term.starts_with(Terms::run_mark);
}

/// Of a term as `Terms` spells it.
[[nodiscard]] constexpr TermKey key_of_term(std::string_view term) {
  const std::size_t joint = is_run(term) ? std::string_view::npos : term.find(Terms::edge);
  if (joint == std::string_view::npos) return key_of_text(term);
  return key_of_pair(key_of_text(term.substr(0, joint)), key_of_text(term.substr(joint + 1)));
}

/// Calls `visit(key, characters)` for each run of 1 to 5 characters in the word and its two edges.
template <class Visit>
void for_each_run(std::string_view word, Visit visit) {
  constexpr int longest_run = 5;
  constexpr TermKey marked = extended(edge_key, Terms::run_mark);
  // The last character may start just short of the limit. The byte after the edge ends it.
  std::array<char, Tokenizer::longest_token + 8> padded;
  padded[0] = Terms::edge;
  std::ranges::copy(word, &padded[1]);
  const std::size_t size = word.size() + 2;
  padded[size - 1] = padded[size] = Terms::edge;
  const auto continues = [&padded](std::size_t at) { return (padded[at] & 0xC0) == 0x80; };
  for (std::size_t first = 0; first + 1 < size; ++first) {
    if (continues(first)) continue;
    TermKey key = marked;
    int characters = 0;
    for (std::size_t end = first; end < size && characters < longest_run;) {
      key = extended(key, static_cast<unsigned char>(padded[end++]));
      if (continues(end)) continue;
      ++characters;
      if (end > 1) visit(key, std::string_view(&padded[first], end - first));
    }
  }
}

/// Finds a term's position by its key.
class TermTable {
 public:
  static constexpr std::uint32_t absent = ~std::uint32_t{0};

  explicit TermTable(std::size_t terms = 0)
      : slots_(std::bit_ceil(std::max<std::size_t>(2 * terms, 1024)), Slot{0, absent}) {}

  [[nodiscard]] std::uint32_t find(TermKey key) const { return slots_[place_of(key)].term; }
  void prefetch(TermKey key) const { __builtin_prefetch(&slots_[key & (slots_.size() - 1)]); }

  /// Returns the key's term, which is `term` if the key is new.
  std::uint32_t insert(TermKey key, std::uint32_t term) {
    Slot& slot = slots_[place_of(key)];
    if (slot.term != absent) return slot.term;
    slot = {key, term};
    if (2 * ++used_ > slots_.size()) {
      for (const Slot& old : std::exchange(slots_, Buffer<Slot>(4 * slots_.size(), {0, absent}))) {
        if (old.term != absent) slots_[place_of(old.key)] = old;
      }
    }
    return term;
  }

 private:
  struct Slot {
    TermKey key;
    std::uint32_t term;
  };

  [[nodiscard]] std::size_t place_of(TermKey key) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = key & mask;
    while (slots_[at].key != key && slots_[at].term != absent) at = (at + 1) & mask;
    return at;
  }

  Buffer<Slot> slots_;
  std::size_t used_ = 0;
};

/// Each token's key, with those of the pairs before, between and after them. The table is asked for
/// all at once, so that the waits for memory overlap.
inline void list_keys(std::span<const Token> tokens, const TermTable& table,
                      std::vector<TermKey>& keys) {
  keys.clear();
  TermKey previous = edge_key;
  for (const Token& token : tokens) {
    const TermKey word = key_of_text(token.text);
    table.prefetch(keys.emplace_back(key_of_pair(previous, word)));
    table.prefetch(keys.emplace_back(word));
    previous = word;
  }
  keys.push_back(key_of_pair(previous, edge_key));
}

}  // namespace rosenblatt
