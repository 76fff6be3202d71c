#pragma once

#include <string>
#include <vector>

#include "read/chunk.hpp"
#include "read/csv/sniffer.hpp"
#include "rosenblatt/read_options.hpp"

namespace rosenblatt {

/// What the columns of training data are for. The first file settles it for all.
/// Faults are a DataError without the file's name.
class TrainingPlan {
 public:
  TrainingPlan() = default;
  TrainingPlan(const FileSample& sample, const ReadOptions& options);

  /// For a further file, whose columns may be in another order.
  [[nodiscard]] ParsePlan for_file(const FileSample& sample) const;

  Format format = Format::table;
  bool header = false;
  std::vector<std::string> names;
  ParsePlan plan;
  /// For each column, whether an option set its type.
  std::vector<bool> forced;
  std::size_t label_column = 0;
};

}  // namespace rosenblatt
