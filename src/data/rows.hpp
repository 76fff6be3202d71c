// Iterates over the stored values of a row, dense or sparse.
#pragma once

#include <cstddef>
#include <span>
#include <variant>

#include "rosenblatt/data.hpp"

namespace rosenblatt {

template <class View>
concept Sparse = requires(View view) { view.indices; };

template <class T, class Index>
[[nodiscard]] std::span<const Index> indices_of(const CsrView<T, Index>& data, std::size_t row) {
  return {data.indices + data.starts[row], data.indices + data.starts[row + 1]};
}

/// Calls `visit(column, value)` for each stored value of a row, left to right. Sparse structure
/// is trusted, so check it first.
template <class T, class Visit>
void for_each_value(const DenseView<T>& data, std::size_t row, Visit visit) {
  const T* values = data.values + (row * data.stride);
  for (std::size_t j = 0; j < data.columns; ++j) visit(j, static_cast<double>(values[j]));
}

template <class T, class Index, class Visit>
void for_each_value(const CsrView<T, Index>& data, std::size_t row, Visit visit) {
  for (Index at = data.starts[row]; at < data.starts[row + 1]; ++at) {
    visit(static_cast<std::size_t>(data.indices[at]), static_cast<double>(data.values[at]));
  }
}

template <class Visit>
void for_each_value(const DataView& data, std::size_t row, Visit visit) {
  std::visit([&](const auto& view) { for_each_value(view, row, visit); }, data);
}

}  // namespace rosenblatt
