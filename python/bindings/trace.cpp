// Traces: running one, and its tables, pictures and player.

#include "rosenblatt/trace.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <array>

#include "arrays.hpp"
#include "rosenblatt/trace_output.hpp"
#include "signals.hpp"
#include "steps.hpp"

namespace rosenblatt::python {
namespace {

using namespace nb::literals;

constexpr const char* separability_call = "rosenblatt.separability(X, y)";

class Recorder final : public TraceSink {
 public:
  void begin(const TraceSetup& setup, const TraceStep& start) override {
    separability_ = setup.separability;
    history_.append(start);
  }

  void step(const TraceStep& step) override { history_.append(step); }
  void end(const TraceResult& /*result*/) override {}

  /// The history, and the attributes of `Trace` that the library knows.
  auto take(const OwnedRows& rows, const TraceOptions& options, const TraceResult& result) {
    nb::typed<nb::dict, nb::str, nb::any> out;
    out["form"] = name_of(options.form);
    out["order"] = options.order_name();
    out["seed"] = options.seed;
    out["eta"] = options.eta;
    out["rows"] = rows.labels.size();
    out["classes"] = rows.classes;
    out["features"] = rows.named().feature_names();
    if (separability_) out["verdict"] = name_of(separability_->verdict);
    if (result.last.proof) {
      out["radius"] = separability_->radius;
      out["gamma"] = separability_->gamma;
      out["novikoff_bound"] = separability_->novikoff_bound;
    }
    out["updates"] = result.last.update;
    out["visits"] = result.visits;
    out["converged"] = result.converged();
    out["stop_reason"] = name_of(result.stop_reason);
    out["cycle_updates"] = result.cycle_updates;
    return std::pair(std::move(history_), out);
  }

 private:
  std::optional<Separability> separability_;
  StepHistory history_;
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
      .def("gram", &gram_matrix);

  using Cap = std::optional<std::uint64_t>;
  nb::class_<TraceOptions>(module, "TraceOptions")
      .def(
          "__init__",
          [](TraceOptions* self, std::string_view form, std::string_view order, std::uint64_t seed,
             bool permute, std::vector<std::uint64_t> sequence, double eta,
             std::vector<double> init_w, double init_b, Cap max_updates, Cap max_steps, bool bound,
             unsigned threads) {
            new (self) TraceOptions{from_name<Form>("form", form),
                                    from_name<Order>("order", order),
                                    seed,
                                    permute,
                                    std::move(sequence),
                                    eta,
                                    std::move(init_w),
                                    init_b,
                                    max_updates,
                                    max_steps,
                                    bound,
                                    threads};
          },
          "form"_a, "order"_a, "seed"_a, "permute"_a, "sequence"_a, "eta"_a, "init_w"_a, "init_b"_a,
          "max_updates"_a.none(), "max_steps"_a.none(), "bound"_a, "threads"_a);
}

}  // namespace

void bind_trace(nb::module_& module) {
  bind_inputs(module);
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
