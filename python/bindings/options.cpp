// Options to and from a dict that is keyed by the names of `for_each_option`.

#include "rosenblatt/options.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <string>
#include <type_traits>

#include "pickling.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt::python {
namespace {

using namespace nb::literals;

using Settings = nb::typed<nb::dict, nb::str, nb::any>;

[[noreturn]] void refuse(std::string_view name, const char* kind, nb::handle value) {
  throw OptionError(option_name(name) + " must be " + kind + ", not " + nb::repr(value).c_str());
}

template <class T>
void assign(std::string_view name, T& member, nb::handle value) {
  if constexpr (std::is_enum_v<T>) {
    member = from_name<T>(option_name(name), nb::str(value).c_str());
  } else if constexpr (std::is_same_v<T, bool>) {
    // NumPy's booleans are no subclass of Python's, but they compare equal.
    member = value.equal(nb::bool_(true));
    if (!member && !value.equal(nb::bool_(false))) refuse(name, "True or False", value);
  } else if (nb::isinstance<nb::str>(value) || !nb::try_cast(value, member)) {
    refuse(name, std::is_integral_v<T> ? "a whole number that is not negative" : "a number", value);
  }
}

template <class T>
void assign(std::string_view name, std::optional<T>& member, nb::handle value) {
  if (value.is_none()) {
    member.reset();
  } else {
    assign(name, member.emplace(), value);
  }
}

void construct(Options* self, std::string_view algorithm, const Settings& settings,
               std::vector<double> class_weights) {
  Options options = Options::defaults(from_name<Algorithm>("algorithm", algorithm));
  options.class_weights = std::move(class_weights);
  for (const auto& [key, value] : settings) {
    const auto wanted = nb::cast<std::string_view>(key);
    bool known = false;
    for_each_option(options, [&, given = value](std::string_view name, auto& member, const char*) {
      if (name != wanted) return;
      assign(name, member, given);
      known = true;
    });
    if (!known) throw OptionError("there is no option " + std::string(wanted));
  }
  options.check();
  new (self) Options(std::move(options));
}

Settings settings_of(const Options& options) {
  Settings settings;
  for_each_option(options, [&]<class T>(const char* name, const T& member, const char*) {
    if constexpr (std::is_enum_v<T>) {
      settings[name] = name_of(member);
    } else {
      settings[name] = member;
    }
  });
  return settings;
}

}  // namespace

void bind_options(nb::module_& module) {
  nb::class_<Options> options(module, "Options", "An algorithm's defaults, changed by `settings`.");
  options
      .def("__init__", &construct, "algorithm"_a, "settings"_a = nb::dict(),
           "class_weights"_a = std::vector<double>())
      .def_prop_ro("algorithm", [](const Options& self) { return name_of(self.algorithm); })
      .def_prop_ro("settings", &settings_of)
      .def_ro("threads", &Options::threads)
      .def_ro("class_weights", &Options::class_weights);
  pickle_with(
      options,
      [](const Options& self) {
        return std::tuple(name_of(self.algorithm), settings_of(self), self.class_weights);
      },
      [](Options& self, std::tuple<std::string, Settings, std::vector<double>> state) {
        auto& [algorithm, settings, class_weights] = state;
        construct(&self, algorithm, settings, std::move(class_weights));
      });
}

}  // namespace rosenblatt::python
