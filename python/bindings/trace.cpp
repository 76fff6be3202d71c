#include "rosenblatt/trace.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <numeric>

#include "arrays.hpp"
#include "named_rows.hpp"
#include "rosenblatt/trace_output.hpp"
#include "signals.hpp"
#include "vector_history.hpp"

namespace rosenblatt::python {
namespace {

constexpr const char* separability_call = "rosenblatt.separability(X, y)";

/// Keeps every step, and the start, in tables that Python takes over.
class Recorder final : public TraceSink {
 public:
  void begin(const TraceSetup& setup, const TraceStep& start) override {
    separability_ = setup.separability;
    step(start);
  }

  void step(const TraceStep& step) override {
    counts_.insert(counts_.end(), {step.step, step.row, step.mistakes});
    weights_.append(step.weights);
    alpha_.append(step.alpha);
    figures_.insert(figures_.end(), {step.bias, step.loss});
    if (const auto& proof = step.proof) {
      figures_.insert(figures_.end(), {proof->alignment, proof->least_alignment, proof->square_norm,
                                       proof->most_square_norm});
    }
  }

  void end(const TraceResult& /*result*/) override {}

  nb::dict take(const OwnedRows& rows, const TraceOptions& options, const TraceResult& result) {
    const std::size_t states = result.last.update + 1;
    const auto table = [&](auto& values) {
      const std::size_t width = values.size() / states;
      return to_array(std::move(values), {states, width});
    };
    nb::dict out;
    out["form"] = name_of(options.form);
    out["order"] = options.order_name();
    out["rows"] = rows.labels.size();
    out["classes"] = rows.classes;
    out["features"] = rows.named().feature_names();
    if (separability_) out["verdict"] = name_of(separability_->verdict);
    if (result.last.proof) {
      out["radius"] = separability_->radius;
      out["gamma"] = separability_->gamma;
      out["novikoff_bound"] = separability_->novikoff_bound;
    }
    out["counts"] = table(counts_);
    out["weights"] = std::move(weights_);
    out["alpha"] = std::move(alpha_);
    out["figures"] = table(figures_);
    out["visits"] = result.visits;
    out["stop_reason"] = name_of(result.stop_reason);
    out["cycle_updates"] = result.cycle_updates;
    return out;
  }

 private:
  std::optional<Separability> separability_;
  std::vector<std::uint64_t> counts_;
  VectorHistory weights_;
  VectorHistory alpha_;
  std::vector<double> figures_;
};

TraceResult trace_into(TraceSink& sink, const OwnedRows& rows, const TraceOptions& options) {
  return interruptibly([&](Observer* observer) {
    return trace(rows.named(), options, std::array{&sink}, observer);
  });
}

TraceOutput output_into(std::string& text, std::string_view format) {
  return {from_name<TraceFormat>("format", format), [&](std::string_view more) { text += more; },
          separability_call};
}

OwnedRows copy_of(const OwnedRows& rows) {
  check_values(rows.matrix.view());
  std::vector<RowIndex> all(row_count(rows.matrix.view()));
  std::iota(all.begin(), all.end(), RowIndex{0});
  return {take_rows(rows.matrix.view(), all), rows.labels, rows.classes, rows.features};
}

Array<double> gram_matrix(const OwnedRows& rows) {
  const std::size_t count = rows.labels.size();
  std::vector<double> products = interruptibly([&](Observer* observer) {
    std::vector<double> so_far;
    so_far.reserve(count * count);
    for (std::size_t row = 0; row < count && !observer->cancelled(); ++row) {
      const std::vector<double> more = gram_row(rows.matrix.view(), row);
      so_far.insert(so_far.end(), more.begin(), more.end());
    }
    return so_far;
  });
  return to_array(std::move(products), {count, count});
}

void bind_inputs(nb::module_& module) {
  nb::class_<OwnedRows>(module, "NamedRows")
      .def("__init__",
           [](OwnedRows* self, const Matrix& matrix, const Vector<ClassId>& labels,
              std::vector<std::string> classes, std::vector<std::string> features) {
             const auto ids = span_of(labels);
             new (self) OwnedRows{
                 matrix, {ids.begin(), ids.end()}, std::move(classes), std::move(features)};
           })
      .def("copy", &copy_of)
      .def("gram", &gram_matrix);

  nb::class_<TraceOptions>(module, "TraceOptions")
      .def("__init__",
           [](TraceOptions* self, std::string_view form, std::string_view order) {
             new (self)
                 TraceOptions{from_name<Form>("form", form), from_name<Order>("order", order)};
           })
      .def_rw("seed", &TraceOptions::seed)
      .def_rw("permute", &TraceOptions::permute)
      .def_rw("sequence", &TraceOptions::sequence)
      .def_rw("eta", &TraceOptions::eta)
      .def_rw("init_w", &TraceOptions::init_w)
      .def_rw("init_b", &TraceOptions::init_b)
      .def_rw("max_updates", &TraceOptions::max_updates)
      .def_rw("max_steps", &TraceOptions::max_steps)
      .def_rw("bound", &TraceOptions::bound)
      .def_rw("threads", &TraceOptions::threads);
}

}  // namespace

void bind_trace(nb::module_& module) {
  bind_inputs(module);
  nb::class_<VectorHistory>(module, "VectorHistory")
      .def_prop_ro("width", &VectorHistory::width)
      .def("states", &VectorHistory::states);
  module.def("record_trace", [](const OwnedRows& rows, const TraceOptions& options) {
    Recorder recorder;
    return recorder.take(rows, options, trace_into(recorder, rows, options));
  });
  module.def("trace_text",
             [](const OwnedRows& rows, const TraceOptions& options, std::string_view format) {
               std::string text;
               trace_into(*trace_writer(output_into(text, format)), rows, options);
               return text;
             });
  module.def("trace_page", [](const OwnedRows& rows, const TraceOptions& options) {
    std::string text;
    trace_into(*trace_player(output_into(text, "html")), rows, options);
    return text;
  });
  module.def("trace_figure", [](const OwnedRows& rows, const TraceOptions& options,
                                std::optional<std::uint64_t> update) {
    Figure figure;
    trace_into(*trace_painter(figure, update), rows, options);
    return figure;
  });

  nb::class_<Runs>(module, "Runs")
      .def("__init__",
           [](Runs* self, const OwnedRows& rows, const TraceOptions& options, std::uint64_t count) {
             new (self) Runs(interruptibly([&](Observer* observer) {
               return trace_runs(rows.named(), options, count, observer);
             }));
           })
      .def("text", [](const Runs& runs, const OwnedRows& rows, std::string_view format) {
        std::string text;
        write_runs(rows.named(), runs, output_into(text, format));
        return text;
      });
}

}  // namespace rosenblatt::python
