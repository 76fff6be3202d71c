// Cuts a text in any script into tokens: words, marks, and single Chinese or Japanese characters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rosenblatt {

struct Token {
  enum class Kind : std::uint8_t {
    /// A run of letters, digits and accents.
    word,
    /// One Han or kana character, since those scripts put no spaces between words.
    ideograph,
    /// One punctuation mark or symbol.
    mark
  };

  std::string_view text;
  Kind kind = Kind::word;
  /// Whether a space, or the start of the text, comes before it.
  bool spaced = true;
};

[[nodiscard]] bool is_ideograph(std::string_view token);

/// Keeps its buffers from one text to the next.
class Tokenizer {
 public:
  /// A longer run of letters is cut into several tokens.
  static constexpr std::size_t longest_token = 96;
  /// Folding may spell one character as many. A text is cut where it has grown to this many more
  /// characters than it had bytes.
  static constexpr std::size_t most_added = 32;

  /// The tokens are case-folded and in NFKC, and last until the next call. None holds a space, or
  /// one of the two marks with which terms are spelt.
  [[nodiscard]] std::span<const Token> split(std::string_view text);

 private:
  void fold(std::string_view text);

  std::vector<std::int32_t> codes_;
  std::string lowered_;
  std::string_view folded_;
  std::vector<Token> tokens_;
};

}  // namespace rosenblatt
