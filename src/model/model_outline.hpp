#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rosenblatt {

/// A model's text, split for speed. Nearly all of it is arrays of numbers under `rule`, which a
/// general JSON parser reads several times slower, and holds in twice the memory.
struct ModelOutline {
  /// The text, with each such array replaced by `[k]`, where k is its position in `arrays`.
  std::string json;
  std::vector<std::vector<double>> arrays;
};

/// Throws DataError if the text is cut off or nested too deeply, or such an array is unsound.
[[nodiscard]] ModelOutline outline_model(std::string_view text);

}  // namespace rosenblatt
