// Decides, from the options and the first rows, what each column of the training data is for.

#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "features/column_kind.hpp"
#include "features/refusals.hpp"
#include "read/row_source.hpp"

namespace rosenblatt {

/// A column that may become features.
struct PlannedColumn {
  /// In the first file.
  std::size_t position = 0;
  /// Its name, its kind and how it is written, but nothing that is fitted.
  Column draft;
  // As in ColumnFacts.
  bool settled = false;
  bool forced = false;
};

/// By position, columns as in `PlannedColumn::draft`.
using Drafts = std::map<std::size_t, Column>;

/// The first file settles the plan for all. Faults are a DataError without the file's name.
class TrainingPlan {
 public:
  TrainingPlan() = default;
  /// Unless `labelled`, only an option makes a column the label. A column that cannot be used is
  /// skipped, and added to `refusals`. The `revised` columns are taken as they are.
  TrainingPlan(const RowSource& source, const ReadOptions& options, bool labelled,
               const Drafts& revised, Refusals& refusals);

  /// For a further file, whose columns may be in another order.
  [[nodiscard]] ParsePlan for_file(const FileSample& sample) const;
  [[nodiscard]] Fitters make_fitters() const;

  Format format = Format::table;
  bool header = false;
  std::vector<std::string> names;
  ColumnOptions given;
  ParsePlan plan;
  /// By slot.
  std::vector<PlannedColumn> columns;
};

}  // namespace rosenblatt
