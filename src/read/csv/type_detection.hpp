#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "read/chunk.hpp"
#include "read/csv/sniffer.hpp"

namespace rosenblatt {

/// Whether a column of the sample holds numbers or words. Throws DataError, without the file's
/// name, for dates and for numbers with units: as categories they would lose their meaning.
[[nodiscard]] ColumnPlan::Role guess_role(const FileSample& sample, std::size_t column,
                                          std::span<const std::string> missing);

/// Such as `id`, `PassengerId` or `row_number`, or the name given to an empty header cell.
[[nodiscard]] bool names_an_identifier(std::string_view name);

}  // namespace rosenblatt
