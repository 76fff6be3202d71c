// Appends parsed rows to others, within the limits of what memory can index.

#include "read/parsed_rows.hpp"

#include "rosenblatt/data.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {

namespace {

void check_size(std::size_t size, std::size_t most) {
  if (size > most)
    throw DataError("the data is too large to hold at once; use " + option_on("stream"));
}

}  // namespace

std::int32_t entry_count(std::size_t entries) {
  check_size(entries, std::numeric_limits<std::int32_t>::max());
  return static_cast<std::int32_t>(entries);
}

void ParsedRows::clear() {
  static_cast<RowShape&>(*this) = {};
  values.resize(0);
  indices.resize(0);
  starts.resize(0);
  labels.resize(0);
  weights.resize(0);
  text.resize(0);
  text_ends.resize(0);
}

void ParsedRows::append_starts(std::span<const std::int32_t> more) {
  if (more.empty()) return;
  entry_count(indices.size() + static_cast<std::size_t>(more.back()));
  const auto offset = static_cast<std::int32_t>(indices.size());
  starts.resize(count + more.size());
  for (std::size_t i = 0; i < more.size(); ++i) starts[count + i] = offset + more[i];
}

void ParsedRows::append(const ParsedRows& more) {
  check_size(count + more.count, max_rows);
  append_starts(more.starts.span());
  indices.append(more.indices.span());
  values.append(more.values.span());
  labels.append(more.labels.span());
  weights.append(more.weights.span());
  for (const std::uint64_t end : more.text_ends.span()) text_ends.push_back(text.size() + end);
  text.append(more.text.span());
  count += more.count;
  width = std::max(width, more.width);
  sparse = more.sparse;
  plain = plain && more.plain;
}

}  // namespace rosenblatt
