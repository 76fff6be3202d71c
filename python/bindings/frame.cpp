// Builds a frame, column by column, from NumPy arrays and lists of Python objects.

#include "frame.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "arrays.hpp"

namespace rosenblatt::python {
namespace {

using namespace nb::literals;

/// Values that are adjacent within each column.
using Block = nb::ndarray<nb::ro, nb::ndim<2>, nb::f_contig, nb::device::cpu>;

template <class T>
bool add_block_of(OwnedFrame& self, const std::vector<std::string>& names, const Block& block,
                  const Vector<std::uint8_t>& valid) {
  if (block.dtype() != nb::dtype<T>()) return false;
  using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
  const std::size_t rows = block.shape(0);
  for (std::size_t c = 0; c < block.shape(1); ++c) {
    const std::span values(static_cast<const Stored*>(block.data()) + (c * rows), rows);
    if constexpr (std::is_same_v<T, bool>) {
      self.add({names.at(c), Booleans{values}, valid.data()}, rows);
    } else {
      self.add({names.at(c), values, valid.data()}, rows);
    }
  }
  return true;
}

template <class... Types>
void add_numbers(OwnedFrame& self, const std::vector<std::string>& names, const Block& block,
                 const Vector<std::uint8_t>& valid) {
  self.keep(std::pair(block, valid));
  if (!(add_block_of<Types>(self, names, block, valid) || ...)) {
    throw nb::type_error("an array has an unsupported dtype");
  }
}

nb::str type_of(nb::handle cell) {
  PyObject* const name = PyType_GetName(Py_TYPE(cell.ptr()));
  if (name == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(name);
}

bool is_blank(nb::handle cell) {
  if (PyFloat_Check(cell.ptr())) return std::isnan(PyFloat_AsDouble(cell.ptr()));
  if (cell.is_none() || PyLong_Check(cell.ptr())) return cell.is_none();
  const nb::str name = type_of(cell);
  const std::string_view type = name.c_str();
  return type.ends_with("NAType") || type.ends_with("NaTType");
}

/// Each cell as a file would hold it. The list must be the caller's own, which nothing changes.
std::span<const std::string_view> as_strings(OwnedFrame& owner, const std::string& name,
                                             const nb::list& cells) {
  owner.keep(cells);
  nb::list& spelt = owner.keep(nb::list());
  auto& strings = owner.keep(std::vector<std::string_view>());
  strings.reserve(cells.size());
  for (nb::handle cell : cells) {
    if (!PyUnicode_Check(cell.ptr())) {
      if (is_blank(cell)) {
        strings.emplace_back();
        continue;
      }
      if (PyObject_HasAttrString(cell.ptr(), "__len__") != 0) {
        refuse_column(name, std::string("values of the type ") + type_of(cell).c_str());
      }
      const nb::str text(cell);
      spelt.append(text);
      cell = text;
    }
    Py_ssize_t size = 0;
    const char* bytes = PyUnicode_AsUTF8AndSize(cell.ptr(), &size);
    if (bytes == nullptr) throw nb::python_error();
    strings.emplace_back(bytes, static_cast<std::size_t>(size));
  }
  return strings;
}

std::vector<std::string> names_of(const OwnedFrame& self) {
  std::vector<std::string> names(self.frame.columns.size());
  std::ranges::transform(self.frame.columns, names.begin(), &FrameColumn::name);
  return names;
}

bool holds_strings(const OwnedFrame& self) {
  return std::ranges::any_of(self.frame.columns, [](const FrameColumn& column) {
    return std::holds_alternative<std::span<const std::string_view>>(column.values) ||
           std::holds_alternative<PackedStrings<std::int32_t>>(column.values) ||
           std::holds_alternative<PackedStrings<std::int64_t>>(column.values) ||
           std::holds_alternative<CodedStrings>(column.values);
  });
}

bool holds_only_numbers(const OwnedFrame& self) {
  return std::ranges::none_of(self.frame.columns,
                              [](const FrameColumn& column) {
                                return column.categorical ||
                                       std::holds_alternative<Timestamps>(column.values);
                              }) &&
         !holds_strings(self);
}

bool has_blanks(const OwnedFrame& self) {
  const auto has_nan = []<class Values>(const Values& values) {
    if constexpr (std::is_same_v<Values, std::span<const double>> ||
                  std::is_same_v<Values, std::span<const float>>) {
      return std::ranges::any_of(values, [](auto value) { return std::isnan(value); });
    }
    return false;
  };
  return std::ranges::any_of(self.frame.columns, [&](const FrameColumn& column) {
    return column.valid != nullptr || std::visit(has_nan, column.values);
  });
}

void rename(OwnedFrame& self, const std::vector<std::string>& names) {
  std::size_t c = 0;
  for (FrameColumn& column : self.frame.columns) column.name = names.at(c++);
}

}  // namespace

void refuse_column(const std::string& name, const std::string& what) {
  const std::string message = "column '" + name + "' holds " + what +
                              "; drop it, or convert it to numbers, text, booleans or dates";
  throw nb::type_error(message.c_str());
}

void bind_frame(nb::module_& module) {
  nb::class_<OwnedFrame>(module, "Frame")
      .def(nb::init<>())
      .def_ro("rows", &OwnedFrame::rows)
      .def_prop_ro("holds_strings", &holds_strings)
      .def_prop_ro("holds_only_numbers", &holds_only_numbers)
      .def("has_blanks", &has_blanks, "Of a frame that holds only numbers.")
      .def_prop_rw("names", &names_of, &rename)
      .def("add_numbers", &add_numbers<double, float, std::int64_t, std::uint64_t, bool>, "names"_a,
           "block"_a.noconvert(), "valid"_a = nb::none(),
           "`valid` has a bit for each row, the lowest first.")
      .def(
          "add_times",
          [](OwnedFrame& self, const std::string& name, const Vector<std::int64_t>& ticks,
             std::int64_t per_second) {
            self.add({name, Timestamps{span_of(self.keep(ticks)), per_second}}, ticks.size());
          },
          "name"_a, "ticks"_a, "per_second"_a)
      .def(
          "add_objects",
          [](OwnedFrame& self, const std::string& name, const nb::list& cells) {
            self.add({name, as_strings(self, name, cells)}, cells.size());
          },
          "name"_a, "cells"_a)
      .def(
          "add_categories",
          [](OwnedFrame& self, const std::string& name, const Vector<std::int32_t>& codes,
             const nb::list& words) {
            const CodedStrings coded{span_of(self.keep(codes)), as_strings(self, name, words)};
            self.add({.name = name, .values = coded, .categorical = true}, codes.size());
          },
          "name"_a, "codes"_a, "words"_a)
      .def("add_arrow", &add_arrow, "stream"_a, "name"_a = "");
}

}  // namespace rosenblatt::python
