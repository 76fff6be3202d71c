// A model in a few words, for `train` and `inspect`.
#pragma once

#include <string>

#include "rosenblatt/model.hpp"

namespace rosenblatt::cli {

/// Such as `kernel perceptron (rbf, gamma 0.5)`.
[[nodiscard]] std::string describe_algorithm(const Model& model);
/// A small hyperplane in full, and otherwise how much the rule holds.
[[nodiscard]] std::string describe_rule(const Model& model);
/// The model must have one.
[[nodiscard]] std::string describe_threshold(const Model& model);

}  // namespace rosenblatt::cli
