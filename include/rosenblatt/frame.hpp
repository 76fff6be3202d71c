// A data frame in the caller's memory, which the calls in table.hpp read as they read a file.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace rosenblatt {

/// Zero is false.
struct Booleans {
  std::span<const std::uint8_t> values;
};

/// Times since 1970-01-01 00:00, in UTC if they have a zone. The lowest value (NaT) is a blank.
struct Timestamps {
  std::span<const std::int64_t> ticks;
  std::int64_t ticks_per_second = 1;
};

/// UTF-8 strings that lie end to end, as in Arrow: row i is `[offsets[i], offsets[i + 1])`.
template <class Offset>
struct PackedStrings {
  std::span<const Offset> offsets;
  std::string_view bytes;
};

/// Positions in a list of UTF-8 strings. A negative one is a blank.
struct CodedStrings {
  std::span<const std::int32_t> codes;
  std::span<const std::string_view> words;
};

/// One column. Nothing is owned but the name. NaN is a blank, and strings are read as the cells of
/// a CSV file are: `NA` is a blank, and `7.5`, `87%` or `2020-01-31` are what they look like.
struct FrameColumn {
  using Values =
      std::variant<std::span<const double>, std::span<const float>, std::span<const std::int64_t>,
                   std::span<const std::uint64_t>, Booleans, Timestamps,
                   std::span<const std::string_view>, PackedStrings<std::int32_t>,
                   PackedStrings<std::int64_t>, CodedStrings>;

  std::string name;
  Values values;
  /// Arrow's validity bitmap, or null: row i is blank unless bit `valid_offset + i` is set.
  const std::uint8_t* valid = nullptr;
  std::size_t valid_offset = 0;
  /// Makes the values categories, whatever they look like.
  bool categorical = false;
};

/// Columns of one length. If every name is empty, it is like a file without a header. It has no
/// labels unless `ReadOptions::label` names a column.
struct Frame {
  std::vector<FrameColumn> columns;
};

}  // namespace rosenblatt
