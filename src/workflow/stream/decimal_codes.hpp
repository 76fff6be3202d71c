// Stores values that have few decimals as small integers, without changing a bit of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/buffer.hpp"

namespace rosenblatt {

/// Each value is its code over `divisor`. Parsing and dividing both round correctly, so a number
/// that was written with few digits comes back exactly.
struct DecimalCodes {
  /// Returns false, and holds no codes, unless they give back every value.
  bool encode(std::span<const double> values);
  /// `values` has room for `count`.
  void decode(double* values) const;

  struct Header {
    double divisor = 1;
    std::uint64_t count = 0;
    /// 2 or 4, or 0 if there are no codes.
    std::uint64_t code_bytes = 0;
  };

  Header header;
  Buffer<std::byte> bytes;
};

}  // namespace rosenblatt
