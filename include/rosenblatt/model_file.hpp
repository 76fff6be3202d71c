// Saves and loads models as JSON.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "rosenblatt/model.hpp"
#include "rosenblatt/output.hpp"

namespace rosenblatt {

inline constexpr unsigned model_format_version = 2;

namespace limits {
/// Hyperplanes times features of a linear model in a file, zeros included.
inline constexpr std::size_t model_weights = std::size_t{1} << 30U;
inline constexpr std::size_t model_nesting = 16;
}  // namespace limits

/// The JSON that docs/model-format.md describes. It reloads to the same bits, and leaves out the
/// options that cannot change a result: `threads`, `cache_mb` and `working_copy`.
[[nodiscard]] std::string model_to_text(const Model& model);
/// Throws DataError, naming `source`, for a damaged, cut-off or newer model. Zeros take no room in
/// a file, so a lower `most_weights` is the way to bound the memory that a stranger's model takes.
[[nodiscard]] Model model_from_text(std::string_view text, const std::string& source = {},
                                    std::size_t most_weights = limits::model_weights);

/// Writes the same text in pieces. It does not commit.
void write_model(const Model& model, Output& output);
/// Throws OptionError if `path` holds anything but a model, which saving there would destroy.
void check_model_path(const std::string& path);
/// The file appears whole or not at all, and replaces only a model. `-` is standard output.
void save_model(const Model& model, const std::string& path);
/// `-` is standard input.
[[nodiscard]] Model load_model(const std::string& path);

}  // namespace rosenblatt
