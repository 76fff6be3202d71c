#pragma once

#include <string_view>

#include "io/sample.hpp"

// A file for a model may be written in another way than its training file was, so its own text
// comes first. Where that cannot tell, the training file's habits do, or else it is refused.

namespace rosenblatt {

/// What a model should remember of the file that gave this sample.
[[nodiscard]] Habits habits_of(std::string_view head, ReadOptions options, const Sample& sample);

/// `take_sample`, with the separator and the lines to skip that `hints.habits` call for.
[[nodiscard]] Sample sample_by_habits(std::string_view head, ReadOptions options,
                                      const Hints& hints);

}  // namespace rosenblatt
