#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "read/row_source.hpp"
#include "rosenblatt/table.hpp"

// What reading for training and reading for a model have in common.

namespace rosenblatt {

/// Opens each file in turn.
void for_each_input(const Files& files, const ReadOptions& options, const SnifferHints& hints,
                    Observer* observer, const std::function<void(RowSource&)>& visit);

void note_form(Notes& notes, const FileSample& sample, const ParsePlan& plan);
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
