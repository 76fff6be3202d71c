// Computes kernel values from products: by panels for dense rows, by feature for sparse ones.
#include "linalg/kernel_basis.hpp"

#include <algorithm>

#include "data/checks.hpp"
#include "data/rows.hpp"

namespace rosenblatt {

Buffer<double> row_squares(const DataView& data) {
  const std::size_t rows = row_count(data);
  Buffer<double> squares(round_up(rows, simd::max_lanes), 0.0);
  for (std::size_t i = 0; i < rows; ++i) {
    double sum = 0;
    for_each_value(data, i, [&sum](std::size_t /*j*/, double value) { sum += value * value; });
    // With room for the sum of two, as a distance needs.
    if (!(sum < 1e307)) throw NotFinite{};
    squares[i] = sum;
  }
  return squares;
}

KernelBasis::KernelBasis(const DataView& rows, const simd::KernelFunction& kernel)
    : kernel_(kernel), squares_(row_squares(rows)), piece_size_(squares_.size()) {
  if (is_sparse(rows)) {
    index_by_feature(rows);
    return;
  }
  panel_.assign(rows);
  piece_size_ = round_up(divide_up(16'384, column_count(rows) + 32), 2 * simd::Panel::strip_width);
}

KernelBasis::KernelBasis(const KernelBasis& whole, const DataView& rows,
                         std::span<const RowIndex> chosen)
    : kernel_(whole.kernel_),
      squares_(round_up(chosen.size(), simd::max_lanes), 0.0),
      piece_size_(squares_.size()) {
  for (std::size_t i = 0; i < chosen.size(); ++i) squares_[i] = whole.squares_[chosen[i]];
  if (is_sparse(rows)) {
    index_by_feature(take_rows(rows, chosen).view());
  } else {
    panel_.assign(rows, chosen);
  }
}

void KernelBasis::index_by_feature(const DataView& rows) {
  entries_.reserve(value_count(rows));
  for (RowIndex i = 0; i < row_count(rows); ++i) {
    for_each_value(rows, i, [&](std::size_t j, double value) {
      entries_.push_back({static_cast<std::uint32_t>(j), i, value});
    });
  }
  std::ranges::stable_sort(entries_, {}, &Entry::feature);
  for (std::size_t at = 0; at < entries_.size(); ++at) {
    if (at > 0 && entries_[at].feature == features_.back()) continue;
    features_.push_back(entries_[at].feature);
    starts_.push_back(at);
  }
  starts_.push_back(entries_.size());
}

void KernelBasis::add_sparse_products(const DataView& others, std::size_t i, double* out) const {
  auto found = features_.begin();
  for_each_value(others, i, [&](std::size_t j, double value) {
    if (value == 0) return;
    found = std::lower_bound(found, features_.end(), j);
    if (found == features_.end() || *found != j) return;
    const auto column = static_cast<std::size_t>(found - features_.begin());
    for (std::size_t at = starts_[column]; at < starts_[column + 1]; ++at) {
      out[entries_[at].row] += value * entries_[at].value;
    }
  });
}

void KernelBasis::evaluate(const DataView& others, const double* other_squares, std::size_t first,
                           std::size_t count, double* out, std::size_t stride) const {
  const bool dense = starts_.empty();
  if (dense) simd::dot_rows(others, panel_, first, count, out, stride);
  if (dense && kernel_.kind == Kernel::linear) return;
  for (std::size_t i = 0; i < row_count(others); ++i) {
    const std::span<double> products(out + (i * stride), count);
    if (!dense) {
      std::ranges::fill(products, 0.0);
      add_sparse_products(others, i, products.data());
    }
    simd::apply_kernel(kernel_, other_squares[i], squares_.data() + first, products);
  }
}

void KernelBasis::evaluate(const DataView& others, const double* other_squares, double* out) const {
  for (std::size_t first = 0; first < padded_size(); first += piece_size_) {
    const std::size_t count = std::min(piece_size_, padded_size() - first);
    evaluate(others, other_squares, first, count, out + first, padded_size());
  }
}

}  // namespace rosenblatt
