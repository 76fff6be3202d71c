// Writes rows as a header and padded arrays, and reads them back in place or as a copy.
#include "features/packing.hpp"

#include <array>
#include <cstring>
#include <variant>

#include "base/buffer.hpp"

namespace rosenblatt {
namespace {

/// Calls `visit` with the same array of each of `rows`.
void for_each_array(auto visit, auto&... rows) {
  visit(rows.values...);
  visit(rows.indices...);
  visit(rows.starts...);
  visit(rows.labels...);
  visit(rows.weights...);
  visit(rows.text...);
  visit(rows.text_ends...);
}

/// Two cache lines of whole words, so that no byte is left unset for a checksum to meet.
struct PackedHeader {
  std::uint64_t count, width, sparse, plain;
  std::array<std::uint64_t, 12> sizes;

  [[nodiscard]] RowShape shape() const { return {count, width, sparse != 0, plain != 0}; }
};

std::size_t padding_after(std::size_t bytes) { return round_up(bytes, cache_line) - bytes; }

}  // namespace

RowArrays RowArrays::of(const ParsedRows& rows) {
  RowArrays arrays{rows};
  for_each_array([](auto& view, const auto& array) { view = array.span(); }, arrays, rows);
  return arrays;
}

RowArrays RowArrays::of(const Examples& examples) {
  const DataView& data = examples.data;
  const auto* sparse = std::get_if<CsrView<double, std::int32_t>>(&data);
  RowArrays arrays{{row_count(data), column_count(data), sparse != nullptr}};
  arrays.labels = examples.labels;
  arrays.weights = examples.sample_weights;
  if (sparse != nullptr) {
    arrays.values = {sparse->values, value_count(data)};
    arrays.indices = {reinterpret_cast<const std::uint32_t*>(sparse->indices), value_count(data)};
    arrays.starts = {sparse->starts, sparse->rows + 1};
  } else {
    arrays.values = {std::get<DenseView<double>>(data).values, value_count(data)};
  }
  return arrays;
}

RowArrays RowArrays::in(const std::byte* packed) {
  PackedHeader header{};
  std::memcpy(&header, packed, sizeof header);
  packed += sizeof header;
  RowArrays arrays{header.shape()};
  std::size_t next = 0;
  const auto place = [&]<class T>(std::span<T>& array) {
    array = {reinterpret_cast<T*>(packed), header.sizes[next++]};
    packed += round_up(array.size_bytes(), cache_line);
  };
  for_each_array(place, arrays);
  return arrays;
}

std::size_t RowArrays::bytes() const {
  std::size_t sum = 0;
  for_each_array([&sum](auto array) { sum += array.size_bytes(); }, *this);
  return sum;
}

std::size_t RowArrays::padded_bytes() const {
  std::size_t sum = cache_line;
  for_each_array([&sum](auto array) { sum += round_up(array.size_bytes(), cache_line); }, *this);
  return sum;
}

Examples RowArrays::examples() const {
  if (!sparse) return {DenseView<double>{values.data(), count, width}, labels, weights};
  const auto* columns = reinterpret_cast<const std::int32_t*>(indices.data());
  return {CsrView<double, std::int32_t>{values.data(), columns, starts.data(), count, width},
          labels, weights};
}

void RowArrays::pack(const WriteBytes& write) const {
  PackedHeader header{count, width, std::uint64_t{sparse}, std::uint64_t{plain}, {}};
  std::size_t next = 0;
  for_each_array([&](auto array) { header.sizes[next++] = array.size(); }, *this);
  write(std::as_bytes(std::span(&header, 1)));
  const auto write_array = [&](auto array) {
    static constexpr std::array<std::byte, cache_line> zeros{};
    if (array.empty()) return;
    write(std::as_bytes(array));
    write(std::span(zeros).first(padding_after(array.size_bytes())));
  };
  for_each_array(write_array, *this);
}

void unpack(const ReadBytes& read, ParsedRows& rows) {
  PackedHeader header{};
  read(std::as_writable_bytes(std::span(&header, 1)));
  static_cast<RowShape&>(rows) = header.shape();
  std::size_t next = 0;
  std::array<std::byte, cache_line> padding;
  const auto read_array = [&](auto& array) {
    array.resize(header.sizes[next++]);
    if (array.size() == 0) return;
    read(std::as_writable_bytes(array.span()));
    read(std::span(padding).first(padding_after(array.span().size_bytes())));
  };
  for_each_array(read_array, rows);
}

}  // namespace rosenblatt
