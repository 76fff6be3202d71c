// Reads rows into the columns of an association rule's variables.
#include "model/association/cells.hpp"

#include <fmt/format.h>

#include <limits>
#include <memory>
#include <utility>

#include "data/checks.hpp"
#include "data/rows.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt::association {

namespace {

template <class T>
void prefetch_row(const DenseView<T>& data, RowIndex row) {
  const T* values = data.values + (row * data.stride);
  for (std::size_t j = 0; j < data.columns; j += cache_line / sizeof(T))
    __builtin_prefetch(values + j);
  __builtin_prefetch(values + data.columns - 1);
}

template <class T, class Index>
void prefetch_row(const CsrView<T, Index>& data, RowIndex row) {
  __builtin_prefetch(data.values + data.starts[row]);
  __builtin_prefetch(data.indices + data.starts[row]);
}

template <class View, class T>
Matrix with_zeros_for_blanks(View view, std::vector<T> values) {
  std::ranges::replace_if(values, [](T value) { return std::isnan(value); }, T{0});
  const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
  view.values = owner->data();
  return {view, owner};
}

template <class T>
std::optional<Matrix> filled_copy(DenseView<T> data) {
  const auto row = [&](std::size_t i) {
    return std::span(data.values + (i * data.stride), data.columns);
  };
  bool finite = true;
  for (std::size_t i = 0; i < data.rows && finite; ++i) finite = all_finite(row(i));
  if (finite) return std::nullopt;
  std::vector<T> values(data.rows * data.columns);
  for (std::size_t i = 0; i < data.rows; ++i) std::ranges::copy(row(i), &values[i * data.columns]);
  data.stride = data.columns;
  return with_zeros_for_blanks(data, std::move(values));
}

template <class T, class Index>
std::optional<Matrix> filled_copy(const CsrView<T, Index>& data) {
  const T* end = data.values + data.starts[data.rows];
  if (all_finite(std::span(data.values + data.starts[0], end))) return std::nullopt;
  return with_zeros_for_blanks(data, std::vector<T>(data.values, end));
}

}  // namespace

std::optional<Matrix> blanks_as_zeros(const DataView& data) {
  if (row_count(data) == 0) return std::nullopt;
  check_row_starts(data);
  return std::visit([](const auto& view) { return filled_copy(view); }, data);
}

CellReader::CellReader(std::span<const Variable> variables) : variables_(variables) {
  for (std::uint32_t v = 0; v < variables.size(); ++v) {
    const Variable& variable = variables[v];
    variable_of_feature_.resize(variable.first + variable.count, v);
    if (variable.kind == Kind::number) {
      numbers_.push_back(v);
      continue;
    }
    for (std::uint32_t j = 0; j < variable.count; ++j)
      other_features_.push_back(variable.first + j);
  }
}

template <class T>
std::size_t CellReader::read_row(const DenseView<T>& data, RowIndex row, std::size_t i,
                                 Cells& cells) const {
  const T* values = data.values + (row * data.stride);
  for (const std::uint32_t v : numbers_) {
    cells.values[(v * cells.stride) + i] = values[variables_[v].first];
  }
  std::size_t end = cells.starts[i];
  cells.entries.resize(std::max(cells.entries.size(), end + other_features_.size()));
  // Where the ones lie cannot be predicted, so every entry is written and only those are kept.
  for (const std::uint32_t j : other_features_) {
    cells.entries[end] = {.feature = j, .value = static_cast<double>(values[j])};
    end += static_cast<std::size_t>(std::abs(cells.entries[end].value) > 0);
  }
  return end;
}

template <class T, class Index>
std::size_t CellReader::read_row(const CsrView<T, Index>& data, RowIndex row, std::size_t i,
                                 Cells& cells) const {
  cells.entries.resize(cells.starts[i]);
  for_each_value(data, row, [&](std::size_t j, double value) {
    const std::uint32_t v = variable_of_feature_[j];
    if (variables_[v].kind == Kind::number) {
      cells.values[(v * cells.stride) + i] = value;
    } else if (std::abs(value) > 0) {
      cells.entries.push_back({static_cast<std::uint32_t>(j), v, value});
    }
  });
  return cells.entries.size();
}

void CellReader::read(const DataView& data, std::span<const RowIndex> rows, Cells& cells) const {
  cells.rows = rows.size();
  // The extra cache line keeps the columns from falling into one set of the cache.
  cells.stride = round_up(rows.size(), row_padding) + (cache_line / sizeof(double));
  cells.values.resize(variables_.size() * cells.stride);
  for (std::size_t v = 0; v < variables_.size(); ++v) {
    std::fill_n(&cells.values[v * cells.stride], cells.stride,
                variables_[v].kind == Kind::number ? 0 : std::numeric_limits<double>::quiet_NaN());
  }
  cells.starts.assign(rows.size() + 1, 0);
  std::visit(
      [&](const auto& view) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
          prefetch_row(view, rows[std::min(i + 8, rows.size() - 1)]);
          cells.starts[i + 1] = read_row(view, rows[i], i, cells);
        }
      },
      data);

  bool infinite = false;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    // Backwards, so that the first counts if a category has several features set.
    for (std::size_t at = cells.starts[i + 1]; at-- > cells.starts[i];) {
      Cells::Entry& entry = cells.entries[at];
      infinite |= std::isinf(entry.value);
      entry.variable = variable_of_feature_[entry.feature];
      cells.values[(entry.variable * cells.stride) + i] =
          entry.feature - variables_[entry.variable].first;
    }
  }
  for (const double value : cells.values) infinite |= std::isinf(value);
  if (infinite) throw NotFinite{};
}

void explain_infinity(const DataView& data) {
  for (std::size_t row = 0; row < row_count(data); ++row) {
    for_each_value(data, row, [row](std::size_t column, double value) {
      if (!std::isinf(value)) return;
      throw DataError(
          fmt::format("the data contains infinity at row {}, column {} (counting from 0); make it "
                      "a blank or drop the row",
                      row, column));
    });
  }
  explain_not_finite({});
}

}  // namespace rosenblatt::association
