#include "train/gram.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/checks.hpp"
#include "core/parallel.hpp"
#include "core/rows.hpp"
#include "rosenblatt/error.hpp"
#include "train/scaled_rows.hpp"

namespace rosenblatt {
namespace {

double entry_of(const DataView& data, std::size_t row, std::size_t column) {
  return std::visit(
      [=](const auto& view) -> double {
        if constexpr (Sparse<decltype(view)>) {
          const auto* end = view.indices + view.starts[row + 1];
          const auto* found = std::lower_bound(view.indices + view.starts[row], end,
                                               static_cast<std::int64_t>(column));
          return found != end && std::cmp_equal(*found, column) ? view.values[found - view.indices]
                                                                : 0;
        } else {
          return view.values[(row * view.stride) + column];
        }
      },
      data);
}

}  // namespace

Gram::Gram(const Setup& setup, const DataView& data)
    : data_(data),
      width_(round_up(row_count(data), simd::max_lanes)),
      cached_row_(row_count(data)) {
  const Options& options = setup.options;
  const double by_spread = std::isnormal(setup.total_variance) ? 1 / setup.total_variance : 1;
  kernel_ = {options.kernel, options.gamma.value_or(by_spread), options.degree, options.coef0};
  check_values(data);
  if (options.kernel != Kernel::precomputed) {
    scaled_ = scaled_rows(data, setup.transform);
    squares_ = row_squares(rows());
    basis_.emplace(rows(), kernel_);
    const double limit = static_cast<double>(options.cache_mb) * 1e6;
    capacity_ =
        static_cast<std::size_t>(std::min(static_cast<double>(row_count(data)),
                                          limit / static_cast<double>(width_ * sizeof(double))));
  } else if (row_count(data) != column_count(data)) {
    throw DataError(fmt::format("a precomputed kernel must be square, not {} by {}",
                                row_count(data), column_count(data)));
  }
  store_.resize((capacity_ + batch) * width_);
}

std::size_t Gram::work_per_row() const {
  return basis_ ? (value_count(rows()) / 4) + (4 * width_) : width_;
}

double Gram::diagonal(RowIndex row) const {
  if (!basis_) return entry_of(data_, row, row);
  std::array<double, simd::max_lanes> squares{squares_[row]};
  std::array<double, simd::max_lanes> products = squares;
  simd::apply_kernel(kernel_, squares_[row], squares.data(), products);
  return products[0];
}

void Gram::compute(std::span<const RowIndex> wanted, double* out, unsigned threads) const {
  if (!basis_) {
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      std::fill_n(out + ((i + 1) * width_) - simd::max_lanes, simd::max_lanes, 0.0);
      copy_row(data_, wanted[i], {out + (i * width_), row_count(data_)});
    }
    return;
  }
  const Matrix others = take_rows(rows(), wanted);
  std::array<double, batch> squares{};
  for (std::size_t i = 0; i < wanted.size(); ++i) squares[i] = squares_[wanted[i]];
  // A basis in one piece is shared out by rows.
  const std::size_t group = basis_->pieces() == 1 && is_sparse(rows()) ? 1 : batch;
  const std::size_t groups = divide_up(wanted.size(), group);
  parallel_for(basis_->pieces() * groups, threads_for(wanted.size() * work_per_row(), threads),
               [&](std::size_t task, unsigned /*worker*/) {
                 const std::size_t first = task % groups * group;
                 const std::size_t count = std::min(group, wanted.size() - first);
                 basis_->evaluate(slice_rows(others.view(), first, count), &squares[first],
                                  task / groups, out + (first * width_));
               });
}

std::vector<const double*> Gram::fetch(std::span<const RowIndex> wanted, unsigned threads) {
  double* const first_free = store_.data() + (cached_ * width_);
  std::vector<const double*> found;
  std::vector<RowIndex> missing;
  for (const RowIndex row : wanted) {
    found.push_back(cached_row_[row]);
    if (found.back() != nullptr) continue;
    found.back() = first_free + (missing.size() * width_);
    missing.push_back(row);
    if (cached_ < capacity_) {
      cached_row_[row] = found.back();
      ++cached_;
    }
  }
  if (!missing.empty()) compute(missing, first_free, threads);
  return found;
}

void Gram::focus(std::span<const RowIndex> columns) {
  columns_ = columns;
  column_basis_.reset();
  excerpt_.assign(round_up(columns.size(), simd::max_lanes), 0.0);
}

const double* Gram::excerpt(RowIndex row, std::size_t from) {
  if (const double* whole = cached_row_[row]) {
    for (std::size_t i = from; i < columns_.size(); ++i) excerpt_[i] = whole[columns_[i]];
  } else if (!basis_) {
    for (std::size_t i = from; i < columns_.size(); ++i)
      excerpt_[i] = entry_of(data_, row, columns_[i]);
  } else {
    if (!column_basis_) column_basis_.emplace(take_rows(rows(), columns_).view(), kernel_);
    for (std::size_t piece = from / column_basis_->piece_size(); piece < column_basis_->pieces();
         ++piece) {
      column_basis_->evaluate(slice_rows(rows(), row, 1), &squares_[row], piece, excerpt_.data());
    }
  }
  return excerpt_.data();
}

}  // namespace rosenblatt
