#pragma once

#include <optional>

#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// The model's w and b in the input's own units, if it has them: those of a linear rule, or those
/// that the dual form with the linear kernel adds up to.
[[nodiscard]] std::optional<LinearRule> linear_form(const Model& model);

}  // namespace rosenblatt
