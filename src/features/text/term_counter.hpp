// Finds the terms of a column of text, and counts the texts that hold each, in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "features/text/term_keys.hpp"
#include "features/text/tokenizer.hpp"
#include "rosenblatt/terms.hpp"

namespace rosenblatt {

/// The result depends on the order of the texts alone, not on how they come in batches.
class TermCounter {
 public:
  /// The `known` terms keep their places, and their counts go on. Whenever twice `most_terms` are
  /// held, the rarest of the others are forgotten.
  explicit TermCounter(const Terms& known = {}, std::size_t most_terms = limits::terms);

  void add(std::string_view text);

  /// New terms come commonest first, which keeps the weights that most rows need close together.
  [[nodiscard]] Terms terms() const { return select(true); }

 private:
  struct Count {
    std::uint32_t texts = 0;
    std::uint32_t last_text = 0;
  };

  template <class Spell>
  std::uint32_t term_of(TermKey key, Spell spell);
  /// Returns whether this is the term's first time in the present text.
  bool count(std::uint32_t term);
  void count_runs(std::uint32_t word, std::string_view text);
  void count_pair(TermKey key, std::string_view first, std::string_view second);
  void forget_rarest();
  /// The commonest `most_terms_`, by their counts or in the order in which they first came.
  [[nodiscard]] Terms select(bool sorted) const;

  std::size_t most_terms_;
  std::size_t known_ = 0;
  std::uint64_t texts_ = 0;
  std::uint32_t present_text_ = 0;
  TermTable table_;
  std::string spellings_;
  std::vector<std::uint32_t> starts_{0};
  std::vector<Count> counts_;
  /// For each word, 0 or the place in `runs_` of the number of its runs, which their terms follow.
  std::vector<std::uint32_t> runs_of_;
  std::vector<std::uint32_t> runs_{0};
  Tokenizer tokenizer_;
  std::vector<TermKey> keys_;
};

}  // namespace rosenblatt
