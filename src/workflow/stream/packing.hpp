#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "read/parsed_rows.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

/// Rows to learn from, with what keeps them alive.
struct OwnedExamples {
  Examples examples;
  std::shared_ptr<const void> owner;

  static OwnedExamples of(Encoded encoded);
};

/// Joins pieces of the same form and width. Its memory serves again after `clear`.
class JoinedExamples {
 public:
  void clear() { rows_.clear(); }
  void add(const Examples& piece);
  [[nodiscard]] Examples examples() const;

 private:
  ParsedRows rows_;
};

// These take rows as the readers make them: float64, end to end, with 32-bit indices.

[[nodiscard]] std::size_t packed_size(const Examples& examples);
/// Writes a run of bytes, a whole number of cache lines long, that can be trained on where it lies.
void pack(const Examples& examples, const std::function<void(std::span<const std::byte>)>& write);
[[nodiscard]] OwnedExamples unpack(std::shared_ptr<const std::byte> bytes);

}  // namespace rosenblatt
