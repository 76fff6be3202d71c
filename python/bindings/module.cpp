// The extension module, and the library's errors as Python's exceptions.
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <charconv>
#include <exception>
#include <map>
#include <string>

#include "bindings.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/sparse_rule.hpp"

namespace rosenblatt::python {
namespace {

using Renamed = std::map<std::string, std::string, std::less<>>;

/// Python's spelling of an option: `ignore=3`, `header=False`.
OptionSpelling as_keyword(const Renamed& renamed) {
  return [&renamed](OptionMention option) {
    using Form = OptionMention::Form;
    if (const auto found = renamed.find(option.name); found != renamed.end()) {
      option.name = found->second;
    }
    if (option.form == Form::name) return as_member(option);
    if (option.name == "ignore" || option.name == "categorical") {
      // The library counts columns from 1, and Python from 0.
      std::size_t column = 0;
      const std::string digits(option.value);
      const char* end = digits.c_str() + digits.size();
      if (std::from_chars(digits.c_str(), end, column).ptr == end && column > 0) {
        return std::string(option.name) + "=[" + std::to_string(column - 1) + "]";
      }
    }
    const std::string_view value = option.form == Form::with_value ? option.value
                                   : option.form == Form::on       ? "True"
                                                                   : "False";
    return std::string(option.name) + "=" + std::string(value);
  };
}

/// A file's name, or a cell that a message quotes, need not be UTF-8.
nb::object decoded(const std::string& text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

/// The exception's `cause` is for `spell_options`, where an option goes by another name.
void raise(nb::handle type, const Error& error) {
  const nb::object raised = type(decoded(error.message(as_keyword({}))));
  raised.attr("cause") = decoded(error.cause());
  PyErr_SetObject(type.ptr(), raised.ptr());
}

template <class Thrown>
void translate(nb::handle type) {
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* python_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Thrown& error) {
          raise(static_cast<PyObject*>(python_type), error);
        }
      },
      type.ptr());
}

void bind_errors(nb::module_& module) {
  // Later translators are tried first.
  translate<Error>(PyExc_ValueError);
  translate<IoError>(PyExc_OSError);
  translate<DataError>(nb::exception<DataError>(module, "DataError", PyExc_ValueError));
  translate<OptionError>(nb::exception<OptionError>(module, "OptionError", PyExc_ValueError));
  module.def(
      "spell_options",
      [](std::string_view message, const Renamed& renamed) {
        return spell_options(message, as_keyword(renamed));
      },
      nb::arg("message"), nb::arg("renamed") = Renamed(),
      "A remark or an error's `cause`, with its options as keywords, some of them `renamed`.");
}

}  // namespace
}  // namespace rosenblatt::python

NB_MODULE(_core, module) {
  using namespace rosenblatt::python;
  module.doc() = "The C++ library, as the package needs it. Not a public interface.";
  module.attr("largest_dense") = rosenblatt::SparseRule::largest_dense;
  module.attr("version") = ROSENBLATT_VERSION;
  // A daemon thread still holds objects at exit, which is no leak.
  nb::set_leak_warnings(false);
  bind_errors(module);
  bind_data(module);
  bind_options(module);
  bind_frame(module);
  bind_model(module);
  bind_explain(module);
  bind_report(module);
  bind_trainer(module);
  bind_steps(module);
  bind_trace(module);
  bind_plot(module);
  bind_separability(module);
}
