// Reads rows for a model to answer: as they arrive, with columns to carry through, past bad ones.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "rosenblatt/table.hpp"
#include "rosenblatt/text_cells.hpp"

namespace rosenblatt {

struct PredictionOptions {
  /// Columns whose cells are wanted as they were typed: by name, by number or as a range.
  std::vector<std::string> keep;
  /// The caller goes on after a bad row, so an odd line above rows without a header is taken for
  /// one, and not for a title.
  bool skip_bad_rows = false;
};

/// A data row that cannot be read.
struct BadRow {
  /// How many rows of its batch's `features` come before it.
  std::size_t after = 0;
  DataError error;
};

/// Neighbouring data rows.
struct PredictionRows {
  /// Of the good rows. There may be none.
  Matrix features;
  std::vector<BadRow> bad;
  /// Row by row, for good and bad rows alike. A cell that a bad row lacks is empty.
  const TextCells& kept;
  /// Where a row of `features` stands in the input.
  std::function<Place(std::size_t row)> place;
};

/// `read_for_model` for a caller that answers every row. A pipe's rows are handed over as soon as
/// it pauses, and a row's fault does not end the reading. `begin` gets the names of the kept
/// columns, once, before the first `take`.
Notes read_for_prediction(const Model& model, const Files& files, const ReadOptions& reading,
                          const PredictionOptions& options,
                          const std::function<void(std::span<const std::string>)>& begin,
                          const std::function<void(const PredictionRows&)>& take,
                          Observer* observer = nullptr);

}  // namespace rosenblatt
