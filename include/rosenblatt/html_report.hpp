// One HTML page on how good a model is and what it goes by. It needs no network and runs no script.
#pragma once

#include <span>
#include <string>

#include "rosenblatt/metrics.hpp"
#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// What a report says of the test, besides its results. All is plain text.
struct ReportContext {
  /// Follows "Tested on 1,000 rows", such as `of test.csv` or `held out by 5-fold
  /// cross-validation`.
  std::string tested_on;
  /// The model's classes, then any that only the data has. Empty for the model's.
  std::span<const std::string> classes{};
  /// Notes for the foot of the page, such as what reading filled in.
  std::span<const std::string> remarks{};
};

/// Throws DataError if `metrics` has no rows.
[[nodiscard]] std::string html_report(const Model& model, const Metrics& metrics,
                                      const ReportContext& context = {});

}  // namespace rosenblatt
