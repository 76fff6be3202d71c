// Sizes, slices and copies of dense and sparse views.
#include "rosenblatt/data.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "data/rows.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {

std::size_t row_count(const DataView& data) {
  return std::visit([](const auto& view) { return view.rows; }, data);
}

std::size_t column_count(const DataView& data) {
  return std::visit([](const auto& view) { return view.columns; }, data);
}

bool is_sparse(const DataView& data) {
  return std::visit([](const auto& view) { return Sparse<decltype(view)>; }, data);
}

std::size_t value_count(const DataView& data) {
  return std::visit(
      [](const auto& view) -> std::size_t {
        if constexpr (Sparse<decltype(view)>) {
          return view.rows == 0 ? 0 : view.starts[view.rows] - view.starts[0];
        } else {
          return view.rows * view.columns;
        }
      },
      data);
}

DataView slice_rows(const DataView& data, std::size_t first, std::size_t count) {
  return std::visit(
      [&](auto view) -> DataView {
        if constexpr (Sparse<decltype(view)>) {
          view.starts += first;
        } else {
          view.values += first * view.stride;
        }
        view.rows = count;
        return view;
      },
      data);
}

void copy_row(const DataView& data, std::size_t row, std::span<double> out) {
  if (is_sparse(data)) std::fill(out.begin(), out.end(), 0.0);
  for_each_value(data, row, [out](std::size_t column, double value) { out[column] = value; });
}

Matrix Matrix::dense(std::vector<double> values, std::size_t rows, std::size_t columns) {
  if (values.size() != rows * columns) {
    throw DataError("a dense matrix needs one value for each row and column");
  }
  const auto owner = std::make_shared<std::vector<double>>(std::move(values));
  return {DenseView<double>{owner->data(), rows, columns}, owner};
}

Matrix Matrix::csr(std::vector<double> values, std::vector<std::int32_t> indices,
                   std::vector<std::int32_t> starts, std::size_t columns) {
  if (starts.empty() || indices.size() != values.size() ||
      std::cmp_not_equal(starts.back(), values.size())) {
    throw DataError("a sparse matrix needs an index for each value, and rows that end with them");
  }
  struct Arrays {
    std::vector<double> values;
    std::vector<std::int32_t> indices;
    std::vector<std::int32_t> starts;
  };
  const auto owner =
      std::make_shared<Arrays>(Arrays{std::move(values), std::move(indices), std::move(starts)});
  return {CsrView<double, std::int32_t>{owner->values.data(), owner->indices.data(),
                                        owner->starts.data(), owner->starts.size() - 1, columns},
          owner};
}

Matrix take_rows(const DataView& data, std::span<const RowIndex> rows) {
  const std::size_t columns = column_count(data);
  if (!is_sparse(data)) {
    const auto owner = std::make_shared<Buffer<double>>(rows.size() * columns);
    std::visit(
        [&, out = owner->data()](const auto& view) mutable {
          for (const RowIndex row : rows) {
            for_each_value(view, row, [out](std::size_t j, double value) { out[j] = value; });
            out += columns;
          }
        },
        data);
    return {DenseView<double>{owner->data(), rows.size(), columns}, owner};
  }
  std::size_t total = 0;
  for (const RowIndex row : rows) total += value_count(slice_rows(data, row, 1));
  if (std::cmp_greater(std::max(total, columns), std::numeric_limits<std::int32_t>::max())) {
    throw DataError("the chosen sparse rows hold over 2^31 values; choose fewer");
  }
  std::vector<double> values;
  std::vector<std::int32_t> indices;
  std::vector<std::int32_t> starts{0};
  values.reserve(total);
  indices.reserve(total);
  for (const RowIndex row : rows) {
    for_each_value(data, row, [&](std::size_t column, double value) {
      indices.push_back(static_cast<std::int32_t>(column));
      values.push_back(value);
    });
    starts.push_back(static_cast<std::int32_t>(values.size()));
  }
  return Matrix::csr(std::move(values), std::move(indices), std::move(starts), columns);
}

template <class T>
Matrix to_row_major(const T* values, std::size_t rows, std::size_t columns, std::ptrdiff_t row_step,
                    std::ptrdiff_t column_step, unsigned threads) {
  // A tile's source and destination both stay in cache while it is turned.
  constexpr std::size_t tile_rows = 512;
  constexpr std::size_t tile_columns = cache_line / sizeof(T);
  const auto owner = std::make_shared<Buffer<T>>(rows * columns);
  const auto copy_band = [&, out = owner->data()](std::size_t first, std::size_t last) {
    for (std::size_t left = 0; left < columns; left += tile_columns) {
      const auto width = static_cast<std::ptrdiff_t>(std::min(tile_columns, columns - left));
      for (std::size_t i = first; i < last; ++i) {
        const T* from = values + (static_cast<std::ptrdiff_t>(i) * row_step) +
                        (static_cast<std::ptrdiff_t>(left) * column_step);
        T* to = out + (i * columns) + left;
        for (std::ptrdiff_t j = 0; j < width; ++j) to[j] = from[j * column_step];
      }
    }
  };
  // Each worker takes a long run of rows, so that they do not fault on the same huge page.
  const unsigned workers = threads_for(rows * columns * 4, threads);
  parallel_for(workers, workers, [&](std::size_t part, unsigned /*worker*/) {
    const std::size_t end = rows * (part + 1) / workers;
    for (std::size_t first = rows * part / workers; first < end; first += tile_rows) {
      copy_band(first, std::min(first + tile_rows, end));
    }
  });
  return {DenseView<T>{owner->data(), rows, columns}, owner};
}

template Matrix to_row_major(const double*, std::size_t, std::size_t, std::ptrdiff_t,
                             std::ptrdiff_t, unsigned);
template Matrix to_row_major(const float*, std::size_t, std::size_t, std::ptrdiff_t, std::ptrdiff_t,
                             unsigned);
template Matrix to_row_major(const std::uint8_t*, std::size_t, std::size_t, std::ptrdiff_t,
                             std::ptrdiff_t, unsigned);

}  // namespace rosenblatt
