// Scores and labels, from a whole model or from weights alone, into arrays that NumPy made.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>

#include "rosenblatt/columns.hpp"
#include "signals.hpp"
#include "weights.hpp"

namespace rosenblatt::python {
namespace {

using namespace nb::literals;

template <class T>
using Columns = std::vector<Vector<T>>;

std::size_t rows_in(const Matrix& rows) { return row_count(rows.view()); }

template <class T>
std::size_t rows_in(const Columns<T>& columns) {
  return columns.at(0).size();
}

void apply_to(const LinearView& rule, const Matrix& rows, Outputs out, unsigned threads) {
  // To give up the GIL and take it back would cost more than a few rows do.
  std::optional<WithoutGil> released;
  if (value_count(rows.view()) * rule.bias.size() > 4096) released.emplace();
  apply(rule, rows.view(), out, threads);
}

template <class T>
void apply_to(const LinearView& rule, const Columns<T>& columns, Outputs out, unsigned threads) {
  std::vector<const T*> starts;
  for (const Vector<T>& column : columns) {
    if (column.size() != rows_in(columns)) throw DataError("the columns differ in length");
    starts.push_back(column.data());
  }
  const WithoutGil released;
  apply(rule, ColumnsView<T>{starts, rows_in(columns)}, out, threads);
}

/// A row can cost a kernel or voted model a millisecond, so it works in slices, open to Ctrl-C.
void apply_to(const Model& model, const Matrix& rows, Outputs out, unsigned threads) {
  using Clock = std::chrono::steady_clock;
  const std::size_t hyperplanes = hyperplane_count(model.classes.size());
  // A slice always has the right size, so the library could not tell.
  if (!out.scores.empty() && out.scores.size() != rows_in(rows) * hyperplanes) {
    throw nb::value_error("classes_ does not hold as many classes as the model has");
  }
  const bool is_slow = std::holds_alternative<KernelRule>(model.rule) ||
                       std::holds_alternative<VotedRule>(model.rule);
  std::size_t slice = is_slow ? 1024 : rows_in(rows);
  // Checked whole, so that a fault is reported by its row in the input.
  if (rows_in(rows) > slice) check_values(rows.view());
  for (std::size_t first = 0; first < rows_in(rows);) {
    const std::size_t count = std::min(slice, rows_in(rows) - first);
    const auto start = Clock::now();
    {
      const WithoutGil released;
      apply(model, slice_rows(rows.view(), first, count), out.slice(first, count, hyperplanes),
            threads);
    }
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (Clock::now() - start < std::chrono::milliseconds(100)) slice *= 4;
    first += count;
  }
}

/// The memory of a contiguous array of any type that holds no Python objects.
class Bytes {
 public:
  Bytes(nb::handle array, int access) {
    if (PyObject_GetBuffer(array.ptr(), &buffer_, access) != 0) throw nb::python_error();
  }
  ~Bytes() { PyBuffer_Release(&buffer_); }
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;

  [[nodiscard]] std::size_t item_size() const { return static_cast<std::size_t>(buffer_.itemsize); }
  [[nodiscard]] std::span<std::byte> all() const {
    return {static_cast<std::byte*>(buffer_.buf), static_cast<std::size_t>(buffer_.len)};
  }

 private:
  Py_buffer buffer_{};
};

template <class Rule, class Source>
void write_labels(const Rule& rule, const Source& rows, nb::handle classes, nb::handle out,
                  unsigned threads) {
  const Bytes from(classes, PyBUF_CONTIG_RO);
  const Bytes to(out, PyBUF_CONTIG);
  apply_to(rule, rows, {.labels = {from.item_size(), from.all(), to.all()}}, threads);
}

template <class Source>
void bind_linear(nb::module_& module) {
  module.def(
      "linear_scores",
      [](const Grid& weights, const Vector<double>& bias, const Source& rows,
         const Out<double>& out, unsigned threads) {
        apply_to(view_of(weights, bias), rows, {.scores = span_of(out)}, threads);
      },
      "weights"_a, "bias"_a, "rows"_a.noconvert(), "out"_a.noconvert(), "threads"_a);
  module.def(
      "linear_labels",
      [](const Grid& weights, const Vector<double>& bias, const Source& rows, nb::handle classes,
         nb::handle out,
         unsigned threads) { write_labels(view_of(weights, bias), rows, classes, out, threads); },
      "weights"_a, "bias"_a, "rows"_a.noconvert(), "classes"_a, "out"_a, "threads"_a);
}

}  // namespace

void bind_prediction(nb::module_& module, nb::class_<Model>& model) {
  bind_linear<Matrix>(module);
  bind_linear<Columns<double>>(module);
  bind_linear<Columns<float>>(module);
  model.def(
      "scores",
      [](const Model& self, const Matrix& rows, const Out<double>& out, unsigned threads) {
        apply_to(self, rows, {.scores = span_of(out)}, threads);
      },
      "rows"_a, "out"_a.noconvert(), "threads"_a);
  model.def(
      "probabilities",
      [](const Model& self, const Matrix& rows, const Out<double>& out, unsigned threads) {
        if (out.size() != rows_in(rows) * self.classes.size())
          throw nb::value_error("classes_ does not hold as many classes as the model has");
        apply_to(self, rows, {.probabilities = span_of(out)}, threads);
      },
      "rows"_a, "out"_a.noconvert(), "threads"_a);
  model.def_prop_rw(
      "threshold", [](const Model& self) { return self.threshold; },
      [](Model& self, std::optional<double> probability) {
        if (probability) set_threshold(self, *probability);
        self.threshold = probability;
      },
      nb::for_setter("probability"_a.none()));
  module.def(
      "probability",
      [](double log_odds) {
        std::array<double, 2> both{};
        to_probabilities({.offsets = {0}}, {&log_odds, 1}, both);
        return both[1];
      },
      "log_odds"_a);
  module.def("check_threshold", &check_threshold, "probability"_a, "classes"_a);
  model.def("labels", &write_labels<Model, Matrix>, "rows"_a, "classes"_a, "out"_a, "threads"_a);
}

}  // namespace rosenblatt::python
