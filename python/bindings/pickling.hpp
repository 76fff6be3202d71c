#pragma once

#include <nanobind/stl/tuple.h>

#include <tuple>
#include <utility>

#include "bindings.hpp"

namespace rosenblatt::python {

/// `get(self)` gives the state, and `set(self, state)` constructs `self` from it.
template <class T, class Get, class Set>
void pickle_with(nb::class_<T>& type, Get get, Set set) {
  type.def("__getstate__", get).def("__setstate__", set);
  // The recipe of protocols 0 and 1 cannot make an extension's object, but they can run that of 2.
  type.def("__reduce__", [](nb::handle self) {
    return std::tuple(nb::object(nb::module_::import_("copyreg").attr("__newobj__")),
                      nb::make_tuple(self.type()), self.attr("__getstate__")());
  });
}

/// Lets a struct be pickled as a tuple of these members.
template <class T, class... Members>
void pickle_members(nb::class_<T>& type, Members T::*... members) {
  pickle_with(
      type, [=](const T& self) { return std::tuple<Members...>(self.*members...); },
      [=](T& self, std::tuple<Members...> state) {
        T* made = new (&self) T{};
        std::tie(made->*members...) = std::move(state);
      });
}

}  // namespace rosenblatt::python
