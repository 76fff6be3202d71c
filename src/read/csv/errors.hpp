// The cause and the remedy for each way in which delimited text cannot be used.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "read/row_source.hpp"

namespace rosenblatt {

[[nodiscard]] std::string header_or_data();
[[nodiscard]] std::string separator_changes(char from, char to);
[[nodiscard]] std::string stray_quote();
/// For `1,234`.
[[nodiscard]] std::string ambiguous_number(std::string_view cell);
/// For a `line` that has this many cells, and not the table's number.
[[nodiscard]] std::string ragged_row(std::string_view line, std::size_t cells,
                                     const FileSample& sample);
[[nodiscard]] std::string totals_row(std::string_view heading);
[[nodiscard]] std::string repeated_header();
[[nodiscard]] std::string missing_number();
[[nodiscard]] std::string negative_weight(std::string_view cell);
/// For a cell of `row` that should be a number and is not.
[[nodiscard]] std::string not_a_number(std::span<const std::string_view> row, std::size_t column,
                                       const FileSample& sample, const ParsePlan& plan);

}  // namespace rosenblatt
