// Linear scores of data that is kept column by column, as in a data frame.
#include "rosenblatt/columns.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "linalg/dot_products.hpp"
#include "model/batch_scoring.hpp"
#include "model/scorer.hpp"

namespace rosenblatt {
namespace {

template <class T>
[[noreturn]] void explain_as_rows(const ColumnsView<T>& data) {
  Buffer<T> values;
  values.reserve(data.rows * data.columns.size());
  for (std::size_t i = 0; i < data.rows; ++i) {
    for (const T* column : data.columns) values.push_back(column[i]);
  }
  explain_not_finite(DenseView<T>{values.data(), data.rows, data.columns.size()});
}

}  // namespace

template <class T>
void apply(const LinearView& rule, const ColumnsView<T>& data, Outputs out, unsigned threads) {
  const std::size_t hyperplanes = rule.bias.size();
  check_width(DenseView<T>{.columns = data.columns.size()}, feature_count(rule));
  const auto score = [&](std::size_t first, std::size_t count, double* scores,
                         Buffer<double>& sums) {
    sums.resize(count * hyperplanes);
    simd::dot_columns(data, first, count, hyperplanes, rule.weights.data(), sums.data());
    for (std::size_t k = 0; k < hyperplanes; ++k) {
      const double bias = rule.bias[k];
      for (std::size_t i = 0; i < count; ++i) {
        scores[(i * hyperplanes) + k] = sums[(k * count) + i] + bias;
      }
    }
  };
  // Runs of a column should be long, and their sums should stay in cache. An odd number of cache
  // lines keeps the hyperplanes' sums out of each other's cache sets.
  const std::size_t chunk_rows = round_up(std::max<std::size_t>(16'384 / hyperplanes, 512), 16) + 8;
  try {
    score_in_chunks({data.rows, hyperplanes, hyperplanes, chunk_rows}, score, out,
                    threads_for(data.rows * (1 + rule.weights.size()), threads));
  } catch (const NotFinite&) {
    explain_as_rows(data);
  }
}

template void apply(const LinearView&, const ColumnsView<double>&, Outputs, unsigned);
template void apply(const LinearView&, const ColumnsView<float>&, Outputs, unsigned);

}  // namespace rosenblatt
