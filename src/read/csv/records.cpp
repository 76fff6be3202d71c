// Splits delimited text into records and cells.

#include "read/csv/records.hpp"

#include <algorithm>

#include "read/tokens_simd.hpp"
#include "rosenblatt/schema.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// Cells are short, so a plain loop beats a call to memchr at first.
std::size_t next_quote(std::string_view text, std::size_t at) {
  constexpr std::size_t nearby = 16;
  for (const std::size_t end = std::min(text.size(), at + nearby); at < end; ++at) {
    if (text[at] == '"') return at;
  }
  return text.find('"', at);
}

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = next_quote(text, opening + 1);
  while (at != nowhere && at + 1 < text.size() && text[at + 1] == '"') {
    at = next_quote(text, at + 2);
  }
  return at;
}

bool starts_cell(std::string_view text, std::size_t at, char separator) {
  if (separator == any_space && at > 0 && is_space(text[at - 1])) return true;
  while (at > 0 && text[at - 1] != separator && is_space(text[at - 1])) --at;
  return at == 0 || text[at - 1] == separator || is_line_end(text[at - 1]);
}

std::size_t count_line_ends(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' || (text[at] == '\n' && (at == 0 || text[at - 1] != '\r'))) ++count;
  }
  return count;
}

void skip_line_end(std::string_view& text) {
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
}

std::size_t whole_quoted_records(std::string_view text, char separator) {
  std::size_t whole = 0;
  std::size_t outside = 0;
  for (std::size_t at = text.find('"'); at != nowhere; at = next_quote(text, at + 1)) {
    if (!starts_cell(text, at, separator)) continue;
    for (; outside < at; ++outside) {
      if (is_line_end(text[outside])) whole = outside + 1;
    }
    at = closing_quote(text, at);
    if (at == nowhere) return whole;
    outside = at;
  }
  return text.size();
}

/// Only the reader can tell a stray quote from one that opens a cell.
std::size_t whole_tabbed_records(std::string_view text, Syntax syntax) {
  RecordReader reader(syntax);
  std::string_view rest = text;
  for (std::size_t quote = rest.find('"'); quote != nowhere; quote = rest.find('"')) {
    rest.remove_prefix(whole_lines(rest.substr(0, quote + 1)));
    const std::size_t whole = text.size() - rest.size();
    reader.read(rest, limits::columns);
    if (reader.ran_out()) return whole;
  }
  return text.size();
}

}  // namespace

std::size_t RecordReader::cell_end(std::string_view text, std::size_t at) const {
  const char separator = syntax_.separator;
  const char other = separator == any_space ? '\t' : separator;
  while (at < text.size() && text[at] != separator && text[at] != other && !is_line_end(text[at])) {
    ++at;
  }
  return at;
}

void RecordReader::add_cell(std::string_view cell) { cells_.push_back(trims_ ? trim(cell) : cell); }

// Each of the next three takes the cell that starts at `at`, and returns where it ends.

std::size_t RecordReader::take_bare(std::string_view text, std::size_t at) {
  const std::size_t end = cell_end(text, at);
  const std::string_view cell = trim(text.substr(at, end - at));
  if (cell.size() >= 2 && cell.front() == '"' && cell.find('"', 1) == cell.size() - 1) {
    enclosed_.push_back(cells_.size());
    add_cell(cell.substr(1, cell.size() - 2));
  } else {
    cells_.push_back(trims_ ? cell : text.substr(at, end - at));
  }
  return end;
}

/// Gives `nowhere` for a stray quote.
std::size_t RecordReader::take_quoted(std::string_view text, std::size_t at) {
  const bool tabbed = syntax_.separator == '\t';
  const std::size_t closing = closing_quote(text, at);
  if (closing == nowhere) {
    ran_out_ = !joins_rows(text, closing);
    return nowhere;
  }
  const std::size_t end = cell_end(text, closing + 1);
  const std::string_view inside = text.substr(at + 1, closing - at - 1);
  const std::string_view after = text.substr(closing + 1, end - closing - 1);
  const std::size_t line_ends = count_line_ends(inside);
  const bool is_enclosed = trim(after).empty();
  if (!is_enclosed && (tabbed || line_ends > 0)) return nowhere;
  if (line_ends > 0 || (tabbed && inside.find('\t') != nowhere)) {
    if ((tabbed && syntax_.width > 0 && ++joining_cells_ > syntax_.width) ||
        joins_rows(text, closing)) {
      return nowhere;
    }
  }
  lines_ += line_ends;
  if (is_enclosed) enclosed_.push_back(cells_.size());
  if (line_ends == 0 && is_enclosed && inside.find('"') == nowhere) {
    add_cell(inside);
    return end;
  }
  std::string& cell = rewritten_.emplace_back();
  for (std::size_t i = 0; i < inside.size(); ++i) {
    // Line ends inside a cell change with the file's, and must not make another category.
    cell += inside[i] == '\r' ? '\n' : inside[i];
    if (inside[i] == '"' || inside.substr(i).starts_with("\r\n")) ++i;
  }
  add_cell(is_enclosed ? cell : cell += after);
  return end;
}

/// A quote that does not close at the end of a cell in this line is an apostrophe.
std::size_t RecordReader::take_escaped(std::string_view text, std::size_t at) {
  const char quote = text[at];
  std::string& cell = rewritten_.emplace_back();
  for (std::size_t i = at + 1; i < text.size() && !is_line_end(text[i]); ++i) {
    const char next = i + 1 < text.size() ? text[i + 1] : '\n';
    if (text[i] == '\\' && !is_line_end(next)) {
      if (!is_letter(next) || next == 'n' || next == 'r' || next == 't') ++i;
      cell += text[i] == 'n' || text[i] == 'r' ? '\n' : text[i] == 't' ? '\t' : text[i];
    } else if (text[i] != quote || next == quote) {
      cell += text[i];
      i += static_cast<std::size_t>(text[i] == quote);
    } else {
      const std::size_t end = cell_end(text, i + 1);
      if (!trim(text.substr(i + 1, end - i - 1)).empty()) break;
      enclosed_.push_back(cells_.size());
      add_cell(cell);
      return end;
    }
  }
  return take_bare(text, at);
}

/// Whether each line, up to the one that holds `closing`, has a row's separators. Where the writer
/// quotes its cells that may be chance, and it takes several such lines to tell.
bool RecordReader::joins_rows(std::string_view text, std::size_t closing) const {
  constexpr std::size_t telling_lines = 8;
  if (syntax_.width < 2 || syntax_.separator == any_space) return false;
  const bool may_be_unquoted = syntax_.separator == '\t' && syntax_.quoting == Quoting::unknown;
  std::string_view rest = text;
  for (std::size_t line = 0; line < telling_lines; ++line) {
    if (text.size() - rest.size() > closing) return may_be_unquoted;
    const auto marks = std::ranges::count(take_line(rest), syntax_.separator);
    if (static_cast<std::size_t>(marks) + 1 != syntax_.width) return false;
  }
  return may_be_unquoted || syntax_.width > 2;
}

bool RecordReader::split(std::string_view& text, std::size_t most_cells, bool heeds_quotes) {
  cells_.clear();
  enclosed_.clear();
  if (!rewritten_.empty()) rewritten_.clear();
  lines_ = 1;
  joining_cells_ = 0;
  const char separator = syntax_.separator;
  const bool spaced = separator == any_space;
  const auto ends_record = [text](std::size_t at) {
    return at == text.size() || is_line_end(text[at]);
  };
  std::size_t at = 0;
  for (; cells_.size() <= most_cells; ++at) {
    const std::size_t start = at;
    while (at < text.size() && is_space(text[at]) && (spaced || text[at] != separator)) ++at;
    if (spaced && ends_record(at)) break;
    const char first = heeds_quotes && at < text.size() ? text[at] : '\n';
    if (syntax_.quoting == Quoting::single && (first == '"' || first == '\'')) {
      at = take_escaped(text, at);
    } else {
      at = first == '"' ? take_quoted(text, at) : take_bare(text, spaced ? at : start);
    }
    if (at == nowhere) return false;
    if (ends_record(at)) break;
  }
  text.remove_prefix(at);
  skip_line_end(text);
  return true;
}

bool RecordReader::read(std::string_view& text, std::size_t most_cells) {
  ran_out_ = false;
  return split(text, most_cells, true) ||
         (syntax_.separator == '\t' && split(text, most_cells, false));
}

void RecordReader::close_gaps() {
  if (syntax_.separator != '\t' || cells_.size() <= syntax_.width) return;
  const auto gaps = static_cast<std::size_t>(std::ranges::count(cells_, ""));
  if (cells_.size() - gaps != syntax_.width) return;
  for (std::size_t& cell : enclosed_) {
    cell -= static_cast<std::size_t>(std::ranges::count(std::span(cells_).first(cell), ""));
  }
  std::erase(cells_, "");
}

std::size_t whole_lines(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  return static_cast<std::size_t>(text.rend() -
                                  std::find_if(text.rbegin(), text.rend(), is_line_end));
}

std::size_t whole_records(std::string_view text, Syntax syntax) {
  text = text.substr(0, whole_lines(text));
  if (syntax.quoting == Quoting::single || text.find('"') == nowhere) return text.size();
  if (const auto paired = simd::paired_records(text, syntax.separator)) return *paired;
  return syntax.separator == '\t' ? whole_tabbed_records(text, syntax)
                                  : whole_quoted_records(text, syntax.separator);
}

std::string_view without_blank_end(std::string_view text, Syntax syntax) {
  std::size_t kept = text.size();
  for (std::size_t at = text.size(); at > 0;) {
    const char c = text[at - 1];
    if (is_line_end(c)) {
      // The line end stays with the line that it ends.
      if (c == '\n' || at == text.size() || text[at] != '\n') kept = at;
    } else if (syntax.width > 1 && text.substr(0, at).ends_with("\"\"")) {
      --at;
    } else if (c != syntax.separator && !is_space(c)) {
      return text.substr(0, kept);
    }
    --at;
  }
  return {};
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, is_line_end));
  text.remove_prefix(line.size());
  skip_line_end(text);
  return line;
}

void append_quoted(std::string& out, std::string_view cell) {
  out += '"';
  for (const char c : cell) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

}  // namespace rosenblatt
