// The vector kernels that cut text into tokens and read its numbers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace rosenblatt::simd {

/// The kernels below read this many bytes on either side of a text, and use this many entries
/// past the end of a list.
inline constexpr std::size_t token_padding = 64;

/// Where text is cut, besides at CR and LF.
struct Marks {
  std::array<char, 3> bytes{};
  /// A mark does not cut at the start of a line, or right after another mark.
  bool squeezed = false;
};

struct TokenCounts {
  std::size_t tokens = 0;
  std::size_t lines = 0;
};

/// Appends the position of each cut in `text[from, to)` to `ends`, and for each CR or LF its place
/// in `ends` to `line_ends`. `counts` says how long the two are.
void find_tokens(const char* text, std::size_t from, std::size_t to, Marks marks,
                 std::uint32_t* ends, std::uint32_t* line_ends, TokenCounts& counts);

/// The length of the whole records at the start of `text`, counting quotes in pairs. Nothing if a
/// quote opens anywhere but right after a separator or a line end, since it may then be no quote;
/// between tabs, also if a pair spans lines.
std::optional<std::size_t> paired_records(std::string_view text, char separator);

/// How numbers are written.
struct Notation {
  char point = '.';
  /// Whether a number may stand in quotes.
  bool quotable = false;
};

/// Token i lies between the positions `cuts[i]` and `cuts[i + 1]`. Where it is a decimal number,
/// perhaps after spaces or with an exponent, `numbers[i]` is the nearest double. Other tokens give
/// NaN, and so do the few that cannot be rounded with certainty here.
void read_decimals(const char* text, std::span<const std::uint32_t> cuts, Notation notation,
                   double* numbers);

/// Lists the positions of NaN in `numbers[from, to)`, and returns how many there are.
std::size_t find_unread(const double* numbers, std::size_t from, std::size_t to,
                        std::uint32_t* positions);

}  // namespace rosenblatt::simd
