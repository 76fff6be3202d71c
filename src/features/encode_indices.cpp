// Brings a matrix whose columns are LIBSVM indices to a model's features.

#include <variant>

#include "features/model_columns.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {
namespace {

template <class T>
void add_row(const DenseView<T>& data, std::size_t row, ParsedRows& rows) {
  for (std::size_t j = 0; j < data.columns; ++j) {
    const T value = data.values[(row * data.stride) + j];
    if (value == 0) continue;
    rows.values.push_back(value);
    rows.indices.push_back(static_cast<std::uint32_t>(j));
  }
}

template <class T, class Index>
void add_row(const CsrView<T, Index>& data, std::size_t row, ParsedRows& rows) {
  for (Index entry = data.starts[row]; entry < data.starts[row + 1]; ++entry) {
    if (static_cast<std::uint64_t>(data.indices[entry]) >= limits::feature_index) break;
    rows.values.push_back(data.values[entry]);
    rows.indices.push_back(static_cast<std::uint32_t>(data.indices[entry]));
  }
}

}  // namespace

Matrix encode_indices(const Model& model, const DataView& data) {
  check_values(data);
  auto rows = std::make_shared<ParsedRows>();
  static_cast<RowShape&>(*rows) = {row_count(data), column_count(data), true};
  rows->starts.push_back(0);
  for (std::size_t i = 0; i < rows->count; ++i) {
    std::visit([&](const auto& view) { add_row(view, i, *rows); }, data);
    rows->starts.push_back(entry_count(rows->indices.size()));
  }
  return ModelColumns(model).encoder.encode(std::move(rows));
}

}  // namespace rosenblatt
