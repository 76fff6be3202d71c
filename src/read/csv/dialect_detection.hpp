#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "read/csv/sniffer.hpp"

// The guesses about a table's shape. Each has an option that overrides it.

namespace rosenblatt {

/// The first records of `text` that hold anything. They stop at a quote that does not close.
[[nodiscard]] std::vector<Record> first_records(std::string_view text, char separator,
                                                std::size_t most);

/// The most common number of cells, comments aside; of equally common ones, the first.
[[nodiscard]] std::size_t usual_width(std::span<const Record> records);

[[nodiscard]] char guess_separator(std::string_view text);

/// Throws DataError where the numbers could be read either way.
[[nodiscard]] NumberStyle guess_number_style(std::span<const Record> rows, char separator,
                                             const Dialect& dialect);

/// pandas writes 0, 1, 2, ... above columns that have no names.
[[nodiscard]] bool is_default_header(std::span<const std::string> first,
                                     std::span<const Record> rows);

/// Whether `first` names the columns of `rows`.
[[nodiscard]] bool guess_header(std::span<const std::string> first, std::span<const Record> rows,
                                std::span<const std::string> missing);

/// Whether a column's numbers are at least as many as its words, or more varied.
[[nodiscard]] bool holds_numbers(const FileSample& sample, std::size_t column,
                                 std::span<const std::string> missing);

/// Whether a cell is a number under either decimal mark.
[[nodiscard]] bool looks_numeric(std::string_view cell);

/// The cause of the error for `1,234`.
[[nodiscard]] std::string ambiguous_number(std::string_view cell);

}  // namespace rosenblatt
