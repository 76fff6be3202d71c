// The kernel matrix of the dual form, computed on demand and partly cached.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "linalg/kernel_basis.hpp"
#include "train/schedule/block_scheduler.hpp"
#include "train/setup.hpp"

namespace rosenblatt {

/// The training data's kernel matrix. Rows are computed when needed, and kept, up to a limit, once
/// they have been needed often enough to repay the memory traffic. Nothing is evicted: epochs go
/// through the rows in a cycle, where the oldest row is the next one needed.
class Gram {
 public:
  /// A multiple of one row, to be added to one hyperplane.
  struct Move {
    RowIndex row = 0;
    std::size_t hyperplane = 0;
    double amount = 0;
  };

  Gram(const Setup& setup, const DataView& data);

  [[nodiscard]] const simd::KernelFunction& kernel() const { return kernel_; }
  /// The scaled training rows, unless the kernel is precomputed.
  [[nodiscard]] const DataView& rows() const { return scaled_.view(); }
  [[nodiscard]] std::span<const double> squares() const { return basis_->squares(); }
  /// The length of a row, padded to whole vectors.
  [[nodiscard]] std::size_t width() const { return width_; }
  /// Multiply-adds to compute a row.
  [[nodiscard]] std::size_t work_per_row() const;
  [[nodiscard]] double diagonal(RowIndex row) const;
  /// Computes a row afresh.
  [[nodiscard]] Buffer<double> row(RowIndex row) const;

  /// Adds the moves, in order, to the `width()` sums of their hyperplanes, unless `poller` cancels.
  void add(std::span<const Move> moves, std::span<double* const> sums, unsigned threads,
           CancelPoller& poller);

  /// Whether the rows needed in the first steps suggest that `fill` would be quicker.
  [[nodiscard]] bool will_mostly_be_needed(std::uint64_t steps) const;
  /// Computes the whole matrix, for the price of half, since it is symmetric.
  void fill(unsigned threads, CancelPoller& poller);

  /// Chooses the columns that `excerpt` gives. The span must outlast its use.
  void focus(std::span<const RowIndex> columns);
  /// A row's entries in those columns, without computing the others. Entries before position
  /// `from` are arbitrary.
  [[nodiscard]] const double* excerpt(RowIndex row, std::size_t from);

 private:
  /// The most rows that are computed together.
  static constexpr std::size_t batch = 48;

  /// Some rows, gathered for `KernelBasis::evaluate`.
  struct Gathered {
    Matrix rows;
    std::array<double, batch> squares{};
  };

  [[nodiscard]] Gathered gather(std::span<const RowIndex> wanted) const;
  void compute(std::span<const RowIndex> wanted, double* out, unsigned threads) const;
  /// Takes as many moves as make one batch, and returns their number.
  std::size_t add_batch(std::span<const Move> moves, std::span<double* const> sums,
                        unsigned threads);

  simd::KernelFunction kernel_;
  DataView data_;
  Matrix scaled_;
  std::optional<KernelBasis> basis_;
  std::size_t width_;
  /// Whether rows can be computed piece by piece, and so used without ever being stored.
  bool piecewise_ = false;

  /// Cached rows, then room for one batch. Pages are touched only as rows arrive.
  Buffer<double> store_;
  std::size_t capacity_ = 0;
  std::size_t cached_ = 0;
  std::vector<const double*> cached_row_;
  std::vector<std::uint16_t> uses_;
  std::size_t uses_to_keep_ = 1;
  /// For each thread, a piece of each row of a batch.
  std::vector<Buffer<double>> pieces_;

  std::span<const RowIndex> columns_;
  /// Whether the columns are whole strips of `basis_`, and so need no basis of their own.
  bool columns_in_place_ = false;
  std::optional<KernelBasis> column_basis_;
  Buffer<double> excerpt_;
};

}  // namespace rosenblatt
