// System calls on files, retried where POSIX asks for it, with failures as IoError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace rosenblatt {

/// Closes a file descriptor at the end of a scope.
struct Descriptor {
  ~Descriptor();

  int number;
};

/// Throws IoError with `action`, the file's name and the system's message for `errno`.
[[noreturn]] void throw_system_error(std::string_view action, const std::string& name);

/// Writes at the descriptor's position. It waits for room even if the descriptor is non-blocking.
void write_all(int descriptor, std::string_view bytes, const std::string& name);

/// Fills `bytes` from `offset`, or as much as the file holds. Returns how much that was.
std::size_t read_at(int descriptor, std::uint64_t offset, std::span<char> bytes,
                    const std::string& name);

/// Opens a file in `folder` that has no name, and so vanishes however the process ends.
/// Returns -1 and sets `errno` on failure.
[[nodiscard]] int open_nameless(const std::string& folder);

/// TMPDIR, or else /var/tmp, since /tmp often lives in memory.
[[nodiscard]] std::string temporary_folder();

/// All of a file, or of standard input for `-`.
[[nodiscard]] std::string read_file(const std::string& path);

}  // namespace rosenblatt
