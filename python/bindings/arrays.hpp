#pragma once

#include <nanobind/ndarray.h>

#include <cstddef>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "rosenblatt/labels.hpp"

namespace rosenblatt::python {

/// An argument with one axis. An array of another type or stride is converted.
template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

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

/// A new array that is yet to be filled. Its pages are first touched by the threads that fill it.
template <class T>
struct Fresh {
  explicit Fresh(std::initializer_list<std::size_t> shape) {
    std::size_t size = 1;
    for (const std::size_t length : shape) size *= length;
    values = {new T[size], size};
    const nb::capsule owner(values.data(), [](void* p) noexcept { delete[] static_cast<T*>(p); });
    array = Array<T>(values.data(), shape, owner);
  }

  std::span<T> values;
  Array<T> array;
};

/// Joins rows to their labels and any weights, after checking that the lengths agree.
[[nodiscard]] Examples examples_of(const Matrix& rows, const Vector<ClassId>& labels,
                                   const Vector<double>& weights = {});

}  // namespace rosenblatt::python
