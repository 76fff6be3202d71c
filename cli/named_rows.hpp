#pragma once

#include "rosenblatt/plot.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt::cli {

/// Numbers the rows as they stand in the file, from 1. The dataset must outlive the result.
inline NamedRows named_rows(const Dataset& dataset) {
  const DataView& data = dataset.features.view();
  return {data, dataset.labels.ids, dataset.labels.classes,
          feature_names(dataset.schema, column_count(data)),
          [&dataset](std::size_t row) { return dataset.input_row(row) + 1; }};
}

}  // namespace rosenblatt::cli
