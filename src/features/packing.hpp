// Rows as bytes for a temporary file of this process: a header with the shape and the sizes, then
// each array, padded to a cache line so that training can use it where it lies.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "read/parsed_rows.hpp"
#include "rosenblatt/labels.hpp"

namespace rosenblatt {

using WriteBytes = std::function<void(std::span<const std::byte>)>;
/// Fills its argument with the next bytes.
using ReadBytes = std::function<void(std::span<std::byte>)>;

/// The arrays of ParsedRows or of Examples, without owning them.
struct RowArrays : RowShape {
  std::span<const double> values;
  std::span<const std::uint32_t> indices;
  std::span<const std::int32_t> starts;
  std::span<const std::int32_t> labels;
  std::span<const double> weights;
  std::span<const char> text;
  std::span<const std::uint64_t> text_ends;

  static RowArrays of(const ParsedRows& rows);
  /// The rows must be as the readers make them: float64, end to end, with 32-bit indices.
  static RowArrays of(const Examples& examples);
  /// In place, in what `pack` wrote.
  static RowArrays in(const std::byte* packed);

  /// The arrays' size, without header or padding.
  [[nodiscard]] std::size_t bytes() const;
  /// With padding, and a cache line for the shape.
  [[nodiscard]] std::size_t padded_bytes() const;
  [[nodiscard]] Examples examples() const;
  void pack(const WriteBytes& write) const;
};

/// A copy of what `pack` wrote.
void unpack(const ReadBytes& read, ParsedRows& rows);

}  // namespace rosenblatt
