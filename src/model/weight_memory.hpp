// Tells, before the work, that a matrix of weights will not fit in memory.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace rosenblatt {

/// Such as "needs 24.0 GB of memory, and 3.1 GB is free", or nothing if so many bytes fit.
[[nodiscard]] std::optional<std::string> lack_of_memory(double bytes);

/// Such as "100,000 features and 1,000 classes".
[[nodiscard]] std::string shape_in_words(std::size_t features, std::size_t classes);

/// Throws DataError unless a full matrix of weights fits.
void check_room_for_matrix(std::size_t features, std::size_t hyperplanes);

}  // namespace rosenblatt
