#include "features/reading.hpp"

#include <algorithm>

#include "rosenblatt/text.hpp"

namespace rosenblatt {

void for_each_input(const Files& files, const ReadOptions& options, const SnifferHints& hints,
                    Observer* observer, const std::function<void(RowSource&)>& visit) {
  if (files.empty()) throw OptionError("no input file was given");
  if (std::ranges::count(files, "-") > 1) throw OptionError("standard input can be read only once");
  if (options.first_index > 1U) throw OptionError("--first-index must be 0 or 1");
  std::optional<Format> format;
  for (const std::string& path : files) {
    const std::unique_ptr<RowSource> source = open_source(path, options, hints, observer);
    RowSource& input = *source;
    if (!format) format = input.sample().format;
    if (input.sample().format != format) {
      throw DataError("tables and LIBSVM files cannot be read as one; give files of one kind",
                      {input.name()});
    }
    visit(input);
  }
}

void note_form(Notes& notes, const FileSample& sample, const ParsePlan& plan) {
  notes.format = sample.format;
  notes.description = sample.description;
  notes.separator = sample.separator;
  notes.decimal = sample.style.point == ',' ? Decimal::comma : Decimal::point;
  notes.header = sample.header;
  notes.skipped_lines = sample.skipped_lines;
  for (std::size_t c = 0; c < plan.fields.size(); ++c) {
    if (plan.fields[c].role != ColumnPlan::Role::label) continue;
    notes.label_column = c + 1;
    if (sample.header) notes.label_name = sample.names[c];
  }
}

void note(std::vector<Notes::Count>& counts, const std::string& column, std::uint64_t cells) {
  if (cells > 0) counts.push_back({column, cells});
}

void require_rows(const Notes& notes, const std::string& file) {
  if (notes.rows > 0) return;
  if (notes.unlabelled_rows == 0) {
    throw DataError("there are no data rows; check the step that made the file", {file});
  }
  throw DataError("no row has a label; fill them in, or name their column with --label",
                  {file, 0, notes.label_column});
}

void Gathered::add(const Chunk& chunk) {
  const std::uint64_t before = rows->count + skipped.size();
  for (const std::uint32_t row : chunk.skipped) skipped.push_back(before + row);
  rows->append(chunk.rows);
}

}  // namespace rosenblatt
