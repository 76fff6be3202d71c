#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "features/classes.hpp"
#include "features/index_set.hpp"
#include "features/training_plan.hpp"
#include "read/chunk.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

/// Sums over rows of a table, taken in their order, so that batches make no difference.
struct ColumnSums {
  std::uint64_t rows = 0;
  // By slot.
  std::vector<double> sums;
  std::vector<std::uint64_t> blanks;
  /// By code.
  std::vector<std::uint64_t> word_rows;

  void add(const ParsedRows& from, std::size_t first, std::size_t count);
};

/// What is known of a column that may become features.
struct ColumnProfile {
  /// Its position in the first file.
  std::size_t column = 0;
  /// Where its first word stands.
  Place first_word;
  std::size_t distinct_words = 0;
  std::size_t word_bytes = 0;
  bool has_numbers = false;
  /// False once a value has come twice, or if the column cannot be an identifier anyway.
  bool all_distinct = false;
  /// So many words were distinct that later ones are not kept.
  bool abandoned = false;
  /// Of a numeric column with an identifier's name: its first values in the file being read.
  std::vector<double> numbers;
};

/// Reads training data once, and gathers all that a schema and the classes are made from.
struct TableProfile {
  /// `take` gets each block, with codes that hold for the whole input.
  void read(const Files& files, const ReadOptions& options, Observer* observer,
            const std::function<void(const Chunk&)>& take, const std::function<void()>& chore = {});

  std::string first_file;
  TrainingPlan layout;
  Notes notes;
  LabelCounts labels;
  Classes classes;
  bool verbatim = false;
  std::vector<std::string> missing;
  Dialect dialect;

  // Of a table.
  std::vector<ColumnProfile> candidates;
  Dictionary words;
  ColumnSums totals;

  // Of sparse rows.
  IndexSet indices;
  std::size_t index_bound = 0;
  bool has_wrapped_index = false;
};

}  // namespace rosenblatt
