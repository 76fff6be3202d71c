// Training in one call, with any of the algorithms.
#pragma once

#include <string>
#include <vector>

#include "rosenblatt/trainer.hpp"

namespace rosenblatt {

/// Trains any of the algorithms.
[[nodiscard]] Trained train(const DataView& data, const Labels& labels, const Options& options = {},
                            Observer* observer = nullptr);
[[nodiscard]] Trained train(const Examples& examples, std::vector<std::string> classes,
                            const Options& options = {}, Observer* observer = nullptr);

}  // namespace rosenblatt
