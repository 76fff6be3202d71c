// Computes rows of G[i][j] = K(x_i, x_j) in batches, and decides which to cache.
#include "train/learners/gram.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/parallel.hpp"
#include "data/checks.hpp"
#include "data/rows.hpp"
#include "linalg/scaled_rows.hpp"
#include "linalg/vectors.hpp"
#include "rosenblatt/error.hpp"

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

void check_square(const DataView& kernel) {
  check_values(kernel);
  if (row_count(kernel) == column_count(kernel)) return;
  throw DataError(fmt::format("a precomputed kernel must be square, not {} by {}",
                              row_count(kernel), column_count(kernel)));
}

/// A row is kept once the uses so far, had they been reads, would have paid for storing it. Costs
/// are for one entry, in multiply-adds.
std::size_t uses_to_keep(std::size_t rows, std::size_t features, Kernel kernel) {
  constexpr std::size_t rows_that_stay_in_cache = 1000;
  constexpr std::size_t storing = 260;
  constexpr std::size_t reading = 45;
  constexpr std::size_t exponential = 30;
  if (rows <= rows_that_stay_in_cache) return 1;
  const std::size_t computing = features + (kernel == Kernel::rbf ? exponential : 0);
  return divide_up(storing, std::max(computing, reading + 1) - reading);
}

}  // namespace

Gram::Gram(const Setup& setup, const DataView& data)
    : data_(data),
      width_(round_up(row_count(data), simd::max_lanes)),
      cached_row_(row_count(data)),
      uses_(row_count(data)) {
  const Options& options = setup.options;
  const double by_spread = std::isnormal(setup.total_variance) ? 1 / setup.total_variance : 1;
  kernel_ = {options.kernel, options.gamma.value_or(by_spread), options.degree, options.coef0};
  if (options.kernel != Kernel::precomputed) {
    scaled_ = setup.transform.empty() ? Matrix(data, nullptr) : scaled_rows(data, setup.transform);
    basis_.emplace(rows(), kernel_);
    const double limit = static_cast<double>(options.cache_mb) * 1e6;
    capacity_ =
        static_cast<std::size_t>(std::min(static_cast<double>(row_count(data)),
                                          limit / static_cast<double>(width_ * sizeof(double))));
    piecewise_ = !is_sparse(data);
    if (piecewise_) uses_to_keep_ = uses_to_keep(row_count(data), setup.features, options.kernel);
  } else {
    check_square(data);
  }
  store_.resize((capacity_ + (piecewise_ ? 0 : batch)) * width_);
}

std::size_t Gram::work_per_row() const {
  return basis_ ? (value_count(rows()) / 4) + (4 * width_) : width_;
}

double Gram::diagonal(RowIndex row) const {
  if (!basis_) return entry_of(data_, row, row);
  std::array<double, simd::max_lanes> squares{basis_->squares()[row]};
  std::array<double, simd::max_lanes> products = squares;
  simd::apply_kernel(kernel_, squares[0], squares.data(), products);
  return products[0];
}

Gram::Gathered Gram::gather(std::span<const RowIndex> wanted) const {
  Gathered gathered{take_rows(rows(), wanted)};
  for (std::size_t i = 0; i < wanted.size(); ++i)
    gathered.squares[i] = basis_->squares()[wanted[i]];
  return gathered;
}

void Gram::compute(std::span<const RowIndex> wanted, double* out, unsigned threads) const {
  if (!basis_) {
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      std::fill_n(out + ((i + 1) * width_) - simd::max_lanes, simd::max_lanes, 0.0);
      copy_row(data_, wanted[i], {out + (i * width_), row_count(data_)});
    }
    return;
  }
  const Gathered others = gather(wanted);
  // A basis in one piece is shared out by rows.
  const std::size_t group = piecewise_ ? batch : 1;
  const std::size_t groups = divide_up(wanted.size(), group);
  const std::size_t piece = basis_->piece_size();
  parallel_for(
      divide_up(width_, piece) * groups, threads_at_hand(wanted.size() * work_per_row(), threads),
      [&](std::size_t task, unsigned /*worker*/) {
        const std::size_t row = task % groups * group;
        const std::size_t column = task / groups * piece;
        basis_->evaluate(slice_rows(others.rows.view(), row, std::min(group, wanted.size() - row)),
                         &others.squares[row], column, std::min(piece, width_ - column),
                         out + (row * width_) + column, width_);
      });
}

Buffer<double> Gram::row(RowIndex row) const {
  Buffer<double> values(width_);
  compute({&row, 1}, values.data(), 1);
  return values;
}

void Gram::add(std::span<const Move> moves, std::span<double* const> sums, unsigned threads,
               CancelPoller& poller) {
  constexpr std::size_t most_moves = 4096;
  while (!moves.empty()) {
    const std::size_t count =
        add_batch(moves.first(std::min(moves.size(), most_moves)), sums, threads);
    moves = moves.subspan(count);
    if (poller.cancelled_after(count * work_per_row())) return;
  }
}

std::size_t Gram::add_batch(std::span<const Move> moves, std::span<double* const> sums,
                            unsigned threads) {
  /// A cached row, or else a place among those computed for this batch only.
  struct Source {
    const double* whole = nullptr;
    std::size_t place = 0;
  };
  std::vector<Source> sources;
  std::vector<RowIndex> stored;
  std::vector<RowIndex> uncached;
  double* const first_free = store_.data() + (cached_ * width_);
  for (const Move& move : moves) {
    if (!sources.empty() && moves[sources.size() - 1].row == move.row) {
      sources.push_back(sources.back());
    } else if (cached_row_[move.row] != nullptr) {
      sources.push_back({cached_row_[move.row]});
    } else if (stored.size() + uncached.size() == batch) {
      break;
    } else if (const bool keep = cached_ < capacity_ && ++uses_[move.row] >= uses_to_keep_;
               keep || !piecewise_) {
      sources.push_back({first_free + (stored.size() * width_)});
      stored.push_back(move.row);
      if (keep) cached_row_[move.row] = sources.back().whole;
      cached_ += keep ? 1 : 0;
    } else {
      sources.push_back({.place = uncached.size()});
      uncached.push_back(move.row);
    }
  }
  if (!stored.empty()) compute(stored, first_free, threads);

  const Gathered others = uncached.empty() ? Gathered{} : gather(uncached);
  const std::size_t piece = uncached.empty() ? 1024 : basis_->piece_size();
  threads =
      threads_at_hand((2 * width_ * sources.size()) + (uncached.size() * work_per_row()), threads);
  pieces_.resize(std::max<std::size_t>(pieces_.size(), threads));
  parallel_for(divide_up(width_, piece), threads, [&](std::size_t task, unsigned worker) {
    const std::size_t first = task * piece;
    const std::size_t count = std::min(piece, width_ - first);
    Buffer<double>& values = pieces_[worker];
    if (!uncached.empty()) {
      values.resize(batch * piece);
      basis_->evaluate(others.rows.view(), others.squares.data(), first, count, values.data(),
                       piece);
    }
    for (std::size_t t = 0; t < sources.size(); ++t) {
      const auto [whole, place] = sources[t];
      simd::add_multiple(sums[moves[t].hyperplane] + first, moves[t].amount,
                         whole != nullptr ? whole + first : &values[place * piece], count);
    }
  });
  return sources.size();
}

bool Gram::will_mostly_be_needed(std::uint64_t steps) const {
  const std::size_t rows = cached_row_.size();
  // Later epochs about double the rows of the first, and rows in small batches cost twice as much.
  return piecewise_ && capacity_ == rows && cached_ < rows / 4 &&
         cached_ >= std::max<std::size_t>(64, rows / 32) && 4 * cached_ >= steps;
}

void Gram::fill(unsigned threads, CancelPoller& poller) {
  constexpr std::size_t side = 4 * simd::Panel::strip_width;
  const std::size_t size = cached_row_.size();
  std::ranges::fill(cached_row_, nullptr);
  cached_ = 0;
  threads = threads_for(size * work_per_row() / 2, threads);
  for (std::size_t top = 0; top < size; top += side) {
    const std::size_t height = std::min(side, size - top);
    if (poller.cancelled_after(height * work_per_row())) return;
    parallel_for(divide_up(width_ - top, side), threads,
                 [&](std::size_t task, unsigned /*worker*/) {
                   const std::size_t left = top + (task * side);
                   const std::size_t count = std::min(side, width_ - left);
                   double* tile = &store_[(top * width_) + left];
                   basis_->evaluate(slice_rows(rows(), top, height), &basis_->squares()[top], left,
                                    count, tile, width_);
                   for (std::size_t j = 0; task > 0 && j < std::min(count, size - left); ++j) {
                     double* mirror = &store_[((left + j) * width_) + top];
                     for (std::size_t i = 0; i < height; ++i) mirror[i] = tile[(i * width_) + j];
                   }
                 });
  }
  for (; cached_ < size; ++cached_) cached_row_[cached_] = &store_[cached_ * width_];
}

void Gram::focus(std::span<const RowIndex> columns) {
  columns_ = columns;
  column_basis_.reset();
  const auto gap = [](RowIndex a, RowIndex b) { return a + 1 != b; };
  columns_in_place_ = piecewise_ && !columns.empty() &&
                      columns[0] % simd::Panel::strip_width == 0 &&
                      std::ranges::adjacent_find(columns, gap) == columns.end();
  excerpt_.assign(round_up(columns.size(), simd::max_lanes), 0.0);
}

const double* Gram::excerpt(RowIndex row, std::size_t from) {
  if (const double* whole = cached_row_[row]) {
    for (std::size_t i = from; i < columns_.size(); ++i) excerpt_[i] = whole[columns_[i]];
  } else if (!basis_) {
    for (std::size_t i = from; i < columns_.size(); ++i)
      excerpt_[i] = entry_of(data_, row, columns_[i]);
  } else {
    if (!columns_in_place_ && !column_basis_) column_basis_.emplace(*basis_, rows(), columns_);
    const KernelBasis& basis = columns_in_place_ ? *basis_ : *column_basis_;
    const std::size_t offset = columns_in_place_ ? columns_[0] : 0;
    const std::size_t first = piecewise_ ? from - (from % simd::Panel::strip_width) : 0;
    basis.evaluate(slice_rows(rows(), row, 1), &basis_->squares()[row], offset + first,
                   excerpt_.size() - first, excerpt_.data() + first, 0);
  }
  return excerpt_.data();
}

}  // namespace rosenblatt
