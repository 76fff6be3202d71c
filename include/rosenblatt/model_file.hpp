#pragma once

#include <string>
#include <string_view>

#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// The JSON that docs/model-format.md describes. It reloads to the same bits, and leaves out the
/// options that cannot change a result: `threads` and `cache_mb`.
[[nodiscard]] std::string model_to_text(const Model& model);
/// Throws DataError, naming `source`, for a damaged, cut-off or newer model.
[[nodiscard]] Model model_from_text(std::string_view text, const std::string& source = {});

/// The file appears whole or not at all. `-` is standard output.
void save_model(const Model& model, const std::string& path);
/// `-` is standard input.
[[nodiscard]] Model load_model(const std::string& path);

}  // namespace rosenblatt
