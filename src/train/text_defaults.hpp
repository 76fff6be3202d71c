// What text among the features changes in training.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "rosenblatt/options.hpp"

namespace rosenblatt {

[[nodiscard]] inline bool has_text(const Options& options) {
  return std::ranges::count(options.feature_groups, FeatureGroup::Kind::text, &FeatureGroup::kind) >
         0;
}

/// Whether each feature is a term of a text.
[[nodiscard]] inline std::vector<bool> text_mask(const Options& options, std::size_t features) {
  std::vector<bool> mask(features);
  for (const FeatureGroup& group : options.feature_groups) {
    if (group.kind != FeatureGroup::Kind::text || group.first >= features) continue;
    std::fill_n(mask.begin() + group.first,
                std::min<std::size_t>(group.count, features - group.first), true);
  }
  return mask;
}

}  // namespace rosenblatt
