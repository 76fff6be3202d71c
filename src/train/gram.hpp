#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "predict/kernel_basis.hpp"
#include "train/setup.hpp"

namespace rosenblatt {

/// The rows of the training data's kernel matrix, computed when needed and cached up to a limit.
/// The first rows to come stay: passes go round and round, which defeats evicting the oldest.
class Gram {
 public:
  /// The most rows that one `fetch` takes.
  static constexpr std::size_t batch = 32;

  Gram(const Setup& setup, const DataView& data);

  [[nodiscard]] const simd::KernelFunction& kernel() const { return kernel_; }
  /// The scaled training rows, unless the kernel is precomputed.
  [[nodiscard]] const DataView& rows() const { return scaled_.view(); }
  /// The length of a row, padded to whole vectors.
  [[nodiscard]] std::size_t width() const { return width_; }
  /// Multiply-adds to compute a row.
  [[nodiscard]] std::size_t work_per_row() const;
  [[nodiscard]] double diagonal(RowIndex row) const;

  /// The wanted rows. They last until the next call.
  [[nodiscard]] std::vector<const double*> fetch(std::span<const RowIndex> wanted,
                                                 unsigned threads);

  /// Chooses the columns that `excerpt` gives. The span must outlast its use.
  void focus(std::span<const RowIndex> columns);
  /// A row's entries in those columns, without computing the others. Entries before position
  /// `from` are arbitrary.
  [[nodiscard]] const double* excerpt(RowIndex row, std::size_t from);

 private:
  void compute(std::span<const RowIndex> rows, double* out, unsigned threads) const;

  simd::KernelFunction kernel_;
  DataView data_;
  Matrix scaled_;
  Buffer<double> squares_;
  std::optional<KernelBasis> basis_;
  std::size_t width_;

  /// Cached rows, then room for one batch. Pages are touched only as rows arrive.
  Buffer<double> store_;
  std::size_t capacity_ = 0;
  std::size_t cached_ = 0;
  std::vector<const double*> cached_row_;

  std::span<const RowIndex> columns_;
  std::optional<KernelBasis> column_basis_;
  Buffer<double> excerpt_;
};

}  // namespace rosenblatt
