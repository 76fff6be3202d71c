// Writes a trace, or many runs, as the textbook's tables.
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "rosenblatt/text.hpp"
#include "trace/trace_data.hpp"
#include "trace/trace_words.hpp"

namespace rosenblatt {
namespace {

void write_gram(Document& document, const NamedRows& rows) {
  const std::size_t count = rows.labels.size();
  const std::size_t shown = std::min(count, most_written_values);
  document.paragraph(shown == count
                         ? "The Gram matrix, of the rows' products:"
                         : fmt::format("The Gram matrix's first {} rows and columns, of {} (JSON "
                                       "has all of it):",
                                       shown, grouped(count)));
  Cells header{"row"};
  for (std::size_t i = 0; i < shown; ++i) header.push_back(std::to_string(rows.row_number(i)));
  document.begin_table(header, std::string(header.size(), 'r'));
  for (std::size_t i = 0; i < shown; ++i) {
    Cells cells{header[i + 1]};
    for (const double product : gram_row(slice_rows(rows.data, 0, shown), i)) {
      cells.push_back(short_number(product));
    }
    document.row(std::move(cells));
  }
  document.end_table();
}

/// `w = Σ α y x = 2·(3, 3) - 5·(1, 1) = (1, 1)`.
std::string recovery_text(const NamedRows& rows, const TraceStep& last) {
  constexpr std::size_t most_terms = 4;
  std::string sum;
  std::size_t terms = 0;
  std::vector<double> values(last.weights.size());
  for (std::size_t row = 0; row < last.alpha.size(); ++row) {
    if (last.alpha[row] == 0 || ++terms > most_terms) continue;
    copy_row(rows.data, row, values);
    if (rows.labels[row] == 0) sum += sum.empty() ? "-" : " - ";
    if (rows.labels[row] == 1 && !sum.empty()) sum += " + ";
    sum += short_number(last.alpha[row]) + "·" + vector_text(values);
  }
  if (terms > most_terms) sum += fmt::format(" + … ({} rows)", grouped(terms));
  return fmt::format("w = Σ α·y·x = {} = {}.", terms == 0 ? "0" : sum, vector_text(last.weights));
}

/// The trace for a person to read.
class TableWriter final : public TraceSink {
 public:
  explicit TableWriter(const TraceOutput& output)
      : document_(make_document(output)), separability_call_(output.separability_call) {}

  void begin(const TraceSetup& setup, const TraceStep& start) override {
    columns_.emplace(setup);
    std::string opening = settings_text(setup.rows, setup.options);
    if (!has_short_line(setup.rows)) {
      opening += fmt::format(" CSV and JSON have all {} weights.", grouped(start.weights.size()));
    }
    document_->paragraph(opening);
    if (setup.options.form == Form::dual) write_gram(*document_, setup.rows);
    document_->begin_table(columns_->header, columns_->alignment);
    step(start);
  }

  void step(const TraceStep& step) override { document_->row(columns_->cells(step)); }

  void end(const TraceResult& result) override {
    const TraceSetup& setup = columns_->setup;
    const TraceStep& last = result.last;
    document_->end_table();
    if (setup.options.form == Form::dual) document_->paragraph(recovery_text(setup.rows, last));
    std::string closing = outcome_text(setup.rows, setup.options, result, separability_call_);
    if (result.converged() && has_short_line(setup.rows)) {
      closing += " The line is " + line_text(setup.rows, last.weights, last.bias) + ".";
    }
    document_->paragraph(closing);
    if (setup.separability) {
      const std::string made = " This run made " + grouped(last.update) + ".";
      document_->paragraph(bound_text(*setup.separability) + (setup.has_bound() ? made : ""));
    }
  }

 private:
  std::unique_ptr<Document> document_;
  std::string separability_call_;
  std::optional<TraceColumns> columns_;
};

void write_runs_table(const NamedRows& rows, const Runs& runs, const TraceOutput& output) {
  constexpr std::size_t most_hyperplanes = 10;
  const auto document = make_document(output);
  const std::size_t count = runs.runs.size();
  document->paragraph(settings_text(rows, runs.options));
  document->paragraph(fmt::format(
      "{}, with seeds {} to {}: {} converged. Updates: fewest {}, median {}, mean {}, most {}. {}",
      counted(count, "run"), runs.runs.front().seed, runs.runs.back().seed,
      runs.converged_runs == count ? "all" : grouped(runs.converged_runs), runs.min_updates,
      short_number(runs.median_updates), short_number(runs.mean_updates), runs.max_updates,
      fmt::format("They ended at {}{}:", counted(runs.hyperplanes.size(), "distinct hyperplane"),
                  runs.hyperplanes.size() > most_hyperplanes ? ", most often at these" : "")));

  Cells header{"runs", "first seed", weights_heading(rows), "b", "mistakes"};
  if (has_short_line(rows)) header.emplace_back("line");
  document->begin_table(header, std::string("rrlrrl", header.size()));
  for (std::size_t i = 0; i < std::min(runs.hyperplanes.size(), most_hyperplanes); ++i) {
    const Runs::Hyperplane& found = runs.hyperplanes[i];
    Cells cells{std::to_string(found.runs), std::to_string(found.seed), vector_text(found.weights),
                short_number(found.bias), std::to_string(found.mistakes)};
    if (has_short_line(rows)) cells.push_back(line_text(rows, found.weights, found.bias));
    document->row(std::move(cells));
  }
  document->end_table();
  if (runs.separability) document->paragraph(bound_text(*runs.separability));
  if (runs.converged_runs < count) {
    document->paragraph("The runs that did not converge met a cycle or a cap. " +
                        separability_advice(output.separability_call));
  }
}

}  // namespace

std::unique_ptr<TraceSink> trace_writer(TraceOutput output) {
  if (output.format == TraceFormat::csv) return csv_trace_writer(std::move(output));
  if (output.format == TraceFormat::json) return json_trace_writer(std::move(output));
  return std::make_unique<TableWriter>(output);
}

void write_runs(const NamedRows& rows, const Runs& runs, const TraceOutput& output) {
  if (output.format == TraceFormat::csv) {
    write_runs_csv(rows, runs, output);
  } else if (output.format == TraceFormat::json) {
    write_runs_json(rows, runs, output);
  } else {
    write_runs_table(rows, runs, output);
  }
}

}  // namespace rosenblatt
