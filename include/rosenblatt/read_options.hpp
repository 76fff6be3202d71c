// The options for reading a file: their names and help.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rosenblatt {

enum class Format : std::uint8_t { table, libsvm };
enum class Decimal : std::uint8_t { point, comma };

std::span<const std::string_view> names(Format);
std::span<const std::string_view> names(Decimal);

/// How to read a file. What is unset is worked out from its first rows. Columns are given by name
/// or by number, counted from 1. The functions below describe each member.
struct ReadOptions {
  std::optional<std::string> label;
  std::optional<std::string> labels;
  std::optional<std::string> weight;
  std::optional<std::string> positive;
  std::vector<std::string> ignore;
  std::vector<std::string> categorical;
  std::vector<std::string> numeric;
  std::vector<std::string> text;

  std::optional<std::string> encoding;
  std::optional<Format> input_format;
  std::optional<std::string> sheet;
  std::optional<std::string> separator;
  std::optional<bool> header;
  std::optional<Decimal> decimal;
  std::optional<std::uint64_t> skip_lines;
  std::vector<std::string> missing;
  std::optional<std::uint64_t> first_index;
  bool verbatim = false;
  std::optional<bool> day_first;

  /// Leaves blank numbers and dates NaN, for a learner that can use them. The schema records it.
  bool keep_blanks = false;
  /// More rows are to come, so a few that differ do not make a column an identifier.
  bool first_batch = false;

  /// Most threads to use; 0 means one for each core.
  unsigned threads = 0;
  /// How much text is parsed at a time, and so the size of a batch. It never changes a result.
  std::size_t chunk_bytes = std::size_t{256} << 10U;
};

// Each option is declared once, in a group that calls `visit(name, member, help)` for it. The help
// of one that takes text begins with a noun, which the command's help shows for its value.

/// Where the labels are. These serve a model that is applied, too.
template <class MaybeConstReadOptions, class Visit>
void for_each_label_option(MaybeConstReadOptions& o, Visit visit) {
  visit("label", o.label,
        "Column of the labels, by name or number; by default the last one, or the model's");
  visit("labels", o.labels, "File of the labels, one for each row, if the data has none");
}

/// What the columns become. Where a model is applied, its schema settles these.
template <class MaybeConstReadOptions, class Visit>
void for_each_schema_option(MaybeConstReadOptions& o, Visit visit) {
  visit("positive", o.positive, "Class to make the positive one, against all others");
  visit("ignore", o.ignore, "Columns to leave out, by name, by number or as a range such as 3-7");
  visit("categorical", o.categorical, "Columns to read as categories, whatever they hold");
  visit("text", o.text, "Columns to read as prose, whatever they hold");
  visit("numeric", o.numeric, "Columns to read as numbers, and never to leave out");
}

/// What the columns are for.
template <class MaybeConstReadOptions, class Visit>
void for_each_column_option(MaybeConstReadOptions& o, Visit visit) {
  for_each_label_option(o, visit);
  visit("weight", o.weight, "Column that says how much each row counts");
  for_each_schema_option(o, visit);
}

/// How a file is written. These serve every command that reads.
template <class MaybeConstReadOptions, class Visit>
void for_each_format_option(MaybeConstReadOptions& o, Visit visit) {
  visit("encoding", o.encoding, "Encoding of the text, such as gbk or cp1252; UTF-8 by default");
  visit("input_format", o.input_format, "Whether the input is a table or a LIBSVM file");
  visit("sheet", o.sheet, "Sheet of a workbook, by name; the first one by default");
  visit("separator", o.separator, "Character between the cells, or 'tab' or 'space'");
  visit("header", o.header, "Whether the first row names the columns");
  visit("decimal", o.decimal, "The decimal mark; the other mark may then group thousands");
  visit("day_first", o.day_first, "Whether a date such as 3/4/2020 has the day first");
  visit("skip_lines", o.skip_lines, "Lines above the table, such as a title");
  visit("missing", o.missing, "Words that mean a blank, in place of NA, ? and the like");
  visit("first_index", o.first_index, "Whether LIBSVM indices start at 0 or 1");
  visit("verbatim", o.verbatim,
        "Take labels and categories as written, however alike or numerous they are");
}

}  // namespace rosenblatt
