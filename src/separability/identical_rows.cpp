// Finds two equal rows with opposite labels, the simplest proof that no hyperplane separates.
#include <bit>
#include <cstdint>
#include <variant>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "data/rows.hpp"
#include "separability/verdict.hpp"

namespace rosenblatt::hulls {
namespace {

/// Zeros add nothing, so that storage and the sign of zero make no difference.
template <class View>
std::uint64_t hash_row(const View& view, RowIndex row) {
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  std::uint64_t hash = 0;
  for_each_value(view, row, [&](std::size_t j, double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
    const std::uint64_t mixed = (bits ^ (bits >> 32U)) * (((2 * j) + 1) * odd);
    hash += mixed ^ (mixed >> 29U);
  });
  return hash * odd;
}

std::vector<std::pair<std::size_t, double>> entries(const DataView& data, RowIndex row) {
  std::vector<std::pair<std::size_t, double>> found;
  for_each_value(data, row, [&](std::size_t j, double value) {
    if (value != 0) found.emplace_back(j, value);
  });
  return found;
}

}  // namespace

Combination identical_rows(const Problem& problem, const Budget& budget) {
  const PointSet& points = problem.points;
  Buffer<std::uint64_t> hashes(points.size());
  const unsigned threads = threads_for(value_count(points.data()), budget.threads());
  parallel_for(points.slices(), threads, [&](std::size_t slice, unsigned worker) {
    if (worker == 0) budget.poll();
    std::visit(
        [&](const auto& view) {
          for (auto at = points.slice_start(slice); at < points.slice_start(slice + 1); ++at) {
            hashes[at] = hash_row(view, points.row(at));
          }
        },
        points.data());
  });

  // An open-addressed table of the first position with each hash.
  constexpr RowIndex vacant = UINT32_MAX;
  std::vector<RowIndex> table(std::bit_ceil(2 * points.size()), vacant);
  const int shift = std::countl_zero(std::uint64_t{table.size() - 1});
  for (std::size_t at = 0; at < points.size(); ++at) {
    if (at % 65'536 == 0) budget.poll();
    std::size_t slot = hashes[at] >> shift;
    while (table[slot] != vacant && hashes[table[slot]] != hashes[at]) {
      slot = (slot + 1) & (table.size() - 1);
    }
    if (table[slot] == vacant) {
      table[slot] = static_cast<RowIndex>(at);
      continue;
    }
    const RowIndex earlier = points.row(table[slot]);
    const RowIndex later = points.row(at);
    if (problem.is_positive(earlier) != problem.is_positive(later) &&
        entries(points.data(), earlier) == entries(points.data(), later)) {
      return {{{earlier}, 1}, {{later}, 1}};
    }
  }
  return {};
}

}  // namespace rosenblatt::hulls
