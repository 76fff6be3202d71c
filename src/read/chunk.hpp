// The plan by which a RowSource parses its columns, and the chunks of rows that it delivers.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "read/parsed_rows.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/schema.hpp"
#include "rosenblatt/text_cells.hpp"
#include "text/dictionary.hpp"

namespace rosenblatt {

/// What the parser does with a column of a table.
struct ColumnPlan {
  enum class Role : std::uint8_t {
    skip,
    number,
    /// Coded by the chunk's `words`.
    word,
    /// Kept as written, by `ParsedRows::add_text`.
    text,
    /// Blank in all of the sample, so it may yet be either.
    undecided,
    label,
    weight
  };

  Role role = Role::skip;
  /// Its place in a parsed row.
  std::uint32_t slot = 0;
  bool may_be_blank = true;
  /// A source that holds numbers or times as such delivers them as numbers if they are of this
  /// kind.
  Column::Kind kind = Column::Kind::number;

  [[nodiscard]] bool has_slot() const {
    return role == Role::number || role == Role::word || role == Role::text ||
           role == Role::undecided;
  }
};

/// How to parse one file.
struct ParsePlan {
  /// One for each column of a table.
  std::vector<ColumnPlan> fields;
  std::size_t slots = 0;
  /// If so, rows without a label are skipped.
  bool reads_labels = true;
  /// The LIBSVM index that is stored as 0.
  std::uint32_t first_index = 1;
  /// Whether an index below `first_index` is an error.
  bool first_index_is_known = false;
  /// Whether the columns' types come from a model, and not from this file.
  bool typed_by_model = false;
  /// Whether a row with a fault goes into the chunk's `bad_rows`, and parsing goes on.
  bool lists_bad_rows = false;
  /// The columns, from 0, whose cells go into the chunk's `kept`. Only with `lists_bad_rows`.
  std::vector<std::size_t> kept{};
};

/// One parsed piece of a file.
struct Chunk {
  ParsedRows rows;
  /// By slot. Some entries may be used by no row.
  Dictionary words;
  Dictionary labels;
  /// For each row, the lines of the piece that come before it.
  GrowingArray<std::uint32_t> row_lines;
  /// Positions, among the piece's data rows, of those without a label.
  std::vector<std::uint32_t> skipped;
  /// The first word, such as `NA`, that stood for a missing label and might be a class.
  std::string skipped_word;
  std::size_t lines = 0;
  /// Where the piece starts.
  Place start;
  /// What ended the parsing early. Its line counts from 0 within the piece.
  std::optional<DataError> fault;
  /// In training data, the first word in each numeric column. Its cell became a blank, so that
  /// parsing could go on and find those of the other columns. Lines count as for `fault`.
  std::vector<DataError> refusals;
  /// The faults of the bad rows. Lines count as for `fault`.
  std::vector<DataError> bad_rows;
  /// As typed, row by row, for bad rows too.
  TextCells kept;
  /// The first cell of the last data row, and the lines before it.
  std::optional<std::pair<std::string, std::size_t>> last_heading;

  /// Keeps the memory.
  void clear() {
    rows.clear();
    words.clear();
    labels.clear();
    row_lines.resize(0);
    skipped.clear();
    skipped_word.clear();
    lines = 0;
    fault.reset();
    refusals.clear();
    bad_rows.clear();
    kept.clear();
    last_heading.reset();
  }

  /// Records a fault in the line after the first `lines`. Returns whether parsing goes on.
  bool note_fault(const DataError& error, std::size_t column, const ParsePlan& plan);
  /// Removes these rows, which rise.
  void drop_rows(std::span<const std::uint32_t> dropped);

  [[nodiscard]] bool has_refused(std::size_t column) const {
    return std::ranges::any_of(refusals,
                               [=](auto& error) { return error.place().column == column; });
  }

  [[nodiscard]] Place place(std::size_t row, std::size_t column) const {
    return {start.file, start.line + row_lines[row], column};
  }
};

}  // namespace rosenblatt
