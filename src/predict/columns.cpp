#include "rosenblatt/columns.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

/// Calls `visit(left, starts)` on groups of adjacent columns, from row `first` on. Memory serves
/// a few streams at once best.
template <class T, class Visit>
void for_each_group(const ColumnsView<T>& data, std::size_t first, Visit visit) {
  std::size_t left = 0;
  const auto in_groups_like = [&](auto starts) {
    for (; left + starts.size() <= data.columns.size(); left += starts.size()) {
      for (std::size_t j = 0; j < starts.size(); ++j) starts[j] = data.columns[left + j] + first;
      visit(left, starts);
    }
  };
  in_groups_like(std::array<const T*, 8>{});
  in_groups_like(std::array<const T*, 1>{});
}

template <class T>
DenseView<double> as_rows(const ColumnsView<T>& data, std::size_t first, std::size_t count,
                          Buffer<double>& tile) {
  const std::size_t width = data.columns.size();
  tile.resize(count * width);
  for_each_group(data, first, [&](std::size_t left, auto starts) {
    double* to = tile.data() + left;
    for (std::size_t i = 0; i < count; ++i, to += width) {
      for (std::size_t j = 0; j < starts.size(); ++j) to[j] = starts[j][i];
    }
  });
  return {tile.data(), count, width};
}

/// Each row's `w . x`, summed left to right, as a single column.
template <class T>
DenseView<double> as_sums(const ColumnsView<T>& data, std::span<const double> weights,
                          std::size_t first, std::size_t count, Buffer<double>& tile) {
  tile.assign(count, 0.0);
  for_each_group(data, first, [&](std::size_t left, auto starts) {
    std::array<double, starts.size()> factors;
    std::copy_n(weights.data() + left, factors.size(), factors.begin());
    double* __restrict sums = tile.data();
    for (std::size_t i = 0; i < count; ++i) {
      double sum = sums[i];
      for (std::size_t j = 0; j < starts.size(); ++j) sum += factors[j] * starts[j][i];
      sums[i] = sum;
    }
  });
  return {tile.data(), count, 1};
}

}  // namespace

Outputs slice_outputs(Outputs out, std::size_t first, std::size_t count, std::size_t hyperplanes) {
  if (!out.scores.empty())
    out.scores = out.scores.subspan(first * hyperplanes, count * hyperplanes);
  if (!out.classes.empty()) out.classes = out.classes.subspan(first, count);
  return out;
}

template <class T>
void apply(const LinearView& rule, const ColumnsView<T>& data, Outputs out, unsigned threads) {
  const std::size_t hyperplanes = rule.bias.size();
  if ((!out.scores.empty() && out.scores.size() != data.rows * hyperplanes) ||
      (!out.classes.empty() && out.classes.size() != data.rows)) {
    throw OptionError("the outputs do not have the size that the rows and the model call for");
  }
  // One hyperplane is summed straight from the columns. Several share a tile of rows, which stays
  // in cache until it is scored.
  const std::size_t width = data.columns.size();
  const bool single = hyperplanes == 1 && rule.weights.size() == width;
  const std::size_t tile_rows = single ? 16'384 : round_up(divide_up(65'536, width + 1), 128);
  const unsigned workers = threads_for(data.rows * (width + rule.weights.size()), threads);
  std::vector<Buffer<double>> tiles(workers);
  const auto score_tile = [&](std::size_t task, unsigned worker) {
    const std::size_t first = task * tile_rows;
    const std::size_t count = std::min(tile_rows, data.rows - first);
    const Outputs part = slice_outputs(out, first, count, hyperplanes);
    if (single) {
      const std::array one{1.0};
      apply(LinearView{one, rule.bias}, as_sums(data, rule.weights, first, count, tiles[worker]),
            part, 1);
    } else {
      apply(rule, as_rows(data, first, count, tiles[worker]), part, 1);
    }
  };
  try {
    parallel_for(divide_up(data.rows, tile_rows), workers, score_tile);
  } catch (const DataError&) {
    // Again as a whole, so that the error names its place in the input and not in a tile.
    apply(rule, as_rows(data, 0, data.rows, tiles[0]), out, threads);
  }
}

template void apply(const LinearView&, const ColumnsView<double>&, Outputs, unsigned);
template void apply(const LinearView&, const ColumnsView<float>&, Outputs, unsigned);

}  // namespace rosenblatt
