#pragma once

#include "hulls/problem.hpp"

namespace rosenblatt::geometry {

/// With thousands of rows and as many columns, as in text, a search takes long, while the
/// perceptron itself often separates the rows at once. This is its rule there, and otherwise empty.
[[nodiscard]] LinearRule perceptron_start(const Problem& problem, const Budget& budget);

}  // namespace rosenblatt::geometry
