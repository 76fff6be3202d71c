// Folds a text's case and compatibility forms, and then splits it by the class of each character.
#include "features/text/tokenizer.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <utility>

#include "rosenblatt/terms.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

enum class Class : std::uint8_t { word, ideograph, mark, space };

struct Character {
  Class kind;
  std::size_t bytes;
};

constexpr std::array<Class, 128> ascii_classes = [] {
  std::array<Class, 128> classes{};
  for (std::size_t code = 0; code < classes.size(); ++code) {
    const auto c = static_cast<char>(code);
    const bool separates = c <= ' ' || c > '~' || c == Terms::edge || c == Terms::run_mark;
    classes[code] = separates ? Class::space : Class::mark;
    if (is_letter(c) || is_digit(c)) classes[code] = Class::word;
  }
  return classes;
}();

/// Kana, and the blocks of Han.
constexpr std::array<std::pair<std::int32_t, std::int32_t>, 4> ideographs{
    {{0x3040, 0x30FF}, {0x3400, 0x9FFF}, {0xF900, 0xFAFF}, {0x20000, 0x3FFFF}}};

Class class_of(std::int32_t code) {
  for (const auto& [first, last] : ideographs) {
    if (code >= first && code <= last) return Class::ideograph;
  }
  const utf8proc_category_t category = utf8proc_category(code);
  if (category >= UTF8PROC_CATEGORY_ZS && category != UTF8PROC_CATEGORY_CO) return Class::space;
  const bool in_words = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
  return in_words ? Class::word : Class::mark;
}

/// Returns the length of the character. A byte that is not UTF-8 reads as a space.
std::size_t decode(std::string_view text, std::int32_t& code) {
  const auto bytes = utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()),
                                      static_cast<utf8proc_ssize_t>(text.size()), &code);
  if (bytes > 0) return static_cast<std::size_t>(bytes);
  code = ' ';
  return 1;
}

Character character_at(std::string_view text, std::size_t at) {
  const auto byte = static_cast<unsigned char>(text[at]);
  if (byte < ascii_classes.size()) return {ascii_classes[byte], 1};
  std::int32_t code = 0;
  const std::size_t bytes = decode(text.substr(at), code);
  return {class_of(code), bytes};
}

}  // namespace

bool is_ideograph(std::string_view token) {
  return !token.empty() && character_at(token, 0).kind == Class::ideograph;
}

/// Decomposes one character at a time, because the call for a whole text also sorts each run of
/// accents, in quadratic time.
void Tokenizer::fold(std::string_view text) {
  unsigned char seen = 0;
  lowered_.resize(text.size());
  std::ranges::transform(text, lowered_.begin(), [&seen](char c) {
    seen |= static_cast<unsigned char>(c);
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c | ' ') : c;
  });
  folded_ = lowered_;
  if (seen < ascii_classes.size()) return;

  constexpr auto options = static_cast<utf8proc_option_t>(
      UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  constexpr utf8proc_ssize_t longest_expansion = 32;
  constexpr std::int32_t typographic_apostrophe = 0x2019;
  utf8proc_ssize_t size = 0;
  for (std::string_view rest = lowered_; !rest.empty();) {
    if (std::cmp_less_equal(codes_.size(), size + longest_expansion)) {
      codes_.resize(2 * static_cast<std::size_t>(size + longest_expansion));
    }
    std::int32_t code = 0;
    rest.remove_prefix(decode(rest, code));
    if (code == typographic_apostrophe) code = '\'';
    size +=
        utf8proc_decompose_char(code, codes_.data() + size, longest_expansion, options, nullptr);
  }
  size = std::min(size, static_cast<utf8proc_ssize_t>(text.size() + most_added));
  size = utf8proc_reencode(codes_.data(), size, options);
  folded_ = {reinterpret_cast<const char*>(codes_.data()), static_cast<std::size_t>(size)};
}

std::span<const Token> Tokenizer::split(std::string_view text) {
  fold(text);
  text = folded_;
  tokens_.clear();
  bool spaced = true;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    const auto [kind, bytes] = character_at(text, at);
    at += bytes;
    const std::size_t end = kind == Class::word ? std::min(text.size(), start + longest_token) : at;
    while (at < end) {
      const Character next = character_at(text, at);
      if (next.kind != Class::word) break;
      at += next.bytes;
    }
    if (kind != Class::space) {
      tokens_.push_back({{&text[start], at - start}, static_cast<Token::Kind>(kind), spaced});
    }
    spaced = kind == Class::space;
  }
  return tokens_;
}

}  // namespace rosenblatt
