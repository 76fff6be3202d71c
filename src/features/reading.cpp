// What reading for training and reading for a model have in common.

#include "features/reading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "read/frame_source.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {

void for_each_source(FilesOrFrame input, const ReadOptions& options, const SnifferHints& hints,
                     Observer* observer, const std::function<void(RowSource&)>& visit) {
  if (input.frame != nullptr) return visit(*frame_source(*input.frame, options, observer));
  const Files& files = *input.files;
  if (files.empty()) throw OptionError("no input file was given");
  if (std::ranges::count(files, "-") > (options.labels == "-" ? 0 : 1))
    throw OptionError("standard input can be read only once");
  if (options.first_index > 1U) throw OptionError(option_name("first_index") + " must be 0 or 1");
  if (options.labels && (files.size() > 1 || options.label)) {
    throw OptionError(fmt::format("{} goes with one data file, and without {}",
                                  option_name("labels"), option_name("label")));
  }
  std::optional<Format> format;
  for (const std::string& path : files) {
    const std::unique_ptr<RowSource> source = open_source(path, options, hints, observer);
    if (!format) format = source->sample().format;
    if (source->sample().format != format) {
      throw DataError("tables and LIBSVM files cannot be read as one; give files of one kind",
                      {source->name()});
    }
    visit(*source);
  }
}

static std::string text_too_long(std::size_t bytes) {
  return fmt::format(
      "this text has {} bytes, and the limit is {}; shorten or split it, or look for an unclosed "
      "quotation mark",
      grouped(bytes), grouped(limits::text_bytes));
}

CellConverter::CellConverter(const FileSample& sample, const ParsePlan& plan,
                             const ReadOptions& options,
                             const std::function<const Column&(std::size_t)>& column_in)
    : missing_(options.missing), lists_bad_rows_(plan.lists_bad_rows) {
  for (std::size_t c = 0; c < plan.fields.size(); ++c) {
    const ColumnPlan& field = plan.fields[c];
    if (field.role == ColumnPlan::Role::text) texts_.emplace_back(c, field.slot);
    if (field.role != ColumnPlan::Role::word || field.kind == Column::Kind::category) continue;
    const Column& column = column_in(field.slot);
    converted_.push_back({c, field.slot, kind_of(column).reader(column, {sample, c, options})});
  }
}

static void list_bad_row(Chunk& chunk, const std::string& cause, std::size_t row,
                         std::size_t column) {
  chunk.bad_rows.emplace_back(cause, Place{"", chunk.row_lines[row], column + 1});
}

void CellConverter::check_texts(Chunk& chunk) const {
  for (const auto& [column, slot] : texts_) {
    const Cells cells{chunk.rows, slot};
    for (std::size_t row = 0; row < cells.size; ++row) {
      if (cells.text(row).size() <= limits::text_bytes) continue;
      const std::string cause = text_too_long(cells.text(row).size());
      if (!lists_bad_rows_) throw DataError(cause, chunk.place(row, column + 1));
      list_bad_row(chunk, cause, row, column);
    }
  }
}

void CellConverter::convert(Chunk& chunk,
                            const std::function<void(const DataError&)>& refuse) const {
  check_texts(chunk);
  if (converted_.empty()) return;
  ParsedRows& rows = chunk.rows;
  std::vector<std::optional<double>> known(chunk.words.size());
  for (const auto& [column, slot, read] : converted_) {
    bool refused = false;
    for (std::size_t row = 0; row < rows.count; ++row) {
      double& cell = rows.values[(row * rows.width) + slot];
      if (!std::isnan(cell) || word_of(cell) == no_word) continue;
      std::optional<double>& number = known[word_of(cell)];
      try {
        if (!number && !refused) {
          const std::string_view word = chunk.words.word(word_of(cell));
          number = is_blank_number(word, missing_) ? blank_cell : read(word);
        }
      } catch (const DataError& error) {
        refused = !lists_bad_rows_;
        refused ? refuse(DataError(error.cause(), chunk.place(row, column + 1)))
                : list_bad_row(chunk, error.cause(), row, column);
      }
      cell = number.value_or(blank_cell);
    }
  }
}

void note_kinds(Notes& notes, const Schema& schema) {
  const auto count = [&schema](Column::Kind kind) {
    return static_cast<std::size_t>(std::ranges::count(schema.columns, kind, &Column::kind));
  };
  notes.numeric_columns = count(Column::Kind::number);
  notes.categorical_columns = count(Column::Kind::category);
  notes.date_columns = count(Column::Kind::date);
  notes.text_columns = count(Column::Kind::text);
  notes.keep_blanks = schema.keep_blanks;
}

void note_form(Notes& notes, const FileSample& sample, const ParsePlan& plan) {
  notes.format = sample.format;
  notes.description = sample.description;
  notes.label_file = sample.label_file;
  notes.separator = sample.separator;
  notes.decimal = sample.style.point == ',' ? Decimal::comma : Decimal::point;
  notes.header = sample.header;
  notes.skipped_lines = sample.skipped_lines;
  for (std::size_t c = 0; c < plan.fields.size(); ++c) {
    if (plan.fields[c].role != ColumnPlan::Role::label) continue;
    notes.label_column = c + 1;
    if (sample.header && !sample.names[c].starts_with(unnamed_prefix))
      notes.label_name = sample.names[c];
  }
}

void note_rows(Notes& notes, const Chunk& chunk) {
  notes.rows += chunk.rows.count;
  notes.unlabelled_rows += chunk.skipped.size();
  if (notes.blank_label.empty()) notes.blank_label = chunk.skipped_word;
}

void note(std::vector<Notes::Count>& counts, const std::string& column, std::uint64_t cells) {
  if (cells > 0) counts.push_back({column, cells});
}

void require_rows(const Notes& notes, const std::string& file) {
  if (notes.rows > 0) return;
  if (notes.unlabelled_rows == 0) {
    throw DataError("there are no data rows; check the step that made the file", {file});
  }
  throw DataError(
      "no row has a label; fill them in, or name their column with " + option_name("label"),
      {file, 0, notes.label_column});
}

void Gathered::add(const Chunk& chunk) {
  const std::uint64_t before = rows->count + skipped.size();
  for (const std::uint32_t row : chunk.skipped) skipped.push_back(before + row);
  rows->append(chunk.rows);
}

}  // namespace rosenblatt
