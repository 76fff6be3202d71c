// TableProfile: all that one reading of the training data gathers for the schema and the classes.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "features/classes.hpp"
#include "features/column_kind.hpp"
#include "features/identifiers.hpp"
#include "features/index_set.hpp"
#include "features/reading.hpp"
#include "features/refusals.hpp"
#include "features/training_plan.hpp"

namespace rosenblatt {

/// Sums over rows of a table, taken in their order, so that chunks make no difference.
struct ColumnSums {
  std::uint64_t rows = 0;
  // By slot.
  std::vector<double> sums;
  std::vector<std::uint64_t> blanks;
  /// The largest magnitude in the rows last added.
  std::vector<double> peaks;
  /// By code.
  std::vector<std::uint64_t> word_rows;

  void add(const ParsedRows& from, std::size_t first, std::size_t count);
};

/// What is known of a column that may become features.
struct ColumnProfile {
  Place first_word;
  std::size_t distinct_words = 0;
  std::size_t word_bytes = 0;
  std::uint64_t word_cells = 0;
  /// Of a column that was blank in the sample.
  bool has_numbers = false;
  /// So many words were distinct that later ones are not kept.
  bool abandoned = false;
  RowNumbers row_numbers;
};

/// The cells of largest magnitude in a numeric column, largest first.
struct Extremes {
  struct Cell {
    double value = 0;
    std::size_t file = 0;
    std::size_t line = 0;
    std::size_t column = 0;
  };
  std::array<Cell, 4> cells{};
};

struct TableProfile {
  /// Reads all of the training data. `take` gets each chunk, with codes that hold for the whole.
  void read(FilesOrFrame input, const ReadOptions& options, Observer* observer,
            const std::function<void(const Chunk&)>& take,
            const std::function<void()>& after_take = {});

  /// False if the caller keeps the rows, and fits from them.
  bool feeds_fitters = true;
  /// What an earlier reading found to be of another kind than its first rows showed.
  Drafts revised;
  /// As in ReadOptions.
  bool first_batch = false;
  std::vector<std::string> files;
  TrainingPlan layout;
  Notes notes;
  LabelCounts labels;
  Classes classes;
  /// The members that do not depend on the columns.
  Schema schema;
  /// Faults found so far, to which fitting adds its own.
  Refusals refusals;

  // Of a table, by slot.
  std::vector<ColumnProfile> columns;
  /// Empty for a very wide table.
  std::vector<Extremes> extremes;
  Fitters fitters;
  Dictionary words;
  ColumnSums totals;

  // Of sparse rows.
  IndexSet indices;
  std::size_t index_bound = 0;
  bool has_wrapped_index = false;

 private:
  void add(FilesOrFrame input, const ReadOptions& options, Observer* observer,
           const std::function<void(const Chunk&)>& take, const std::function<void()>& after_take);
  void finish(const ReadOptions& options);
};

}  // namespace rosenblatt
