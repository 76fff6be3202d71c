#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "read/chunk.hpp"
#include "read/csv/sniffer.hpp"

// The cause and the remedy for rows of a table that cannot be used.

namespace rosenblatt {

[[nodiscard]] std::string ragged_row(std::size_t cells, const FileSample& sample);
[[nodiscard]] std::string totals_row(std::string_view heading);
[[nodiscard]] std::string repeated_header();
/// For a cell of `row` that should be a number and is not.
[[nodiscard]] std::string not_a_number(std::span<const std::string_view> row, std::size_t column,
                                       const FileSample& sample, const ParsePlan& plan);

}  // namespace rosenblatt
