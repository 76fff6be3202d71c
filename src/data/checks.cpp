// Checks sparse structure, values, labels and weights, and explains what is wrong.
#include "data/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "data/rows.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

[[noreturn]] void refuse_sparse(const std::string& fault) {
  throw DataError("the sparse matrix is malformed: " + fault);
}

template <class T, class Index>
void check_starts(const CsrView<T, Index>& data) {
  if (data.rows == 0) return;
  if (data.starts[0] < 0) refuse_sparse("its row offsets (indptr) start below 0");
  const Index* fall = std::is_sorted_until(data.starts, data.starts + data.rows + 1);
  if (fall != data.starts + data.rows + 1) {
    refuse_sparse(fmt::format("its row offsets (indptr) fall at row {}; they must not",
                              fall - data.starts - 1));
  }
}

/// One flat loop that vectorises: indices rise within each row exactly if every place where they
/// fail to is the start of a row. Their range then follows from each row's two ends.
template <class T, class Index>
bool rise_within_range(const CsrView<T, Index>& data) {
  // Where rows are unsorted, nearly all are.
  if (!std::ranges::is_sorted(indices_of(data, data.rows / 2))) return false;
  const Index* indices = data.indices;
  const Index begin = data.starts[0];
  const Index end = data.starts[data.rows];
  Index falls = 0;
  for (Index at = begin; at < end - 1; ++at) falls += indices[at + 1] <= indices[at] ? 1 : 0;
  for (std::size_t row = 0; row < data.rows; ++row) {
    const Index start = data.starts[row];
    const Index stop = data.starts[row + 1];
    if (start == stop) continue;
    if (indices[start] < 0 || std::cmp_greater_equal(indices[stop - 1], data.columns)) return false;
    if (start > begin) falls -= indices[start] <= indices[start - 1] ? 1 : 0;
  }
  return falls == 0;
}

template <class T, class Index>
std::optional<IndexOrder> order_of(const CsrView<T, Index>& data) {
  if (data.rows == 0 || rise_within_range(data)) return IndexOrder::rising;
  using Bits = std::make_unsigned_t<Index>;
  constexpr std::size_t most_columns = std::size_t{1} << 31U;
  const auto last = static_cast<Bits>(std::min(data.columns, most_columns) - 1);
  // The top bit of one or the other is set if an index is below 0 or past the last.
  Bits outside = 0;
  for (Index at = data.starts[0]; at < data.starts[data.rows]; ++at) {
    const auto index = static_cast<Bits>(data.indices[at]);
    outside |= index | (last - index);
  }
  if (static_cast<Index>(outside) < 0) return std::nullopt;
  return IndexOrder::unsorted_or_repeated;
}

[[noreturn]] void explain_bad_index(const DataView& data) {
  for (std::size_t row = 0; row < row_count(data); ++row) {
    for_each_value(data, row, [&](std::size_t index, double /*value*/) {
      if (index < column_count(data)) return;
      refuse_sparse(fmt::format("row {} has the index {}, out of range for {} columns", row,
                                static_cast<std::int64_t>(index), column_count(data)));
    });
  }
  throw DataError("sparse rows of over 2^31 columns must have their indices sorted");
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

void check_finite(const DataView& data, unsigned threads) {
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

std::optional<IndexOrder> index_order(const DataView& data) {
  return std::visit(
      [](const auto& view) -> std::optional<IndexOrder> {
        if constexpr (Sparse<decltype(view)>) return order_of(view);
        return IndexOrder::rising;
      },
      data);
}

IndexOrder check_indices(const DataView& data, unsigned threads) {
  if (!is_sparse(data)) return IndexOrder::rising;
  check_row_starts(data);
  constexpr std::size_t chunk = 2048;
  const std::size_t rows = row_count(data);
  std::atomic<IndexOrder> order{IndexOrder::rising};
  parallel_for(divide_up(rows, chunk), threads_for(value_count(data), threads),
               [&](std::size_t task, unsigned /*worker*/) {
                 const std::size_t first = task * chunk;
                 const auto found =
                     index_order(slice_rows(data, first, std::min(chunk, rows - first)));
                 if (!found) explain_bad_index(data);
                 if (found != IndexOrder::rising) order = *found;
               });
  return order;
}

void check_structure(const DataView& data, unsigned threads) {
  if (check_indices(data, threads) == IndexOrder::rising) return;
  std::size_t row = 0;
  while (index_order(slice_rows(data, row, 1)) == IndexOrder::rising) ++row;
  throw UnsortedRows(fmt::format(
      "sparse row {} has unsorted or repeated indices; sort them with `sorted_copy`", row));
}

void check_values(const DataView& data) { check_values(data, 1); }

void check_values(const DataView& data, unsigned threads) {
  check_structure(data, threads);
  check_finite(data, threads);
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
  check_finite(data, 1);
  throw DataError(
      "overflow: a weight or a score is too large for double precision; scale the features down "
      "or lower the learning rate");
}

}  // namespace rosenblatt
