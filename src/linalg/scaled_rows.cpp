// Copies rows as (x - shift) * factor, through the loader that training uses.
#include "linalg/scaled_rows.hpp"

#include <limits>
#include <numeric>
#include <utility>

#include "rosenblatt/error.hpp"

namespace rosenblatt {

Matrix scaled_rows(const DataView& data, std::span<const RowIndex> rows,
                   const simd::Transform& transform) {
  if (transform.empty() || rows.empty()) return take_rows(data, rows);
  const std::size_t columns = column_count(data);
  const auto block = std::make_shared<simd::Block>();
  block->form = is_sparse(data) ? simd::Form::sparse : simd::Form::rows;
  block->size = rows.size();
  block->rows.assign(rows.begin(), rows.end());
  simd::load_block({data}, transform, {.radius = 0}, *block);
  if (!is_sparse(data)) {
    return {DenseView<double>{block->values.data(), rows.size(), columns,
                              round_up(columns, simd::max_lanes)},
            block};
  }
  if (std::cmp_greater(block->values.size(), std::numeric_limits<std::int32_t>::max())) {
    throw DataError("the scaled sparse rows hold over 2^31 values; use fewer rows");
  }
  std::vector<std::int32_t> starts{0};
  for (const auto row : block->row_indices) {
    starts.push_back(starts.back() + static_cast<std::int32_t>(row.size()));
  }
  const std::int32_t count = starts.back();
  return Matrix::csr({block->values.begin(), block->values.begin() + count},
                     {block->indices.begin(), block->indices.begin() + count}, std::move(starts),
                     columns);
}

Matrix scaled_rows(const DataView& data, const simd::Transform& transform) {
  std::vector<RowIndex> all(row_count(data));
  std::iota(all.begin(), all.end(), 0);
  return scaled_rows(data, all, transform);
}

}  // namespace rosenblatt
