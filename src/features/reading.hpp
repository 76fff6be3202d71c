// What reading for training and reading for a model have in common.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "features/column_kind.hpp"
#include "read/row_source.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

/// Nothing is owned.
struct FilesOrFrame {
  // NOLINTBEGIN(google-explicit-constructor)
  FilesOrFrame(const Files& paths) : files(&paths) {}
  FilesOrFrame(const Frame& columns) : frame(&columns) {}
  // NOLINTEND(google-explicit-constructor)

  const Files* files = nullptr;
  const Frame* frame = nullptr;
};

/// Opens each file in turn, or the frame.
void for_each_source(FilesOrFrame input, const ReadOptions& options, const SnifferHints& hints,
                     Observer* observer, const std::function<void(RowSource&)>& visit);

/// Turns the words of one input's dates and amounts into numbers, and checks its texts' lengths.
class CellConverter {
 public:
  /// The columns that `column_in` gives for each slot must outlive this, as must the options.
  CellConverter(const FileSample& sample, const ParsePlan& plan, const ReadOptions& options,
                const std::function<const Column&(std::size_t slot)>& column_in);

  /// A cell that cannot be read becomes a blank. `refuse` gets the first of each column,
  /// unless the plan has bad rows listed.
  void convert(Chunk& chunk, const std::function<void(const DataError&)>& refuse) const;

 private:
  void check_texts(Chunk& chunk) const;

  struct Converted {
    std::size_t column;
    std::size_t slot;
    CellReader read;
  };

  std::span<const std::string> missing_;
  bool lists_bad_rows_;
  std::vector<Converted> converted_;
  /// The column and the slot of each text.
  std::vector<std::pair<std::size_t, std::size_t>> texts_;
};

void note_form(Notes& notes, const FileSample& sample, const ParsePlan& plan);
void note_rows(Notes& notes, const Chunk& chunk);
/// Counts the schema's columns of each kind.
void note_kinds(Notes& notes, const Schema& schema);
/// Lists a column, unless `cells` is 0.
void note(std::vector<Notes::Count>& counts, const std::string& column, std::uint64_t cells);

/// Throws DataError if no row was read.
void require_rows(const Notes& notes, const std::string& file);

/// All rows of an input, in memory.
struct Gathered {
  std::shared_ptr<ParsedRows> rows = std::make_shared<ParsedRows>();
  std::vector<std::uint64_t> skipped;

  void add(const Chunk& chunk);
};

}  // namespace rosenblatt
