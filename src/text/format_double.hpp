// Prints a double into a buffer, as the shortest text that reads back to the same bits.
#pragma once

#include <cstddef>

namespace rosenblatt {

/// Writing a number may use this many bytes, though its text is never longer than 24.
inline constexpr std::size_t exact_room = 32;

/// Returns the end of the text.
char* write_exact(char* out, double value);

}  // namespace rosenblatt
