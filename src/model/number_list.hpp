#pragma once

#include <string_view>
#include <vector>

namespace rosenblatt {

/// Reads what stands between the brackets of a JSON array, on several threads if it is long.
/// Throws DataError unless that is one or more finite numbers.
[[nodiscard]] std::vector<double> read_number_list(std::string_view list);

}  // namespace rosenblatt
