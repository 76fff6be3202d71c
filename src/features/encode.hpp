// Encoder: turns parsed rows into the matrix of a schema's features.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "read/parsed_rows.hpp"
#include "rosenblatt/data.hpp"
#include "rosenblatt/schema.hpp"

namespace rosenblatt {

/// Turns parsed rows into a schema's features.
struct Encoder {
  Schema schema;
  std::size_t features = 0;
  /// The slot of each of the schema's columns.
  std::vector<std::uint32_t> slots;
  /// Each word's position among its column's categories, or -1. Empty if the words are
  /// already coded by that position.
  std::vector<std::int32_t> category_of_code;
  /// The LIBSVM index that sparse rows hold as 0.
  std::uint32_t stored_first_index = 1;

  /// Rows that nothing else holds are used up: changed in place, or let go as they are copied.
  [[nodiscard]] Matrix encode(std::shared_ptr<ParsedRows> rows, unsigned threads = 1) const;
  /// Whether plain rows of this shape are their own features.
  [[nodiscard]] bool keeps(const RowShape& shape) const;
};

/// Plain rows as they are, but `columns` wide if they are sparse.
[[nodiscard]] DataView view_of(const ParsedRows& rows, std::size_t columns);

}  // namespace rosenblatt
