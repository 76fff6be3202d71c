// Separability of several classes: each against the rest, in pairs, and jointly.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "separability/verdict.hpp"

namespace rosenblatt::hulls {

/// Throws DataError for a class without rows.
[[nodiscard]] std::vector<Separability> judge_against_rest(const PointSet& points,
                                                           std::size_t classes, Detail detail,
                                                           const Budget& budget);

[[nodiscard]] std::vector<PairSeparability> judge_pairs(const PointSet& points, std::size_t classes,
                                                        const Budget& budget);

/// The earlier answers often settle this one. `pairs` may be empty.
[[nodiscard]] JointSeparability judge_jointly(const PointSet& points,
                                              std::span<const Separability> against_rest,
                                              std::span<const PairSeparability> pairs,
                                              const Budget& budget);

}  // namespace rosenblatt::hulls
