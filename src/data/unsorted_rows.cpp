// Measures sparse rows whose indices come in any order, and makes a sorted copy of them.
#include "data/unsorted_rows.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "data/row_sorter.hpp"
#include "data/rows.hpp"
#include "rosenblatt/sorted_copy.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t chunk_rows = 256;

/// Calls `visit(row, worker)` for each row.
template <class Visit>
void for_each_row(std::size_t rows, unsigned workers, Visit visit) {
  parallel_for(divide_up(rows, chunk_rows), workers, [&](std::size_t task, unsigned worker) {
    const std::size_t end = std::min((task + 1) * chunk_rows, rows);
    for (std::size_t row = task * chunk_rows; row < end; ++row) visit(row, worker);
  });
}

template <class T, class Index>
bool has_repeats(const CsrView<T, Index>& data, unsigned workers) {
  // For each column, the last row in which it was seen, counted from 1.
  std::vector<Buffer<RowIndex>> seen(workers);
  std::atomic<bool> found{false};
  for_each_row(data.rows, workers, [&](std::size_t row, unsigned worker) {
    seen[worker].resize(data.columns, 0);
    RowIndex* last_row = seen[worker].data();
    const auto mark = static_cast<RowIndex>(row + 1);
    for (const Index j : indices_of(data, row)) {
      if (std::exchange(last_row[j], mark) == mark) [[unlikely]]
        found = true;
    }
  });
  return found;
}

/// Returns the length of the row once its repeats are merged.
template <class T, class Index>
Index write_sorted(const CsrView<T, Index>& data, std::size_t row, RowSorter& sorter,
                   Index* indices, T* values) {
  const std::span<const Index> given = indices_of(data, row);
  const T* given_values = data.values + data.starts[row];
  Index length = 0;
  Index last = -1;
  for (const std::uint32_t at : sorter.order(given)) {
    if (given[at] == last) [[unlikely]] {
      values[length - 1] += given_values[at];
      continue;
    }
    indices[length] = last = given[at];
    values[length++] = given_values[at];
  }
  return length;
}

template <class T, class Index>
Matrix sort_rows(const CsrView<T, Index>& data, unsigned workers) {
  struct Arrays {
    Buffer<T> values;
    Buffer<Index> indices;
    Buffer<Index> starts;
  };
  const std::size_t size = value_count(data);
  const auto copy = std::make_shared<Arrays>(
      Arrays{Buffer<T>(size), Buffer<Index>(size), Buffer<Index>(data.rows + 1)});
  T* values = copy->values.data();
  Index* indices = copy->indices.data();
  Index* starts = copy->starts.data();
  const auto given_start = [&](std::size_t row) { return data.starts[row] - data.starts[0]; };
  struct alignas(cache_line) Worker {
    RowSorter sorter;
  };
  std::vector<Worker> states(workers);
  for_each_row(data.rows, workers, [&](std::size_t row, unsigned worker) {
    const Index start = given_start(row);
    starts[row + 1] =
        write_sorted(data, row, states[worker].sorter, indices + start, values + start);
  });
  // The lengths become starts, and rows move up where merging has left a gap.
  starts[0] = 0;
  for (std::size_t row = 0; row < data.rows; ++row) {
    if (starts[row] != given_start(row)) {
      std::copy_n(indices + given_start(row), starts[row + 1], indices + starts[row]);
      std::copy_n(values + given_start(row), starts[row + 1], values + starts[row]);
    }
    starts[row + 1] += starts[row];
  }
  return {CsrView<T, Index>{values, indices, starts, data.rows, data.columns}, copy};
}

template <class Result, class Work>
Result visit_sparse(const DataView& data, Work work) {
  return std::visit(
      [&](const auto& view) -> Result {
        if constexpr (Sparse<decltype(view)>) return work(view);
        return {};
      },
      data);
}

}  // namespace

RowBounds bounds_of(const DataView& sparse) {
  return visit_sparse<RowBounds>(sparse, [](const auto& view) {
    RowBounds bounds{simd::largest_magnitude({view.values + view.starts[0], value_count(view)})};
    for (std::size_t row = 0; row < view.rows; ++row)
      bounds.longest = std::max(bounds.longest, indices_of(view, row).size());
    return bounds;
  });
}

bool has_repeated_indices(const DataView& sparse, unsigned threads) {
  const unsigned workers = threads_for(value_count(sparse), threads);
  return visit_sparse<bool>(sparse, [=](const auto& view) { return has_repeats(view, workers); });
}

std::optional<Matrix> sorted_copy(const DataView& data, unsigned threads) {
  if (check_indices(data, threads) == IndexOrder::rising) return std::nullopt;
  const unsigned workers = threads_for(16 * value_count(data), threads);
  return visit_sparse<Matrix>(data, [=](const auto& view) { return sort_rows(view, workers); });
}

}  // namespace rosenblatt
