#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "io/block.hpp"
#include "io/sample.hpp"

namespace rosenblatt {

/// Whether a column of the sample holds numbers or words. Throws DataError, without the file's
/// name, for dates and for numbers with units: as categories they would lose their meaning.
[[nodiscard]] Field::Role guess_role(const Sample& sample, std::size_t column,
                                     std::span<const std::string> missing);

/// Such as `id`, `PassengerId` or `row_number`, or the name given to an empty header cell.
[[nodiscard]] bool names_an_identifier(std::string_view name);

}  // namespace rosenblatt
