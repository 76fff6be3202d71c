// How much memory and CPU time the machine and the process's control groups allow.
#pragma once

#include <string>

namespace rosenblatt {

// Each is infinite where nothing is known. `root` stands before /proc and /sys, for tests.

/// Bytes that the process can still take without being killed, throttled or swapped out.
[[nodiscard]] double available_memory(const std::string& root = {});

/// The cores' worth of time that the tightest quota allows, which may be a fraction.
[[nodiscard]] double cpu_quota(const std::string& root = {});

/// Bytes that the process holds in memory.
[[nodiscard]] double resident_memory();

}  // namespace rosenblatt
