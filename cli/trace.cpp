// `trace`: every update of the textbook's perceptron.
#include "rosenblatt/trace.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>

#include "command.hpp"
#include "console.hpp"
#include "library_flags.hpp"
#include "paths.hpp"
#include "rosenblatt/output.hpp"
#include "rosenblatt/text_table.hpp"
#include "rosenblatt/trace_output.hpp"

namespace rosenblatt::cli {
namespace {

struct TraceSettings {
  std::string data;
  std::string output = "-";
  std::string html;
  std::string plot;
  std::optional<TraceFormat> format;
  bool json = false;
  std::optional<std::uint64_t> runs;
  std::optional<Order> order;
  TraceOptions trace;
  ReadOptions reading;
};

/// The format that was asked for, or else the one that the output's name implies.
TraceFormat format_of(const TraceSettings& settings) {
  if (settings.json && settings.format.value_or(TraceFormat::json) != TraceFormat::json) {
    throw OptionError("--json and --format ask for different formats");
  }
  if (settings.json) return TraceFormat::json;
  if (settings.format) return *settings.format;
  constexpr std::array endings{
      std::pair{".csv", TraceFormat::csv}, std::pair{".md", TraceFormat::markdown},
      std::pair{".tex", TraceFormat::latex}, std::pair{".json", TraceFormat::json}};
  for (const auto& [ending, format] : endings) {
    if (settings.output.ends_with(ending)) return format;
  }
  return TraceFormat::text;
}

bool is_trace(std::string_view start) {
  constexpr std::array openings{"Primal form, ", "Dual form, ", "update,row,y,",
                                "seed,updates,stop_reason,", "{\n  \"form\": "};
  return std::ranges::any_of(openings, [&](const char* text) { return start.starts_with(text); });
}

void check_usage(const TraceSettings& settings) {
  if (settings.order && !settings.trace.sequence.empty()) {
    throw OptionError("--sequence names the rows itself, so leave out --order");
  }
  if (settings.runs && !(settings.html.empty() && settings.plot.empty())) {
    throw OptionError("--html and --plot show one run; pick it with --seed in place of --runs");
  }
  const Files outputs{settings.output, settings.html, settings.plot};
  if (std::ranges::count(outputs, "-") > 1) {
    throw OptionError("only one result can go to standard output; name a file for the others");
  }
  check_paths(outputs, {settings.data}, settings.reading);
  check_result_path(settings.output, "a trace", is_trace);
  check_page_path(settings.html);
  check_picture_path(settings.plot);
}

Dataset read_two_classes(const TraceSettings& settings, Console& console) {
  ReadOptions reading = settings.reading;
  reading.threads = settings.trace.threads;
  Dataset dataset = read_dataset({settings.data}, reading, &console);
  console.clear();
  for (const std::string& remark : remarks(dataset.notes)) notice(remark);
  if (dataset.labels.classes.size() > 2) {
    throw DataError("a trace needs two classes, but the labels are " +
                        listed(dataset.labels.classes) +
                        "; set one against the rest with --positive, or check --label",
                    {settings.data});
  }
  return dataset;
}

void run(const TraceSettings& settings) {
  check_usage(settings);
  Output table(settings.output);
  std::optional<Output> page;
  std::optional<Output> picture;
  if (!settings.html.empty()) page.emplace(settings.html);
  if (!settings.plot.empty()) picture.emplace(settings.plot);
  const TraceOutput output{format_of(settings), [&](std::string_view text) { table.write(text); },
                           separable_call({settings.data}, settings.reading)};

  Console console;
  const Dataset dataset = read_two_classes(settings, console);
  const NamedRows rows = named_rows(dataset);
  TraceOptions options = settings.trace;
  options.order = settings.order.value_or(options.order);
  if (settings.runs) {
    const Runs runs = trace_runs(rows, options, *settings.runs, &console);
    console.clear();
    write_runs(rows, runs, output);
    table.commit();
    return;
  }

  Figure figure;
  const auto writer = trace_writer(output);
  const auto player = trace_player({.write = [&](std::string_view text) { page->write(text); },
                                    .separability_call = output.separability_call});
  const auto painter = trace_painter(figure);
  std::vector sinks{writer.get()};
  if (page) sinks.push_back(player.get());
  if (picture) sinks.push_back(painter.get());
  const TraceResult result = trace(rows, options, sinks, &console);
  console.clear();

  if (picture) {
    picture->write(to_svg(figure));
    picture->commit();
  }
  if (page) page->commit();
  table.commit();
  const bool outcome_shown = settings.output == "-" && output.format != TraceFormat::csv &&
                             output.format != TraceFormat::json;
  if (!result.converged() && !outcome_shown) {
    notice(outcome_text(rows, options, result, output.separability_call));
  }
}

}  // namespace

Command trace_command() {
  auto settings = std::make_shared<TraceSettings>();
  Command command{
      .name = "trace",
      .summary = "Show every update of the textbook's perceptron",
      .description =
          "Runs the plain perceptron on two classes with the settings of Li Hang's book: no "
          "scaling, a zero start, a learning rate of 1, and a new scan from the first row after "
          "each update. It always ends: on convergence, on a repeated state, or at a cap.",
      .examples = {"rosenblatt trace examples/book.csv",
                   "rosenblatt trace examples/book.csv --form dual --bound",
                   "rosenblatt trace examples/book.csv --sequence 1,3,3,3,2,3,3,3,1,3,3",
                   "rosenblatt trace examples/xor.csv --order cyclic --html xor.html"},
      .run = [settings] { run(*settings); }};
  TraceOptions& trace = settings->trace;
  command.positional("DATA", settings->data, "A table or LIBSVM file with two classes");
  command.option("form", trace.form, "Keep w, or one weight for each row; primal by default");
  command.option("order", settings->order, "Order in which rows are taken; restart by default");
  command.option("sequence", trace.sequence, "Update on exactly these rows, counted from 1");
  command.option("permute", trace.permute, "Arrange the rows at random, once, before the run");
  command.option("seed", trace.seed, "Seed of a random order; 0 by default");
  command.option("eta", trace.eta, "Learning rate; 1 by default");
  command.option("init_w", trace.init_w, "Weights to start from");
  command.option("init_b", trace.init_b, "Bias to start from");
  command.option("max_updates", trace.max_updates,
                 "Stop after this many updates; " + std::to_string(TraceOptions::default_cap) +
                     " if no cap is given");
  command.option("max_steps", trace.max_steps, "Stop after this many steps, of one row each");
  command.option("bound", trace.bound, "Show Novikoff's bound, and its proof at each update");
  command.option("runs", settings->runs, "Repeat under this many seeds, and sum up the results");
  command.threads(trace.threads);

  command.group = "Output";
  command.output(settings->output,
                 "Write the table here; .csv, .md, .tex or .json sets its format");
  command.option("format", settings->format, "Format of the table");
  command.json(settings->json);
  command.option("html", settings->html, "Write a page that plays the run").shown_as("FILE");
  command.option("plot", settings->plot, "Draw the last update as SVG").shown_as("FILE");
  add_reading_flags(command, settings->reading);
  return command;
}

}  // namespace rosenblatt::cli
