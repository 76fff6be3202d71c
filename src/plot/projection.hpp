// Brings rows of many features down to the two axes of a picture.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "rosenblatt/data.hpp"

namespace rosenblatt::plot {

/// Blanks, which are NaN, are left out.
[[nodiscard]] std::vector<double> feature_means(const DataView& data);

/// A dense copy with each blank at its feature's mean, if there are blanks.
[[nodiscard]] std::optional<Matrix> with_blanks_filled(const DataView& data);

/// Each row's place along the direction in which the standardised features vary most, among those
/// uncorrelated with `across` (one value for each row, or none). It is affine in the row if
/// `across` is, so hulls that meet in the data meet in the picture.
[[nodiscard]] std::vector<double> principal_component(const DataView& data,
                                                      std::span<const double> across);

}  // namespace rosenblatt::plot
