// Arrays as the library's views, and labels as class numbers.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <string>
#include <tuple>

#include "arrays.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/sorted_copy.hpp"
#include "signals.hpp"

namespace rosenblatt::python {
namespace {

using namespace nb::literals;

using AnyGrid = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;
using AnyVector = nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T, class Source>
const T* values_of(const Source& array) {
  if (array.dtype() != nb::dtype<T>()) throw nb::type_error("an array has an unsupported dtype");
  return static_cast<const T*>(array.data());
}

template <class T>
Matrix dense_as(const AnyGrid& array, unsigned threads) {
  const T* values = values_of<T>(array);
  const std::size_t rows = array.shape(0);
  const std::size_t columns = array.shape(1);
  // The stride of an axis of length 1 is arbitrary.
  const auto width = static_cast<std::int64_t>(columns);
  const std::int64_t row_step = rows > 1 ? array.stride(0) : width;
  const std::int64_t column_step = columns > 1 ? array.stride(1) : 1;
  if (column_step == 1 && row_step >= width) {
    return {DenseView<T>{values, rows, columns, static_cast<std::size_t>(row_step)},
            std::make_shared<AnyGrid>(array)};
  }
  const WithoutGil released;
  return to_row_major(values, rows, columns, row_step, column_step, threads);
}

Matrix dense(const AnyGrid& array, unsigned threads) {
  if (array.dtype() == nb::dtype<std::uint8_t>()) return dense_as<std::uint8_t>(array, threads);
  return array.dtype() == nb::dtype<float>() ? dense_as<float>(array, threads)
                                             : dense_as<double>(array, threads);
}

template <class T, class Index>
DataView csr_as(const AnyVector& values, const AnyVector& indices, const AnyVector& starts,
                std::size_t rows, std::size_t columns) {
  // The library checks what lies between the two ends, but cannot know the arrays' lengths.
  const Index* first = values_of<Index>(starts);
  if (starts.size() != rows + 1 || first[0] != 0 || first[rows] < 0 ||
      static_cast<std::size_t>(first[rows]) > std::min(values.size(), indices.size())) {
    throw DataError(
        "the sparse matrix is malformed: indptr must have one entry more than there are rows, "
        "start at 0, and end within data and indices");
  }
  return CsrView<T, Index>{values_of<T>(values), values_of<Index>(indices), first, rows, columns};
}

Matrix csr(const AnyVector& values, const AnyVector& indices, const AnyVector& starts,
           std::size_t rows, std::size_t columns) {
  const bool single = values.dtype() == nb::dtype<float>();
  const auto view = indices.dtype() == nb::dtype<std::int32_t>()
                        ? (single ? csr_as<float, std::int32_t> : csr_as<double, std::int32_t>)
                        : (single ? csr_as<float, std::int64_t> : csr_as<double, std::int64_t>);
  return {view(values, indices, starts, rows, columns),
          std::make_shared<std::tuple<AnyVector, AnyVector, AnyVector>>(values, indices, starts)};
}

using AnyArray = nb::ndarray<nb::numpy, nb::ro>;

template <class T>
std::vector<AnyArray> parts_of(const DenseView<T>& view, nb::handle owner) {
  const auto stride = static_cast<std::int64_t>(view.stride);
  return {AnyArray(view.values, {view.rows, view.columns}, owner, {stride, 1}, nb::dtype<T>())};
}

template <class T, class Index>
std::vector<AnyArray> parts_of(const CsrView<T, Index>& view, nb::handle owner) {
  const auto entries = static_cast<std::size_t>(view.starts[view.rows]);
  return {AnyArray(view.values, {entries}, owner, {}, nb::dtype<T>()),
          AnyArray(view.indices, {entries}, owner, {}, nb::dtype<Index>()),
          AnyArray(view.starts, {view.rows + 1}, owner, {}, nb::dtype<Index>())};
}

std::vector<AnyArray> arrays_of_matrix(const Matrix& rows) {
  return std::visit([&](const auto& view) { return parts_of(view, nb::find(rows)); }, rows.view());
}

template <class... Types>
void bind_ranking(nb::module_& module) {
  const auto rank = []<class T>(const Vector<T>& labels, const Out<ClassId>& ids) {
    if (ids.size() != labels.size()) throw nb::value_error("ids must be as long as labels");
    return rank_labels(span_of(labels), span_of(ids));
  };
  (module.def(
       "rank_labels",
       [rank](const Vector<Types>& labels, const Out<ClassId>& ids) { return rank(labels, ids); },
       "labels"_a.noconvert(), "ids"_a.noconvert()),
   ...);
}

void check_length(const char* what, std::size_t length, std::size_t rows) {
  if (length == rows) return;
  throw DataError("X and " + std::string(what) + " have inconsistent numbers of samples: " +
                  std::to_string(rows) + " and " + std::to_string(length));
}

}  // namespace

Examples examples_of(const Matrix& rows, const Vector<ClassId>& labels,
                     const Vector<double>& weights) {
  check_length("y", labels.size(), row_count(rows.view()));
  if (weights.is_valid()) check_length("sample_weight", weights.size(), labels.size());
  return {rows.view(), span_of(labels), span_of(weights)};
}

void bind_data(nb::module_& module) {
  nb::class_<Matrix>(module, "Matrix",
                     "Rows of float64, float32 or uint8, which are copied only if the "
                     "values of a dense row are not adjacent.")
      .def_static("dense", &dense, "array"_a.noconvert(), "threads"_a)
      .def_static("csr", &csr, "values"_a, "indices"_a, "starts"_a, "rows"_a, "columns"_a)
      .def("arrays", &arrays_of_matrix, "The dense array, or CSR's values, indices and starts.")
      .def_prop_ro("shape",
                   [](const Matrix& self) {
                     return std::pair(row_count(self.view()), column_count(self.view()));
                   })
      .def("__len__", [](const Matrix& self) { return row_count(self.view()); })
      .def(
          "slice",
          [](const Matrix& self, std::size_t first, std::size_t count) {
            const std::size_t rows = row_count(self.view());
            first = std::min(first, rows);
            return Matrix(slice_rows(self.view(), first, std::min(count, rows - first)),
                          std::make_shared<Matrix>(self));
          },
          "first"_a, "count"_a)
      .def(
          "sorted_copy",
          [](const Matrix& self, unsigned threads) { return sorted_copy(self.view(), threads); },
          "threads"_a, nb::call_guard<WithoutGil>())
      .def(
          "check", [](const Matrix& self) { check_values(self.view()); },
          nb::call_guard<WithoutGil>());

  bind_ranking<std::int64_t, double, int, std::uint8_t>(module);
}

}  // namespace rosenblatt::python
