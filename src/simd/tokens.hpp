#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace rosenblatt::simd {

/// The kernels below read this many bytes on either side of a text, and write this many entries
/// past the end of a list.
inline constexpr std::size_t token_padding = 64;

struct TokenCounts {
  std::size_t tokens = 0;
  std::size_t lines = 0;
};

/// Cuts text at each of three marks and at CR and LF. Appends the position of each cut to `ends`,
/// and for each CR or LF its place in `ends` to `line_ends`; `counts` says how long they are.
/// Takes `text[from, to)`.
void find_tokens(const char* text, std::size_t from, std::size_t to, std::array<char, 3> marks,
                 std::uint32_t* ends, std::uint32_t* line_ends, TokenCounts& counts);

/// Token i lies between the positions `ends[i - 1]` and `ends[i]`, so `ends[-1]` must be valid.
/// Where it is a sign, digits and at most one `point`, `numbers[i]` is the nearest double. Other
/// tokens give NaN, and so do the few that cannot be rounded with certainty here.
void read_decimals(const char* text, const std::uint32_t* ends, std::size_t count, char point,
                   double* numbers);

}  // namespace rosenblatt::simd
