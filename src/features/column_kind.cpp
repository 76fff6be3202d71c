// The table of the kinds of column.

#include "features/column_kind.hpp"

#include <algorithm>
#include <array>

#include "read/csv/dialect_detection.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

struct Entry {
  Column::Kind name;
  const ColumnKind& (*kind)();
};

/// In the order in which they are tried. Any column can be categories.
constexpr std::array kinds{
    Entry{Column::Kind::date, date_kind},
    Entry{Column::Kind::number, number_kind},
    Entry{Column::Kind::text, text_kind},
    Entry{Column::Kind::category, category_kind},
};

}  // namespace

SampleColumn::SampleColumn(const FileSample& sample, std::size_t column,
                           const ReadOptions& read_options)
    : options(read_options), style(sample.style), partial(sample.partial) {
  const std::span<const std::string> missing = options.missing;
  for (const Record& row : sample.rows) {
    const std::string& cell = row.cells[column];
    if (looks_numeric(cell)) {
      if (missing.empty() || !is_blank(cell, missing)) numbers.emplace_back(cell);
    } else if (!is_blank_number(cell, missing)) {
      if (words.empty()) first_word_line = row.line;
      words.emplace_back(cell);
    }
  }
}

const ColumnKind& kind_of(const Column& column) {
  const auto* entry = std::ranges::find(kinds, column.kind, &Entry::name);
  if (entry == kinds.end()) throw DataError("column " + in_quotes(column.name) + " has no encoder");
  return entry->kind();
}

void detect_kind(const SampleColumn& sample, Column& column) {
  for (const auto& [name, kind] : kinds) {
    column.kind = name;
    if (kind().detect(sample, column)) return;
  }
}

}  // namespace rosenblatt
