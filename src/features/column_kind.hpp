// ColumnKind: how one kind of column is recognised, fitted and turned into features.
//
// The same code serves training, prediction, streaming and frames. To add a kind, write one file
// that derives from ColumnKind, and add one line to the table in column_kind.cpp. Its name goes
// into Column::Kind. The model file saves the members of Column, so a kind that keeps the names of
// its features in `Column::categories` needs nothing more. date_column.cpp is a full example.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "read/row_source.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

/// One column of an input's first rows. Blanks are left out.
struct SampleColumn {
  SampleColumn(const FileSample& sample, std::size_t column, const ReadOptions& read_options);

  const ReadOptions& options;
  NumberStyle style;
  std::vector<std::string_view> numbers;
  /// The cells that are not numbers.
  std::vector<std::string_view> words;
  /// The line of the first of those.
  std::size_t first_word_line = 0;
  /// An option or the format has settled the kind.
  bool settled = false;
  /// No other column can become features.
  bool alone = false;
  /// As in FileSample.
  bool partial = false;
};

/// One column of some neighbouring parsed rows.
struct Cells {
  const ParsedRows& rows;
  std::size_t slot = 0;
  std::size_t first = 0;
  std::size_t size = rows.count;
  /// The category of each word's code. Empty if the codes are the categories.
  std::span<const std::int32_t> category_of_code{};

  /// A number, or NaN for a blank or a word.
  [[nodiscard]] double operator[](std::size_t row) const {
    return rows.values[((first + row) * rows.width) + slot];
  }
  /// Calls `visit(row, cell)` for each. Quicker than indexing, in a loop that writes.
  template <class Visit>
  void for_each(Visit visit) const {
    const std::size_t width = rows.width;
    const double* cells = rows.values.data() + (first * width) + slot;
    for (std::size_t row = 0, end = size; row < end; ++row) visit(row, cells[row * width]);
  }
  /// Of a column with the role `text`. A blank is empty.
  [[nodiscard]] std::string_view text(std::size_t row) const {
    return rows.text_of(first + row, (*this)[row]);
  }
};

/// Takes one column's features for some rows, into dense or sparse storage.
struct FeatureWriter {
  double* values = nullptr;
  /// Null if dense.
  std::uint32_t* indices = nullptr;
  /// If sparse, where each row's next entry goes.
  std::size_t* ends = nullptr;
  /// If dense, the features of a whole row.
  std::size_t width = 0;
  std::uint32_t first_feature = 0;

  /// Features count from the column's first, and must rise within a row. The rest are 0.
  void put(std::size_t row, std::uint32_t feature, double value) const {
    if (indices == nullptr) {
      values[(row * width) + first_feature + feature] = value;
      return;
    }
    const std::size_t at = ends[row];
    values[at] = value;
    indices[at] = first_feature + feature;
    ends[row] = at + static_cast<std::size_t>(value != 0);
  }
};

/// Turns the cells of one fitted column into features. Each thread has its own.
class ColumnEncoder {
 public:
  /// A cell makes at most `per_cell` calls of `put`, and `per_byte` more for each byte of its text.
  struct Room {
    std::size_t per_cell = 1;
    std::size_t per_byte = 0;
  };

  virtual ~ColumnEncoder() = default;
  [[nodiscard]] virtual Room room() const { return {}; }
  virtual void encode(const Cells& cells, FeatureWriter out) = 0;
};

/// Gathers what a kind must know of a column's rows, beyond ColumnFacts.
class ColumnFitter {
 public:
  virtual ~ColumnFitter() = default;
  /// The rows come in order, all at once or in parts. Only those in `training` may shape what is
  /// learnt; empty means all.
  virtual void add(const Cells& cells, std::span<const RowIndex> training, unsigned threads) = 0;
  /// Completes the column. One that is already fitted keeps its features, and may gain more.
  virtual void fit(Column& column, Notes& notes) = 0;
};

/// The slots whose kinds have a fitter, rising.
using Fitters = std::vector<std::pair<std::size_t, std::unique_ptr<ColumnFitter>>>;

/// A distinct cell of a column.
struct WordCount {
  std::string_view word;
  std::uint64_t rows = 0;
  std::uint64_t training_rows = 0;
  /// For `ColumnKind::fit` to set. Negative for none.
  std::int32_t category = -1;
};

/// What the reader gathers for every column.
struct ColumnFacts {
  // Of the training rows.
  std::uint64_t filled_rows = 0;
  double sum = 0;

  std::span<WordCount> words;
  Place first_word;
  /// As in SampleColumn.
  bool settled = false;
  /// An option named the column.
  bool forced = false;
  bool verbatim = false;
};

/// The number that a cell's text stands for. Throws DataError, without a place, if there is none.
using CellReader = std::function<double(std::string_view)>;

class ColumnKind {
 public:
  virtual ~ColumnKind() = default;

  /// Whether a column that holds words is of this kind. If so, it may note in `column` how the
  /// cells are written.
  [[nodiscard]] virtual bool detect(const SampleColumn& sample, Column& column) const = 0;
  /// How a RowSource is to deliver the cells.
  [[nodiscard]] virtual ColumnPlan::Role role(const Column& column) const = 0;
  /// For the role `word`: what the words of one input stand for. Categories alone need none.
  [[nodiscard]] virtual CellReader reader(const Column& /*column*/,
                                          const SampleColumn& /*sample*/) const {
    return {};
  }

  // A kind is fitted from the facts, by a fitter of its own, or both in that order.
  virtual void fit(Column& /*column*/, const ColumnFacts& /*facts*/, Notes& /*notes*/) const {}
  [[nodiscard]] virtual std::unique_ptr<ColumnFitter> fitter(const Column& /*column*/) const {
    return nullptr;
  }

  /// `keep_blanks` is as in Schema. The column outlives the encoder.
  [[nodiscard]] virtual std::unique_ptr<ColumnEncoder> encoder(const Column& column,
                                                               bool keep_blanks) const = 0;
};

[[nodiscard]] const ColumnKind& number_kind();
[[nodiscard]] const ColumnKind& category_kind();
[[nodiscard]] const ColumnKind& date_kind();
[[nodiscard]] const ColumnKind& text_kind();

[[nodiscard]] const ColumnKind& kind_of(const Column& column);
/// Sets the column's kind to the first that detects it.
void detect_kind(const SampleColumn& sample, Column& column);

}  // namespace rosenblatt
