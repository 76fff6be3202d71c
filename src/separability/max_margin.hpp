// Training by `--algorithm max-margin`.
#pragma once

#include <string>
#include <vector>

#include "rosenblatt/trainer.hpp"

namespace rosenblatt {

/// The hard-margin hyperplane, or one for each class against the rest. Throws NotSeparable.
[[nodiscard]] Trained train_max_margin(const Examples& examples, std::vector<std::string> classes,
                                       const Options& options, Observer* observer);

}  // namespace rosenblatt
