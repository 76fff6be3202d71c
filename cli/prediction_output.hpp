// What `predict` works out for its rows, and how that is written as CSV or JSON.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rosenblatt/output.hpp"
#include "rosenblatt/table.hpp"
#include "rosenblatt/text_cells.hpp"

namespace rosenblatt::cli {

/// Numbers that follow each prediction: adjacent columns in CSV, and one member in JSON.
struct Numbers {
  std::string key;
  /// Empty if they were not asked for.
  std::vector<std::string> headings;
  /// In JSON, a row's one number stands alone instead of in a list.
  bool single = false;
  /// Row by row.
  std::vector<double> values;
};

/// The answers for the rows at hand.
struct Answers {
  std::span<const std::string> class_names;
  /// The columns that the contributions belong to, if there are any.
  std::span<const std::string> explained;
  std::vector<ClassId> classes;
  /// Those that were asked for.
  std::vector<const Numbers*> parts;
};

class PredictionWriter {
 public:
  virtual ~PredictionWriter() = default;

  virtual void begin(std::span<const std::string> kept_names) = 0;
  /// Call it each time that the answers have changed.
  virtual void prepare() {}
  /// Writes `count` answers from `first` on, with the rows of `kept` from `kept_row` on.
  virtual void write(std::size_t first, std::size_t count, const TextCells& kept,
                     std::size_t kept_row) = 0;
  virtual void write_empty(const TextCells& kept, std::size_t kept_row) = 0;
  /// Lets the reader of a pipe see what was written.
  virtual void flush() = 0;
  virtual void end(const Notes& /*notes*/) {}
};

/// Both must outlive the writer.
[[nodiscard]] std::unique_ptr<PredictionWriter> prediction_writer(const Answers& answers,
                                                                  Output& output, bool json);

/// Whether a file begins as these writers begin one. Without `keeps`, a table that merely ends in
/// a column called `prediction` is taken for data.
[[nodiscard]] bool holds_predictions(std::string_view start, bool keeps);

}  // namespace rosenblatt::cli
