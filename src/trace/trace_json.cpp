// Writes a trace, or many runs, as JSON.
#include "rosenblatt/json_writer.hpp"
#include "trace/trace_data.hpp"

namespace rosenblatt {
namespace {

/// Top-level members get a line each, and so do the steps.
constexpr std::size_t line_depth = 2;

void write_settings(JsonWriter& json, const NamedRows& rows, const TraceOptions& options,
                    const std::optional<Separability>& verdict) {
  json.member("form", name_of(options.form))
      .member("order", options.order_name())
      .member("seed", options.seed)
      .member("eta", options.eta)
      .member("rows", rows.labels.size())
      .member("classes", rows.classes)
      .member("features", rows.feature_names());
  if (!verdict) return;
  json.member("verdict", name_of(verdict->verdict));
  if (verdict->verdict != Verdict::separable) return;
  json.member("radius", verdict->radius)
      .member("gamma", verdict->gamma)
      .member("novikoff_bound", verdict->novikoff_bound);
}

class JsonTraceWriter final : public TraceSink {
 public:
  explicit JsonTraceWriter(TraceOutput output) : output_(std::move(output)) {}

  void begin(const TraceSetup& setup, const TraceStep& /*start*/) override {
    rows_ = &setup.rows;
    write_settings(json_.begin_object(), setup.rows, setup.options, setup.separability);
    if (setup.options.form == Form::dual) {
      json_.key("gram").begin_array();
      for (std::size_t row = 0; row < rows_->labels.size(); ++row) {
        output_.write(json_.value(gram_row(rows_->data, row)).take_text());
      }
      json_.end_array();
    }
    json_.key("steps").begin_array();
  }

  void step(const TraceStep& step) override {
    json_.begin_object()
        .member("update", step.update)
        .member("step", step.step)
        .member("row", rows_->row_number(step.row));
    write_state(step);
    if (const auto& proof = step.proof) {
      json_.member("alignment", proof->alignment)
          .member("least_alignment", proof->least_alignment)
          .member("square_norm", proof->square_norm)
          .member("most_square_norm", proof->most_square_norm);
    }
    output_.write(json_.end_object().take_text());
  }

  void end(const TraceResult& result) override {
    json_.end_array();
    write_state(result.last);
    json_.member("updates", result.last.update)
        .member("visits", result.visits)
        .member("converged", result.converged())
        .member("stop_reason", name_of(result.stop_reason));
    if (result.stop_reason == StopReason::cycle) {
      json_.member("cycle_updates", result.cycle_updates);
    }
    output_.write(json_.end_object().finish());
  }

 private:
  void write_state(const TraceStep& step) {
    json_.member("weights", step.weights).member("bias", step.bias);
    if (!step.alpha.empty()) json_.member("alpha", step.alpha);
    json_.member("loss", step.loss).member("mistakes", step.mistakes);
  }

  TraceOutput output_;
  const NamedRows* rows_ = nullptr;
  JsonWriter json_{nullptr, line_depth};
};

}  // namespace

std::unique_ptr<TraceSink> json_trace_writer(TraceOutput output) {
  return std::make_unique<JsonTraceWriter>(std::move(output));
}

void write_runs_json(const NamedRows& rows, const Runs& runs, const TraceOutput& output) {
  JsonWriter json(nullptr, line_depth);
  write_settings(json.begin_object(), rows, runs.options, runs.separability);
  json.member("converged_runs", runs.converged_runs)
      .member("min_updates", runs.min_updates)
      .member("median_updates", runs.median_updates)
      .member("mean_updates", runs.mean_updates)
      .member("max_updates", runs.max_updates);
  json.key("hyperplanes").begin_array();
  for (const Runs::Hyperplane& found : runs.hyperplanes) {
    json.begin_object()
        .member("weights", found.weights)
        .member("bias", found.bias)
        .member("mistakes", found.mistakes)
        .member("runs", found.runs)
        .member("seed", found.seed);
    output.write(json.end_object().take_text());
  }
  json.end_array().key("runs").begin_array();
  for (const Runs::Run& run : runs.runs) {
    json.begin_object()
        .member("seed", run.seed)
        .member("updates", run.updates)
        .member("stop_reason", name_of(run.stop_reason))
        .member("hyperplane", run.hyperplane);
    output.write(json.end_object().take_text());
  }
  output.write(json.end_array().end_object().finish());
}

}  // namespace rosenblatt
