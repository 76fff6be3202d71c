#pragma once

#include "separability/verdict.hpp"

namespace rosenblatt::geometry {

/// Goes on from a separable verdict to the widest margin and gamma, as far as `detail` asks.
[[nodiscard]] Separability find_optima(const Problem& problem, Decision decision, Detail detail,
                                       const Budget& budget);

}  // namespace rosenblatt::geometry
