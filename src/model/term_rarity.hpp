// The inverse document frequency of a term.
#pragma once

#include <cstddef>

#include "base/elementary.hpp"
#include "rosenblatt/terms.hpp"

namespace rosenblatt {

/// 1/2 + log((1 + n) / (1 + d)), for a term that came in d of n training texts.
[[nodiscard]] inline double rarity_of(const Terms& terms, std::size_t term) {
  return 0.5 + logarithm((1 + static_cast<double>(terms.texts())) / (1.0 + terms.counts()[term]));
}

}  // namespace rosenblatt
