// How good a model is on labelled rows, in words and in JSON, for `train` and `evaluate`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rosenblatt/evaluate.hpp"
#include "rosenblatt/json_writer.hpp"

namespace rosenblatt::cli {

inline constexpr const char* report_help =
    "Write one HTML page with the figures, their curves, and the columns that matter";

/// A sentence, if every row was given the same class. A report puts it first.
[[nodiscard]] std::optional<std::string> one_class_warning(const Model& model,
                                                           const Confusion& confusion,
                                                           std::span<const std::string> classes);

/// What accuracy hides: balanced accuracy, AUC and log loss, and how the rarest class fares.
[[nodiscard]] std::vector<std::string> quality_lines(const Evaluation& result);

/// What other thresholds would do. Empty unless the model has two classes and probabilities.
[[nodiscard]] std::string threshold_table(const Model& model, const Evaluation& result);

/// The same three as members, each with `prefix` before its key.
void write_quality(JsonWriter& json, const std::string& prefix, const Model& model,
                   const Evaluation& result);

}  // namespace rosenblatt::cli
