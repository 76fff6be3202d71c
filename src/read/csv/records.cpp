#include "read/csv/records.hpp"

#include <algorithm>

#include "read/tokens_simd.hpp"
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

}  // namespace

bool can_separate(char c) {
  return static_cast<signed char>(c) > 0 && !is_digit(c) && !is_line_end(c) &&
         std::string_view("\"+-.").find(c) == nowhere;
}

bool RecordReader::ends_cell(char c) const {
  return c == separator_ || is_line_end(c) || (c == '\t' && separator_ == any_space);
}

std::string_view RecordReader::unquote(std::string_view inside, std::string_view after) {
  const std::size_t line_ends = count_line_ends(inside);
  lines_ += line_ends;
  if (trim(after).empty()) enclosed_.push_back(cells_.size());
  if (line_ends == 0 && trim(after).empty() && inside.find('"') == nowhere) return trim(inside);
  std::string& cell = rewritten_.emplace_back();
  for (std::size_t at = 0; at < inside.size(); ++at) {
    // Line ends inside a cell change with the file's, and must not make another category.
    cell += inside[at] == '\r' ? '\n' : inside[at];
    if (inside[at] == '"' || inside.substr(at).starts_with("\r\n")) ++at;
  }
  return trim(cell += after);
}

bool RecordReader::read(std::string_view& text, std::size_t most_cells) {
  cells_.clear();
  enclosed_.clear();
  if (!rewritten_.empty()) rewritten_.clear();
  lines_ = 1;
  const bool spaced = separator_ == any_space;
  const auto ends_record = [text](std::size_t at) {
    return at == text.size() || is_line_end(text[at]);
  };
  std::size_t at = 0;
  for (; cells_.size() <= most_cells; ++at) {
    while (at < text.size() && is_space(text[at]) && (spaced || text[at] != separator_)) ++at;
    if (spaced && ends_record(at)) break;
    const std::size_t start = at;
    const bool quoted = at < text.size() && text[at] == '"';
    const std::size_t closing = quoted ? closing_quote(text, at) : at;
    if (closing == nowhere) return false;
    for (at = closing; at < text.size() && !ends_cell(text[at]);) ++at;
    cells_.push_back(quoted ? unquote(text.substr(start + 1, closing - start - 1),
                                      text.substr(closing + 1, at - closing - 1))
                            : trim(text.substr(start, at - start)));
    if (ends_record(at)) break;
  }
  text.remove_prefix(at);
  skip_line_end(text);
  return true;
}

std::size_t whole_lines(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  return static_cast<std::size_t>(text.rend() -
                                  std::find_if(text.rbegin(), text.rend(), is_line_end));
}

std::size_t whole_records(std::string_view text, char separator) {
  text = text.substr(0, whole_lines(text));
  if (text.find('"') == nowhere) return text.size();
  if (const auto paired = simd::paired_records(text, separator)) return *paired;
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

std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, is_line_end));
  text.remove_prefix(line.size());
  skip_line_end(text);
  return line;
}

}  // namespace rosenblatt
