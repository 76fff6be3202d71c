// `separable`: whether a hyperplane can split the classes.
#include <memory>
#include <optional>

#include "console.hpp"
#include "library_flags.hpp"
#include "paths.hpp"
#include "separable_report.hpp"

namespace rosenblatt::cli {
namespace {

struct SeparableSettings {
  Files data;
  ReadOptions reading;
  SeparabilityOptions search;
  std::string plot;
  bool pairs = false;
  bool json = false;
};

template <class Result>
void print(const SeparableSettings& settings, const Dataset& data, const Result& result) {
  Output output;
  if (settings.json) {
    write_verdict_json(data, result, output);
  } else {
    output.write(verdict_text(data, result));
  }
  output.commit();
}

void run(const SeparableSettings& settings) {
  if (settings.pairs && settings.reading.positive) {
    throw OptionError("--positive and --pairs ask different questions; give only one");
  }
  if (settings.plot == "-")
    throw OptionError("--plot needs a file: the verdict goes to standard output");
  check_paths({settings.plot}, settings.data, settings.reading);
  check_picture_path(settings.plot);
  std::optional<Output> picture;
  if (!settings.plot.empty()) picture.emplace(settings.plot);

  Console console;
  ReadOptions reading = settings.reading;
  reading.threads = settings.search.threads;
  const Dataset data = read_dataset(settings.data, reading, &console);
  const Examples examples{data.features.view(), data.labels.ids, data.weights};
  const std::size_t classes = data.labels.classes.size();
  if (classes > 2) {
    if (picture) throw OptionError("--plot shows two sides; choose one class with --positive");
    const auto result =
        class_separability(examples, classes, settings.pairs, settings.search, &console);
    console.clear();
    return print(settings, data, result);
  }
  const Separability result = separability(examples, 1, settings.search, &console);
  console.clear();
  if (picture && result.verdict == Verdict::undecided) {
    notice("an undecided verdict has no evidence to plot");
  } else if (picture) {
    picture->write(to_svg(verdict_figure(result, named_rows(data), {.threads = reading.threads})));
    picture->commit();
  }
  print(settings, data, result);
}

}  // namespace

Command separable_command() {
  auto settings = std::make_shared<SeparableSettings>();
  Command command{
      .name = "separable",
      .summary = "Tell whether a hyperplane can split the classes",
      .description =
          "The verdict comes with evidence that is checked against the input: the hyperplane of "
          "widest margin and the perceptron's convergence bound, or a few rows whose weighted "
          "means coincide. Several classes are each judged against the rest, and all jointly.",
      .examples = {"rosenblatt separable examples/book.csv",
                   "rosenblatt separable examples/xor.csv --json"},
      .run = [settings] { naming_the_file(settings->data, [&] { run(*settings); }); }};
  command.positional("DATA", settings->data, data_help);
  command.option("pairs", settings->pairs, "With several classes, also judge each pair");
  command.option("plot", settings->plot, "Draw the margin or the witness as SVG").shown_as("FILE");
  command
      .option("time_limit", settings->search.time_limit,
              "End the search after this long. By default the verdict takes the time that it "
              "needs, and the margin and γ get a further minute")
      .shown_as("SECONDS");
  command.option("memory_mb", settings->search.memory_mb,
                 "Most megabytes for the search's factorisation; 2048 by default");
  command.threads(settings->search.threads);
  command.json(settings->json);
  add_reading_flags(command, settings->reading);
  return command;
}

}  // namespace rosenblatt::cli
