// The linear, polynomial and RBF kernels K(x, z), of any rows against a fixed set of rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "linalg/panel.hpp"
#include "rosenblatt/options.hpp"

namespace rosenblatt {
namespace simd {

struct KernelFunction {
  Kernel kind = Kernel::linear;
  double gamma = 1;
  std::uint64_t degree = 3;
  double coef0 = 1;
};

/// Turns one row's products with others into kernel values. The squares are the rows' |x|^2.
void apply_kernel(const KernelFunction& kernel, double own_square, const double* other_squares,
                  std::span<double> products);

}  // namespace simd

/// |x|^2 for each row, padded with zeros to whole vectors. Throws NotFinite.
[[nodiscard]] Buffer<double> row_squares(const DataView& data);

/// Rows laid out so that their kernel values with any other row come quickly. A value depends on
/// its two rows alone: not on their storage, on which is the basis, or on what is computed with it.
class KernelBasis {
 public:
  KernelBasis(const DataView& rows, const simd::KernelFunction& kernel);
  /// The same for the `chosen` of the `rows` of `whole`.
  KernelBasis(const KernelBasis& whole, const DataView& rows, std::span<const RowIndex> chosen);

  [[nodiscard]] std::size_t padded_size() const { return squares_.size(); }
  [[nodiscard]] const Buffer<double>& squares() const { return squares_; }
  /// `evaluate` works best on about this many basis rows at a time. Sparse rows are all one piece.
  [[nodiscard]] std::size_t piece_size() const { return piece_size_; }

  /// `out[i * stride + s]` becomes K(others[i], basis[first + s]), for s below `count`. `first` is
  /// a multiple of the piece size or, for dense rows, of `Panel::strip_width`; `count` is padded.
  /// `other_squares` are the `row_squares` of `others`.
  void evaluate(const DataView& others, const double* other_squares, std::size_t first,
                std::size_t count, double* out, std::size_t stride) const;
  /// The same for the whole basis, with `padded_size()` as the stride.
  void evaluate(const DataView& others, const double* other_squares, double* out) const;

 private:
  void index_by_feature(const DataView& rows);
  void add_sparse_products(const DataView& others, std::size_t i, double* out) const;

  struct Entry {
    std::uint32_t feature;
    RowIndex row;
    double value;
  };

  simd::KernelFunction kernel_;
  Buffer<double> squares_;
  std::size_t piece_size_;
  /// Dense rows.
  simd::Panel panel_;
  /// Sparse rows: the entries by feature, the features that occur, and where each one's begin.
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> features_;
  std::vector<std::size_t> starts_;
};

}  // namespace rosenblatt
