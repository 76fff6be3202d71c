#include <cstdio>
#include <limits>
#include <memory>
#include <utility>

#include "applying.hpp"
#include "console.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/plot.hpp"
#include "rosenblatt/separability.hpp"
#include "train_report.hpp"

namespace rosenblatt::cli {
namespace {

/// Once Ctrl-C has been noticed, the checkpoint gets the time that it needs.
class CheckpointConsole : public Console {
 public:
  bool cancelled() override {
    if (!Console::cancelled()) return false;
    extend_grace();
    return true;
  }
};

/// One run of `train`, from the files to the outcome.
class Training {
 public:
  Training(const TrainSettings& settings, const Recipe& recipe)
      : settings_(settings), recipe_(recipe), reading_(settings.reading) {
    reading_.threads = recipe.options.threads;
  }

  Outcome run() {
    Outcome outcome = settings_.must_stream() ? streamed(Outcome::Mode::streamed) : where_it_fits();
    if (!settings_.test.empty()) {
      reading_.weight.reset();
      outcome.held_out = evaluate(outcome.trained.model, {settings_.test}, reading_, &console_);
    }
    return outcome;
  }

 private:
  Outcome where_it_fits() {
    const bool could_stream = can_stream(recipe_.options) && !settings_.holdout &&
                              !settings_.folds && can_reread(settings_.data);
    // With nothing to fall back on, there is no point in giving up early.
    const std::uint64_t memory = could_stream ? 0 : std::numeric_limits<std::uint64_t>::max();
    Outcome outcome;
    if (try_in_memory([&](Observer* watch) { outcome = in_memory(watch); }, console_, memory))
      return outcome;
    if (could_stream) return streamed(Outcome::Mode::too_large_for_memory);
    throw DataError(
        "out of memory; with --stream, the plain and averaged perceptrons train on any "
        "number of rows");
  }

  Outcome streamed(Outcome::Mode mode) {
    const std::string& checkpoint = settings_.streaming.checkpoint;
    CheckpointConsole patient;
    try {
      Streamed result = train_stream(settings_.data, reading_, recipe_, settings_.streaming,
                                     checkpoint.empty() ? &console_ : &patient);
      return {std::move(result.trained), result.notes, result.notes.rows,
              std::move(result.confusion), mode};
    } catch (const Interrupted&) {
      if (checkpoint.empty()) throw;
      throw Error("interrupted; the same command with --resume goes on from " + checkpoint);
    }
  }

  Outcome in_memory(Observer* watch) {
    if (recipe_.from != nullptr) {
      return measured(read_dataset_for_model(*recipe_.from, settings_.data, reading_,
                                             LabelUse::require, watch));
    }
    Table table(settings_.data, reading_, watch);
    if (settings_.holdout) return with_holdout(std::move(table));
    if (settings_.folds) return with_folds(std::move(table));
    return measured(std::move(table).encode());
  }

  Outcome with_holdout(Table table) {
    const Split split =
        stratified_split(table.labels().ids, *settings_.holdout, recipe_.options.seed);

    const Dataset data = std::move(table).encode(split.training);
    Outcome outcome = measured(data, split.training);
    outcome.held_out = {.classes = data.labels.classes};
    outcome.held_out->confusion.add(outcome.trained.model,
                                    {data.features.view(), data.labels.ids, {}, split.held_out},
                                    reading_.threads);
    return outcome;
  }

  Outcome with_folds(Table table) {
    CrossValidation folds = cross_validate(
        table, *settings_.folds, recipe_.options.seed,
        [this](const Dataset& data, std::span<const RowIndex> rows) {
          return fit(data, rows).model;
        },
        reading_.threads);
    Outcome outcome = measured(std::move(table).encode());
    outcome.held_out = {static_cast<Metrics&&>(folds), outcome.trained.model.classes};
    outcome.fold_accuracies = std::move(folds.fold_accuracies);
    return outcome;
  }

  Outcome measured(const Dataset& data, std::span<const RowIndex> rows = {}) {
    const Examples examples{data.features.view(), data.labels.ids, {}, rows};
    Outcome outcome{fit(data, rows), data.notes, examples.size()};
    outcome.training.add(outcome.trained.model, examples, reading_.threads);
    return outcome;
  }

  Trained fit(const Dataset& data, std::span<const RowIndex> rows) {
    try {
      Trained trained = recipe_.train(data, rows, &console_);
      if (trained.report.stop_reason == StopReason::interrupted) throw Interrupted();
      console_.clear();
      return trained;
    } catch (const NotSeparable& error) {
      std::vector<std::size_t> numbers;
      for (const WitnessRow& row : error.evidence().witness)
        numbers.push_back(data.input_row(row.row) + 1);
      throw DataError(error.describe(numbers));
    }
  }

  const TrainSettings& settings_;
  const Recipe& recipe_;
  ReadOptions reading_;
  Console console_;
};

void run(const TrainSettings& settings) {
  settings.check();
  std::optional<Model> earlier;
  if (!settings.from.empty()) earlier = load_model(settings.from);
  const Recipe recipe = settings.recipe(earlier ? &*earlier : nullptr);
  // A path that cannot be used should fail now, not after the training.
  std::optional<Output> model_file;
  std::optional<Output> plot_file;
  if (!settings.output.empty()) model_file.emplace(settings.output);
  if (!settings.plot.empty()) plot_file.emplace(settings.plot);
  if (!settings.test.empty()) check_readable(settings.test);

  const Outcome outcome =
      naming_the_file(settings.data, [&] { return Training(settings, recipe).run(); });
  if (model_file) write_model(outcome.trained.model, *model_file);
  if (plot_file) plot_file->write(to_svg(learning_curve(outcome.trained.report.history)));
  if (Console().cancelled()) throw Interrupted();
  if (model_file) model_file->commit();
  if (plot_file) plot_file->commit();

  if (settings.output == "-" || settings.plot == "-") {
    write_standard_error(report_text(settings, outcome));
    return;
  }
  Output output;
  if (settings.json) {
    write_report_json(settings, outcome, output);
  } else {
    output.write(report_text(settings, outcome));
  }
  output.commit();
}

}  // namespace

Command train_command() {
  auto settings = std::make_shared<TrainSettings>();
  Command command{
      .name = "train",
      .summary = "Train a classifier on a table or LIBSVM file",
      .description =
          "With no options it trains the averaged perceptron, which needs no scaling or tuning. "
          "The "
          "report says what was read, why training stopped, and how accurate the model is.",
      .examples = {"rosenblatt train examples/plants.csv --cv 5 -o model.json",
                   "rosenblatt train examples/book.csv --algorithm plain --order cyclic"},
      .run = [settings] { run(*settings); }};
  settings->add_to(command);
  return command;
}

}  // namespace rosenblatt::cli
