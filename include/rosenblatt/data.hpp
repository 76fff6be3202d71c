// Dense and sparse views of rows, and the Matrix that owns them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

namespace rosenblatt {

/// Row-major values that the caller owns. `stride` counts elements from one row to the next.
template <class T>
struct DenseView {
  const T* values = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t stride = columns;
};

/// Compressed sparse rows that the caller owns. Training and prediction take a row's indices in any
/// order; elsewhere they must rise strictly, as they do in a `sorted_copy`.
/// Row i is `[starts[i], starts[i + 1])` of `values` and `indices`.
template <class T, class Index>
struct CsrView {
  const T* values = nullptr;
  const Index* indices = nullptr;
  const Index* starts = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
};

using DataView = std::variant<DenseView<double>, DenseView<float>, CsrView<double, std::int32_t>,
                              CsrView<double, std::int64_t>, CsrView<float, std::int32_t>,
                              CsrView<float, std::int64_t>, DenseView<std::uint8_t>>;

/// Values that the caller owns, one array for each column, as data frames keep them.
template <class T>
struct ColumnsView {
  std::span<const T* const> columns;
  std::size_t rows = 0;
};

/// A position in a view. One view holds at most `max_rows` rows; streams have no such limit.
using RowIndex = std::uint32_t;
inline constexpr std::size_t max_rows = 4'000'000'000;

[[nodiscard]] std::size_t row_count(const DataView& data);
[[nodiscard]] std::size_t column_count(const DataView& data);
/// Rows times columns when dense, the stored entries when sparse.
[[nodiscard]] std::size_t value_count(const DataView& data);
[[nodiscard]] bool is_sparse(const DataView& data);
[[nodiscard]] DataView slice_rows(const DataView& data, std::size_t first, std::size_t count);

/// Writes one row, zeros included, into `out`, which holds `column_count(data)` values.
void copy_row(const DataView& data, std::size_t row, std::span<double> out);

/// Throws DataError at the first NaN, infinity or malformed sparse row. Training and prediction
/// make this check themselves, while they read.
void check_values(const DataView& data);

/// Feature j becomes `(x - shift[j]) * factor[j]`. Empty vectors leave the features as they are.
struct Scaling {
  std::vector<double> shift;
  std::vector<double> factor;

  [[nodiscard]] bool empty() const { return factor.empty(); }
  bool operator==(const Scaling&) const = default;
};

/// A view together with what keeps its storage alive. Copies share the storage.
class Matrix {
 public:
  Matrix() = default;
  Matrix(DataView view, std::shared_ptr<const void> owner)
      : view_(view), owner_(std::move(owner)) {}

  static Matrix dense(std::vector<double> values, std::size_t rows, std::size_t columns);
  static Matrix csr(std::vector<double> values, std::vector<std::int32_t> indices,
                    std::vector<std::int32_t> starts, std::size_t columns);

  [[nodiscard]] const DataView& view() const noexcept { return view_; }

 private:
  DataView view_;
  std::shared_ptr<const void> owner_;
};

/// Copies the chosen rows as float64. Sparse rows stay sparse.
[[nodiscard]] Matrix take_rows(const DataView& data, std::span<const RowIndex> rows);

/// Copies values of any layout, such as Fortran order, into rows. Steps count elements.
template <class T>
[[nodiscard]] Matrix to_row_major(const T* values, std::size_t rows, std::size_t columns,
                                  std::ptrdiff_t row_step, std::ptrdiff_t column_step,
                                  unsigned threads = 0);

}  // namespace rosenblatt
