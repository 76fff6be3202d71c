#pragma once

#include <nanobind/stl/tuple.h>

#include <tuple>
#include <utility>

#include "bindings.hpp"

namespace rosenblatt::python {

/// Lets a struct be pickled as a tuple of these members.
template <class T, class... Members>
void pickle_members(nb::class_<T>& type, Members T::*... members) {
  type.def("__getstate__", [=](const T& self) { return std::tuple<Members...>(self.*members...); });
  type.def("__setstate__", [=](T& self, std::tuple<Members...> state) {
    T* made = new (&self) T{};
    std::tie(made->*members...) = std::move(state);
  });
}

}  // namespace rosenblatt::python
