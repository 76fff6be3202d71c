// NumPy arrays as arguments and results.
#pragma once

#include <nanobind/ndarray.h>

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "rosenblatt/labels.hpp"
#include "rosenblatt/plot.hpp"

namespace rosenblatt::python {

/// An argument with one axis. An array of another type or stride is converted.
template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// An array to be filled. NumPy makes large ones, because it asks for huge pages.
template <class T>
using Out = nb::ndarray<T, nb::c_contig, nb::device::cpu>;

/// A result.
template <class T>
using Array = nb::ndarray<nb::numpy, T>;

/// The values of a contiguous array; none for `None`.
template <class... Traits>
[[nodiscard]] auto span_of(const nb::ndarray<Traits...>& array) {
  return std::span(array.data(), array.size());
}

/// Hands `values` to NumPy without a copy.
template <class T>
[[nodiscard]] Array<T> to_array(std::vector<T> values, std::initializer_list<std::size_t> shape) {
  auto* kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept, [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
  return Array<T>(kept->data(), shape, owner);
}

template <class T>
[[nodiscard]] Array<T> to_array(std::vector<T> values) {
  const std::size_t size = values.size();
  return to_array(std::move(values), {size});
}

/// Joins rows to their labels and any weights, after checking that the lengths agree.
[[nodiscard]] Examples examples_of(const Matrix& rows, const Vector<ClassId>& labels,
                                   const Vector<double>& weights = {});

/// NamedRows with the storage that they point into.
struct OwnedRows {
  Matrix matrix;
  std::vector<ClassId> labels;
  std::vector<std::string> classes;
  std::vector<std::string> features;

  [[nodiscard]] NamedRows named() const { return {matrix.view(), labels, classes, features}; }
};

}  // namespace rosenblatt::python
