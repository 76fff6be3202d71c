// Compares the size of weights with the free memory, and words the refusal.
#include "model/weight_memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/resources.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt {
namespace {

std::string size_in_words(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", bytes / 1e6)
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace

std::optional<std::string> lack_of_memory(double bytes) {
  // To ask the system would take longer than a small job does.
  constexpr double always_fits = 64e6;
  if (bytes < always_fits) return std::nullopt;
  const double free = available_memory();
  if (bytes <= free) return std::nullopt;
  return fmt::format("needs {} of memory, and {} is free", size_in_words(bytes),
                     size_in_words(free));
}

std::string shape_in_words(std::size_t features, std::size_t classes) {
  return fmt::format("{} features and {} classes", grouped(features), grouped(classes));
}

void check_room_for_matrix(std::size_t features, std::size_t hyperplanes) {
  const double weights = static_cast<double>(features) * static_cast<double>(hyperplanes);
  if (const auto lack = lack_of_memory(weights * sizeof(double))) {
    throw DataError(fmt::format(
        "the full matrix of weights for {} {}; predicting, saving and inspecting do without it",
        shape_in_words(features, std::max<std::size_t>(hyperplanes, 2)), *lack));
  }
}

}  // namespace rosenblatt
