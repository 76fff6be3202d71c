#pragma once

#include "hulls/problem.hpp"

namespace rosenblatt::geometry {

/// The first two equal rows on opposite sides, each with weight 1; or nothing.
[[nodiscard]] Combination identical_rows(const Problem& problem, const Budget& budget);

}  // namespace rosenblatt::geometry
