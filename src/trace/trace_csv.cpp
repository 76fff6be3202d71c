// Writes a trace, or many runs, as CSV.
#include <fmt/format.h>

#include <array>

#include "rosenblatt/text.hpp"
#include "trace/trace_data.hpp"

namespace rosenblatt {
namespace {

std::string weight_headings(const NamedRows& rows) {
  std::string text;
  for (std::size_t j = 0; j < column_count(rows.data); ++j) {
    text.append(",").append(csv_cell(fmt::format("w_{}", rows.feature_name(j))));
  }
  return text + ",b";
}

void append_cells(std::string& line, std::span<const double> values) {
  for (const double value : values) append_exact(line += ',', value + 0.0);
}

/// One line for each update.
class CsvWriter final : public TraceSink {
 public:
  explicit CsvWriter(TraceOutput output) : output_(std::move(output)) {}

  void begin(const TraceSetup& setup, const TraceStep& start) override {
    rows_ = &setup.rows;
    line_ = "update,row,y" + weight_headings(*rows_) + ",loss,mistakes";
    for (std::size_t row = 0; row < start.alpha.size(); ++row) {
      line_ += fmt::format(",alpha_{}", rows_->row_number(row));
    }
    if (setup.has_bound()) line_ += ",alignment,least_alignment,square_norm,most_square_norm";
    output_.write(line_ += '\n');
  }

  void step(const TraceStep& step) override {
    line_ = fmt::format("{},{},{}", step.update, rows_->row_number(step.row),
                        rows_->labels[step.row] == 1 ? "1" : "-1");
    append_cells(line_, step.weights);
    append_cells(line_, std::array{step.bias, step.loss});
    line_.append(",").append(std::to_string(step.mistakes));
    append_cells(line_, step.alpha);
    if (const auto& proof = step.proof) {
      append_cells(line_, std::array{proof->alignment, proof->least_alignment, proof->square_norm,
                                     proof->most_square_norm});
    }
    output_.write(line_ += '\n');
  }

  void end(const TraceResult& /*result*/) override {}

 private:
  TraceOutput output_;
  const NamedRows* rows_ = nullptr;
  std::string line_;
};

}  // namespace

std::unique_ptr<TraceSink> csv_trace_writer(TraceOutput output) {
  return std::make_unique<CsvWriter>(std::move(output));
}

void write_runs_csv(const NamedRows& rows, const Runs& runs, const TraceOutput& output) {
  output.write("seed,updates,stop_reason" + weight_headings(rows) + ",mistakes\n");
  for (const Runs::Run& run : runs.runs) {
    const Runs::Hyperplane& found = runs.hyperplanes[run.hyperplane];
    std::string line = fmt::format("{},{},{}", run.seed, run.updates, name_of(run.stop_reason));
    append_cells(line, found.weights);
    append_cells(line, {&found.bias, 1});
    output.write(fmt::format("{},{}\n", line, found.mistakes));
  }
}

}  // namespace rosenblatt
