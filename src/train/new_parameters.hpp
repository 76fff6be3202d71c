// Gives new features and new classes their weights, before a model goes on learning.
#pragma once

#include <cstddef>
#include <cstdint>

#include "train/learners/primal.hpp"

namespace rosenblatt {

/// An average over fewer rows than this is soon outweighed, so new parameters need no help.
inline constexpr std::uint64_t least_rows_to_protect = 20;

/// A larger model does not carry its last weights beside its mean.
inline constexpr std::size_t most_last_weights = std::size_t{1} << 14U;

/// Trains the weights of the features and classes that occur in `latest` but not in `earlier`, and
/// leaves all others alone. A new row will get about `steps_per_row` steps. Returns whether there
/// were any such weights.
bool learn_new_parameters(Primal::Snapshot& learned, const Setup& setup,
                          const ColumnStatistics& earlier, const Statistics& latest,
                          double steps_per_row);

}  // namespace rosenblatt
