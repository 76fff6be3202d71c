// Checks sparse structure, values, labels and weights, and explains what is wrong.
#include "data/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "data/rows.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

template <class T, class Index>
void check_starts(const CsrView<T, Index>& data) {
  if (data.rows == 0) return;
  if (data.starts[0] < 0) throw DataError("the sparse row offsets (indptr) start below 0");
  const Index* fall = std::is_sorted_until(data.starts, data.starts + data.rows + 1);
  if (fall != data.starts + data.rows + 1) {
    throw DataError(fmt::format("the sparse row offsets (indptr) fall at row {}; they must not",
                                fall - data.starts - 1));
  }
}

/// One flat loop that vectorises: indices rise within each row exactly if every place where they
/// fail to is the start of a row. Their range then follows from each row's two ends.
template <class T, class Index>
bool indices_are_valid(const CsrView<T, Index>& data, std::size_t first, std::size_t last) {
  const Index* indices = data.indices;
  const Index begin = data.starts[first];
  const Index end = data.starts[last];
  Index falls = 0;
  for (Index at = begin; at < end - 1; ++at) falls += indices[at + 1] <= indices[at] ? 1 : 0;
  for (std::size_t row = first; row < last; ++row) {
    const Index start = data.starts[row];
    const Index stop = data.starts[row + 1];
    if (start == stop) continue;
    if (indices[start] < 0 || std::cmp_greater_equal(indices[stop - 1], data.columns)) return false;
    if (start > begin) falls -= indices[start] <= indices[start - 1] ? 1 : 0;
  }
  return falls == 0;
}

template <class T, class Index>
void check_indices_of_row(const CsrView<T, Index>& data, std::size_t row) {
  for (Index at = data.starts[row]; at < data.starts[row + 1]; ++at) {
    const Index index = data.indices[at];
    if (index < 0 || std::cmp_greater_equal(index, data.columns)) {
      throw DataError(fmt::format("sparse row {} has the index {}, out of range for {} columns",
                                  row, index, data.columns));
    }
    if (at > data.starts[row] && index <= data.indices[at - 1]) {
      throw DataError(fmt::format(
          "sparse row {} has unsorted or repeated indices; sort them and sum the repeats", row));
    }
  }
}

template <class T, class Index>
void check_csr(const CsrView<T, Index>& data, unsigned threads) {
  check_starts(data);
  constexpr std::size_t chunk = 2048;
  parallel_for(divide_up(data.rows, chunk), threads_for(value_count(data), threads),
               [&](std::size_t task, unsigned /*worker*/) {
                 const std::size_t last = std::min((task + 1) * chunk, data.rows);
                 if (indices_are_valid(data, task * chunk, last)) return;
                 for (std::size_t row = task * chunk; row < last; ++row) {
                   check_indices_of_row(data, row);
                 }
               });
}

template <class T>
bool has_finite_values(const DenseView<T>& data) {
  if (data.stride == data.columns) return all_finite({data.values, data.rows * data.columns});
  for (std::size_t row = 0; row < data.rows; ++row) {
    if (!all_finite({data.values + (row * data.stride), data.columns})) return false;
  }
  return true;
}

template <class T, class Index>
bool has_finite_values(const CsrView<T, Index>& data) {
  return all_finite({data.values + data.starts[0], data.values + data.starts[data.rows]});
}

void check_sample_weights(std::span<const double> weights, std::size_t rows) {
  if (weights.size() != rows) {
    throw DataError(fmt::format("there are {} sample weights for {} rows", weights.size(), rows));
  }
  const auto bad = std::ranges::find_if(weights, [](double weight) {
    return !(weight >= 0 && weight <= std::numeric_limits<double>::max());
  });
  if (bad != weights.end()) {
    throw DataError(
        fmt::format("the sample weight of row {} is {}; weights must be finite and not "
                    "negative",
                    bad - weights.begin(), *bad));
  }
}

}  // namespace

void check_row_starts(const DataView& data) {
  std::visit(
      [](const auto& view) {
        if constexpr (Sparse<decltype(view)>) check_starts(view);
      },
      data);
}

bool has_valid_indices(const DataView& data) {
  return std::visit(
      [](const auto& view) {
        if constexpr (Sparse<decltype(view)>) return indices_are_valid(view, 0, view.rows);
        return true;
      },
      data);
}

void check_structure(const DataView& data, unsigned threads) {
  std::visit(
      [threads](const auto& view) {
        if constexpr (Sparse<decltype(view)>) check_csr(view, threads);
      },
      data);
}

void check_values(const DataView& data) { check_values(data, 1); }

void check_values(const DataView& data, unsigned threads) {
  check_structure(data, threads);
  const std::size_t rows = row_count(data);
  const std::size_t values = value_count(data);
  const std::size_t chunk = divide_up(65'536, 1 + (values / (rows + 1)));
  std::atomic<bool> finite{true};
  parallel_for(divide_up(rows, chunk), threads_for(values, threads),
               [&](std::size_t task, unsigned /*worker*/) {
                 const std::size_t first = task * chunk;
                 const DataView part = slice_rows(data, first, std::min(chunk, rows - first));
                 if (!std::visit([](const auto& view) { return has_finite_values(view); }, part)) {
                   finite = false;
                 }
               });
  for (std::size_t row = 0; row < rows && !finite; ++row) {
    for_each_value(data, row, [row](std::size_t column, double value) {
      if (std::isfinite(value)) return;
      throw DataError(fmt::format(
          "the data contains {} at row {}, column {} (counting from 0); fill it in or drop the row",
          std::isnan(value) ? "NaN" : "infinity", row, column));
    });
  }
}

void check_width(const DataView& data, std::size_t features) {
  if (column_count(data) == features) return;
  throw DataError(fmt::format("the data has {} features, but the model expects {}",
                              column_count(data), features));
}

void check_examples(const Examples& examples, std::size_t classes, unsigned threads) {
  const std::size_t rows = row_count(examples.data);
  if (rows > max_rows) {
    throw DataError(fmt::format("{} rows are too many at once; train in batches", rows));
  }
  if (examples.labels.size() != rows) {
    throw DataError(fmt::format("there are {} labels for {} rows", examples.labels.size(), rows));
  }
  unsigned out_of_range = 0;
  const auto class_count = static_cast<ClassId>(classes);
  for (const ClassId label : examples.labels) {
    out_of_range |= (label < 0 ? 1U : 0U) | (label >= class_count ? 1U : 0U);
  }
  if (out_of_range != 0) {
    throw DataError(fmt::format("class ids must lie between 0 and {}", classes - 1));
  }
  if (!examples.sample_weights.empty()) check_sample_weights(examples.sample_weights, rows);
  if (std::ranges::any_of(examples.subset, [rows](RowIndex row) { return row >= rows; })) {
    throw DataError(fmt::format("the subset names a row past the last of {}", rows));
  }
  check_structure(examples.data, threads);
}

void explain_not_finite(const DataView& data) {
  check_values(data);
  throw DataError(
      "overflow: a weight or a score is too large for double precision; scale the features down "
      "or lower the learning rate");
}

}  // namespace rosenblatt
