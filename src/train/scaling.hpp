// From the sums over the rows to column statistics, and from those to a scaling.
#pragma once

#include <cstddef>
#include <span>

#include "rosenblatt/statistics.hpp"

namespace rosenblatt {

/// An update on a row that has a scaled value beyond this is shortened in proportion.
inline constexpr double scaled_value_limit = 8;

/// `robust` lets a feature's bulk speak for it, where a few far values would hide that bulk.
[[nodiscard]] ColumnStatistics summarise(const Statistics& statistics, std::size_t classes,
                                         bool robust);
/// The statistics of both sets of rows, which have the same features and classes.
[[nodiscard]] ColumnStatistics pooled(const ColumnStatistics& earlier, ColumnStatistics later);
/// Moves the features and the classes to these positions, among so many.
[[nodiscard]] ColumnStatistics extended(const ColumnStatistics& statistics,
                                        std::span<const std::size_t> feature_positions,
                                        std::size_t features,
                                        std::span<const std::size_t> class_positions,
                                        std::size_t classes);

/// Standardises the features that are non-zero in more than half of the rows. The others are only
/// divided by the root mean square of their non-zero values, so that sparse data stays sparse.
/// Weighted words share one factor.
[[nodiscard]] Scaling scaling_for(const ColumnStatistics& statistics, bool centre);
/// Whether many features are rare and below 1, as in TF-IDF rows.
[[nodiscard]] bool has_weighted_words(const ColumnStatistics& statistics);
/// Whether any value is past `scaled_value_limit` after `scaling`.
[[nodiscard]] bool has_far_values(const Statistics& statistics, const Scaling& scaling);

/// The mean of |x|^2 over the rows, after `scaling`.
[[nodiscard]] double mean_square_norm_of(const ColumnStatistics& statistics,
                                         const Scaling& scaling);
/// The sum of the features' variances, after `scaling`.
[[nodiscard]] double total_variance_of(const ColumnStatistics& statistics, const Scaling& scaling);

}  // namespace rosenblatt
