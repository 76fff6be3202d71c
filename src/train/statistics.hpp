#pragma once

#include "rosenblatt/statistics.hpp"

namespace rosenblatt {

/// `Statistics::add`, for examples that have passed `check_examples`.
void add_checked(Statistics& statistics, const Examples& examples, unsigned threads);

}  // namespace rosenblatt
