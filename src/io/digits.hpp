#pragma once

#include <cstddef>
#include <cstdint>

namespace rosenblatt {

/// `write_exact` may use this many bytes, though its text is never longer than 24.
inline constexpr std::size_t exact_room = 48;

/// Writes the shortest text that reads back to the same bits, and returns its end.
char* write_exact(char* out, double value);

/// Writes `whole / 10^places` in the same room, with no exponent and no trailing zeros. `whole` has
/// at most 16 digits, and `places` is below 16.
char* write_decimal(char* out, std::uint64_t whole, int places);

}  // namespace rosenblatt
