// Lets the library's types be pickled.
#pragma once

#include <nanobind/stl/tuple.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings.hpp"

namespace rosenblatt::python {

/// For plain items, of which there may be millions.
template <class T>
[[nodiscard]] nb::bytes to_bytes(const std::vector<T>& items) {
  return nb::bytes(items.data(), items.size() * sizeof(T));
}

template <class T>
[[nodiscard]] std::vector<T> from_bytes(nb::handle pickled) {
  const auto bytes = nb::cast<nb::bytes>(pickled);
  std::vector<T> items(bytes.size() / sizeof(T));
  const auto to = std::as_writable_bytes(std::span(items));
  std::copy_n(static_cast<const std::byte*>(bytes.data()), to.size(), to.begin());
  return items;
}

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
