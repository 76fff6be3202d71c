// Reads Weka's ARFF: declared attributes, and then rows that are dense or sparse.
//
// Each line is rewritten as a line of CSV, or of LIBSVM where sparse rows are wide, for those
// parsers to read. So a message's line is the file's own.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "read/csv/records.hpp"
#include "read/csv/sniffer.hpp"
#include "read/formats.hpp"
#include "read/text_source.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using namespace std::string_view_literals;

/// With more attributes, sparse rows of numbers stay sparse, at the price of their names.
constexpr std::size_t wide = 1000;

/// Removes a keyword, in any case, from the start of a line.
bool take_keyword(std::string_view& line, std::string_view keyword) {
  const auto lower = [](char c) { return is_letter(c) ? static_cast<char>(c | ' ') : c; };
  if (!std::ranges::equal(line.substr(0, keyword.size()), keyword, {}, lower)) return false;
  line = trim(line.substr(keyword.size()));
  return true;
}

/// The length of the quoted value that `text` starts with, or 0.
std::size_t quoted_length(std::string_view text) {
  if (!text.starts_with('\'') && !text.starts_with('"')) return 0;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == text[0]) return at + 1;
    if (text[at] == '\\') ++at;
  }
  throw DataError("a quote opens and does not close in this line; close or remove it");
}

/// Removes a value, with its quotes, and the spaces after it. A bare one ends at any of `ends`.
std::string_view take_value(std::string_view& text, std::string_view ends) {
  const std::size_t quoted = quoted_length(text);
  const std::string_view value = text.substr(0, quoted > 0 ? quoted : text.find_first_of(ends));
  text = trim(text.substr(value.size()));
  return trim(value);
}

std::string unquoted(std::string_view value) {
  RecordReader reader({'\t', Quoting::single});
  reader.read(value, 1);
  return std::string(reader.cells()[0]);
}

bool is_comment(std::string_view line) { return line.empty() || line.starts_with('%'); }

struct Attribute {
  std::string name;
  /// Unset for strings and dates, whose kind is detected as in any table.
  std::optional<Column::Kind> kind;
  /// What a sparse row means by leaving it out: 0, or the first of its categories.
  std::string zero = "0";
  /// Whether its values, and whether its categories, can stand in a LIBSVM line.
  bool is_number = false;
  bool is_plain_word = false;
};

void declare_categories(std::string_view list, Attribute& attribute) {
  attribute.kind = Column::Kind::category;
  std::vector<std::string_view> values;
  for (list = trim(list.substr(1)); !list.starts_with('}');) {
    if (list.empty()) throw DataError("a list of categories does not close; end it with '}'");
    values.push_back(take_value(list, ",}"));
    if (list.starts_with(',')) list = trim(list.substr(1));
  }
  if (values.empty()) throw DataError("a list of categories is empty; name them");
  attribute.zero = values[0];
  attribute.is_number = std::ranges::equal(values, std::array{"0"sv, "1"sv});
  attribute.is_plain_word = std::ranges::none_of(values, [](std::string_view value) {
    return value.find_first_of(" \t#:,'\"") != value.npos || is_blank(value, {});
  });
}

Attribute read_attribute(std::string_view line) {
  check_text(line);
  Attribute attribute{unquoted(take_value(line, " \t{"))};
  const auto declares = [&line](std::string_view type) { return take_keyword(line, type); };
  if (line.starts_with('{')) {
    declare_categories(line, attribute);
  } else if (declares("numeric") || declares("real") || declares("integer")) {
    attribute.kind = Column::Kind::number;
    attribute.is_number = attribute.is_plain_word = true;
  } else if (declares("string") || declares("date")) {
    attribute.zero = "?";
  } else {
    throw DataError(fmt::format(
        "the attribute {} has the type {}; give it numeric, string, date or a list such as {{a,b}}",
        in_quotes(attribute.name), in_quotes(line)));
  }
  return attribute;
}

class Rewriter {
 public:
  /// `may_be_sparse` and `must_be_sparse` are about LIBSVM lines as the result.
  Rewriter(bool may_be_sparse, bool must_be_sparse)
      : may_be_sparse_(may_be_sparse), must_be_sparse_(must_be_sparse) {}

  /// The header and comments become empty lines.
  void rewrite(std::string_view line, std::string& out) {
    line = trim(line);
    if (!has_data) ++header_lines;
    if (is_comment(line)) return;
    if (!has_data) return read_header(line);
    const bool is_sparse = line.starts_with('{');
    if (!std::exchange(has_rows_, true) && (is_sparse || must_be_sparse_)) choose_sparse_label();
    entries_.clear();
    if (is_sparse) {
      read_sparse(line);
    } else if (!sparse_label && is_plain(line)) {
      out += line;
      return;
    } else {
      read_dense(line);
    }
    sparse_label ? write_libsvm(out) : write_csv(out);
  }

  std::vector<Attribute> attributes;
  bool has_data = false;
  std::size_t header_lines = 0;
  /// Set if the rows become LIBSVM lines.
  std::optional<std::size_t> sparse_label;

 private:
  void read_header(std::string_view line) {
    if (take_keyword(line, "@attribute")) {
      if (attributes.size() == limits::columns) {
        throw DataError(fmt::format("more than {} attributes, which is the limit; use LIBSVM",
                                    grouped(limits::columns)));
      }
      attributes.push_back(read_attribute(line));
    } else if (take_keyword(line, "@data")) {
      has_data = true;
      if (attributes.empty()) throw DataError("no @attribute comes before @data; declare them");
    } else if (!line.starts_with('@')) {
      throw DataError(
          "this line stands before @data, and declares nothing; put @data above the "
          "rows, and % before a comment");
    }
  }

  /// The one attribute that is no number, or else the last.
  void choose_sparse_label() {
    if (!may_be_sparse_ || (attributes.size() <= wide && !must_be_sparse_)) return;
    const auto other = std::ranges::find(attributes, false, &Attribute::is_number);
    const auto label = other == attributes.end() ? other - 1 : other;
    if (label->is_plain_word &&
        std::all_of(label + 1, attributes.end(), std::mem_fn(&Attribute::is_number))) {
      sparse_label = static_cast<std::size_t>(label - attributes.begin());
    }
  }

  [[nodiscard]] bool is_plain(std::string_view line) const {
    const auto commas = static_cast<std::size_t>(std::ranges::count(line, ','));
    return commas + 1 == attributes.size() && line.find('%') == line.npos && line[0] != '#';
  }

  static void check_end(std::string_view rest) {
    if (rest.starts_with(',')) rest = trim(rest.substr(1));
    if (is_comment(rest)) return;
    throw DataError(rest.starts_with('{')
                        ? "the row ends in a weight; make it an attribute, and name it with " +
                              option_name("weight")
                        : "the row has more values than there are attributes; correct it");
  }

  /// Commas separate the values, or else spaces do.
  void read_dense(std::string_view line) {
    const std::string_view ends = line.find(',') == line.npos ? " \t%" : ",%";
    for (std::size_t index = 0; index < attributes.size(); ++index) {
      if (index > 0 && is_comment(line)) {
        throw DataError(fmt::format("the row has {}, but there are {}; write ? for a missing one",
                                    counted(index, "value"),
                                    counted(attributes.size(), "attribute")));
      }
      if (index > 0 && line.starts_with(',')) line = trim(line.substr(1));
      entries_.emplace_back(index, take_value(line, ends));
    }
    check_end(line);
  }

  void read_sparse(std::string_view line) {
    for (line = trim(line.substr(1)); !line.starts_with('}');) {
      if (line.empty()) throw DataError("a sparse row does not close; end it with '}'");
      const std::string_view word = take_value(line, " \t,}");
      const Number index = read_number(word);
      if (!std::ranges::all_of(word, is_digit) || !index.finite() ||
          index.value >= static_cast<double>(attributes.size()) ||
          (!entries_.empty() && index.value <= static_cast<double>(entries_.back().first))) {
        throw DataError(fmt::format("{} is no index that can stand here; they rise from 0 to {}",
                                    in_quotes(word), attributes.size() - 1));
      }
      entries_.emplace_back(static_cast<std::size_t>(index.value), take_value(line, ",}"));
      if (entries_.back().second.empty()) {
        throw DataError(fmt::format("the index {} has no value; give one", in_quotes(word)));
      }
      if (line.starts_with(',')) line = trim(line.substr(1));
    }
    check_end(trim(line.substr(1)));
  }

  void write_csv(std::string& out) const {
    auto entry = entries_.begin();
    for (std::size_t index = 0; index < attributes.size(); ++index) {
      if (index > 0) out += ',';
      const bool is_given = entry != entries_.end() && entry->first == index;
      out += is_given ? (entry++)->second : std::string_view(attributes[index].zero);
    }
  }

  void write_libsvm(std::string& out) const {
    const auto label = std::ranges::find(entries_, *sparse_label, &Entry::first);
    out += label == entries_.end() ? attributes[*sparse_label].zero : unquoted(label->second);
    for (const auto& [index, value] : entries_) {
      if (index == *sparse_label) continue;
      if (!read_number(value).finite()) {
        throw DataError(
            fmt::format("{} in {} is not a number, as values in wide sparse rows must "
                        "be; correct it, or read the rows as a table by giving {}",
                        in_quotes(value), in_quotes(attributes[index].name), option_name("label")));
      }
      fmt::format_to(std::back_inserter(out), " {}:{}", index + (index < *sparse_label ? 1 : 0),
                     value);
    }
  }

  using Entry = std::pair<std::size_t, std::string_view>;

  bool may_be_sparse_;
  bool must_be_sparse_;
  bool has_rows_ = false;
  std::vector<Entry> entries_;
};

bool names_columns(const ReadOptions& options) {
  return options.label || options.weight || !options.ignore.empty() ||
         !options.categorical.empty() || !options.numeric.empty();
}

}  // namespace

bool is_arff(const Input& /*input*/, std::string_view head) {
  while (!head.empty()) {
    const std::string_view line = trim(take_line(head));
    if (is_comment(line)) continue;
    const std::string keyword = folded(line.substr(0, line.find_first_of(" \t")));
    return keyword == "@relation" || keyword == "@attribute";
  }
  return false;
}

std::unique_ptr<RowSource> open_arff(std::unique_ptr<Input> input) {
  ReadOptions& options = input->options;
  const SnifferHints& hints = input->hints;
  const bool for_sparse_model = hints.format == Format::libsvm;
  const auto rewriter = std::make_shared<Rewriter>(
      for_sparse_model || (!hints.is_header && !names_columns(options)), for_sparse_model);
  options.skip_lines.reset();
  options.missing.insert(options.missing.end(), {"?", "NaN"});
  input->rewrite_lines(
      [rewriter](std::string_view line, std::string& out) { rewriter->rewrite(line, out); });
  for (std::size_t line = 1; line <= rewriter->header_lines; ++line) {
    if (const auto fault = input->take_rewriter_fault(line)) throw DataError(*fault);
  }
  if (!rewriter->has_data) throw DataError("the line @data is missing; put it above the rows");

  const std::size_t lines = rewriter->header_lines;
  FileSample sample{.data_offset = lines, .lines_before_data = lines, .description = "ARFF"};
  if (const auto label = rewriter->sparse_label) {
    sample.format = Format::libsvm;
    sample.has_labels = true;
    sample.description = "sparse ARFF; label: " + in_quotes(rewriter->attributes[*label].name);
    return text_source(std::move(input), std::move(sample));
  }
  sample.quoting = Quoting::single;
  sample.header = true;
  for (const Attribute& attribute : rewriter->attributes) {
    sample.names.push_back(attribute.name);
    sample.declared.push_back(attribute.kind);
  }
  sample.names = distinct_names(sample.names);
  sample_rows(input->text().head(), hints, sample);
  return text_source(std::move(input), std::move(sample));
}

}  // namespace rosenblatt
