// Text cut into tokens, with its numbers read, for the CSV and LIBSVM parsers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/growing_array.hpp"
#include "read/tokens_simd.hpp"

namespace rosenblatt {

/// A piece of text, cut at marks and line ends with no regard for quotes, and with each
/// decimal number already read. The parsers take regular lines from here, and others from the text.
class Tokens {
 public:
  /// `text` ends with a line end, and has `simd::token_padding` readable bytes on either side.
  /// Tokens with the value of one of the `codes` count as not read.
  void cut(std::string_view text, simd::Marks marks, simd::Notation notation,
           std::span<const double> codes = {});

  [[nodiscard]] std::size_t size() const { return numbers_.size(); }
  /// The tokens that a CR or an LF follows.
  [[nodiscard]] std::span<const std::uint32_t> line_ends() const { return line_ends_.span(); }
  /// NaN for a token that is no decimal number, and for a few that are.
  [[nodiscard]] const double* numbers() const { return numbers_.data(); }
  /// The tokens that are NaN, rising, and then a number that is past all tokens.
  [[nodiscard]] const std::uint32_t* unread() const { return unread_.data(); }
  [[nodiscard]] std::uint32_t start(std::size_t token) const { return cuts_[token] + 1; }
  [[nodiscard]] std::string_view text(std::size_t token) const {
    return {text_ + start(token), cuts_[token + 1] - start(token)};
  }
  [[nodiscard]] char mark_after(std::size_t token) const { return text_[cuts_[token + 1]]; }
  /// Whether this is the empty token in the middle of a CRLF.
  [[nodiscard]] bool splits_line_end(std::size_t token) const {
    return text_[start(token)] == '\n' && token != 0 && mark_after(token - 1) == '\r';
  }

 private:
  const char* text_ = nullptr;
  /// Starts with the position before the text.
  GrowingArray<std::uint32_t> cuts_;
  GrowingArray<std::uint32_t> line_ends_;
  GrowingArray<double> numbers_;
  GrowingArray<std::uint32_t> unread_;
};

}  // namespace rosenblatt
