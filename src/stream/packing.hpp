#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "core/buffer.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

/// Rows to learn from, with what keeps them alive.
struct OwnedExamples {
  Examples examples;
  std::shared_ptr<const void> owner;

  static OwnedExamples of(Encoded encoded);
};

/// About what `pack` takes for these rows.
[[nodiscard]] std::size_t packed_size(const Examples& examples);

/// Joins one or more pieces of the same form and width into one run of bytes, a whole number of
/// cache lines long, that can be trained on where it lies.
[[nodiscard]] Buffer<std::byte> pack(std::span<const OwnedExamples> pieces);
[[nodiscard]] OwnedExamples unpack(std::shared_ptr<const std::byte> bytes);
[[nodiscard]] OwnedExamples unpack(Buffer<std::byte> bytes);

}  // namespace rosenblatt
