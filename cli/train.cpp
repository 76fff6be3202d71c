// `train`: reads the data, trains, measures, and saves the model.
#include <limits>
#include <memory>
#include <utility>

#include "console.hpp"
#include "paths.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/plot.hpp"
#include "rosenblatt/predict.hpp"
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

bool rereadable(Files files, const ReadOptions& reading) {
  if (reading.labels) files.push_back(*reading.labels);
  return can_reread(files);
}

/// A voted model, or one of the linear kernel, scores a row in time that grows with the training
/// rows, though it learns from one in constant time. So a large one is judged on a sample of
/// them, which this returns. It returns none if all can be judged.
std::vector<RowIndex> rows_to_judge(const Trained& trained, const Examples& examples) {
  const Options& options = trained.model.options;
  if (options.algorithm != Algorithm::voted &&
      (options.algorithm != Algorithm::kernel || options.kernel != Kernel::linear)) {
    return {};
  }
  constexpr std::size_t sample_rows = 2000;
  constexpr std::uint64_t most_rows_times_updates = 200'000'000;
  if (examples.size() <= 2 * sample_rows ||
      trained.report.updates <= most_rows_times_updates / examples.size()) {
    return {};
  }
  std::vector<ClassId> labels(examples.size());
  for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = examples.labels[examples.row(i)];
  const double share = sample_rows / static_cast<double>(labels.size());
  std::vector<RowIndex> sample = stratified_split(labels, share, options.seed).held_out;
  for (RowIndex& row : sample) row = examples.row(row);
  return sample;
}

/// One run of `train`, from the files to the outcome.
class Training {
 public:
  Training(const TrainSettings& settings, const Recipe& recipe)
      : settings_(settings), recipe_(recipe), reading_(settings.reading) {
    reading_.threads = recipe.options.threads;
    reading_.keep_blanks = recipe.options.algorithm == Algorithm::automatic;
  }

  Outcome run() {
    return settings_.must_stream() ? streamed(Outcome::Mode::streamed) : where_it_fits();
  }

  Evaluation test(const Model& model) {
    return evaluate(model, {settings_.test}, test_reading(), &console_);
  }

 private:
  [[nodiscard]] ReadOptions test_reading() const {
    ReadOptions reading = reading_;
    reading.weight.reset();
    reading.labels.reset();
    if (!settings_.test_labels.empty()) reading.labels = settings_.test_labels;
    return reading;
  }

  /// Finds what would fail after the training, once its columns and classes are known.
  void check_before_training(const Model& untrained) {
    if (settings_.threshold) check_threshold(*settings_.threshold, untrained.classes.size());
    // A pipe can be read only once.
    if (settings_.test.empty() || !rereadable({settings_.test}, test_reading())) return;
    struct ColumnsFit {};
    try {
      read_for_model(untrained, {settings_.test}, test_reading(), LabelUse::require,
                     [](const Encoded& /*first*/) { throw ColumnsFit{}; });
    } catch (const ColumnsFit&) {
      return;
    }
  }

  void check_before_training(const Dataset& data) {
    check_before_training({.classes = data.labels.classes,
                           .features = column_count(data.features.view()),
                           .schema = data.schema});
  }

  /// The option's, or else that of the model to go on from, while there are two classes.
  void give_threshold(Model& model) const {
    if (settings_.threshold) {
      set_threshold(model, *settings_.threshold);
    } else if (recipe_.from != nullptr && recipe_.from->threshold &&
               model.classes == recipe_.from->classes && model.calibration) {
      set_threshold(model, *recipe_.from->threshold);
    }
  }

  Outcome where_it_fits() {
    const bool could_stream = can_stream(recipe_.options) && !settings_.holdout &&
                              !settings_.folds && rereadable(settings_.data, reading_);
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
    StreamOptions streaming = settings_.streaming;
    streaming.before_training = [this](const Model& untrained) {
      check_before_training(untrained);
    };
    try {
      Streamed result = train_stream(settings_.data, reading_, recipe_, streaming,
                                     checkpoint.empty() ? &console_ : &patient);
      give_threshold(result.trained.model);
      return {std::move(result.trained), result.notes, result.notes.rows,
              std::move(result.confusion), mode};
    } catch (const Interrupted&) {
      if (checkpoint.empty()) throw;
      throw Error("interrupted; the same command with --resume goes on from " + checkpoint);
    }
  }

  Outcome in_memory(Observer* watch) {
    if (recipe_.from != nullptr) {
      return measured(read_dataset_extending(*recipe_.from, settings_.data, reading_,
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
    outcome.held_out->add(outcome.trained.model,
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
    Examples examples{data.features.view(), data.labels.ids, {}, rows};
    Outcome outcome{fit(data, rows), data.notes, examples.size()};
    const std::vector<RowIndex> sample = rows_to_judge(outcome.trained, examples);
    if (!sample.empty()) examples.subset = sample;
    outcome.training.add(outcome.trained.model, examples, reading_.threads);
    if (!settings_.report.empty() && settings_.test.empty() && !settings_.holdout &&
        !settings_.folds && !held_out_metrics(outcome.trained)) {
      outcome.on_training_rows.emplace().add(outcome.trained.model, examples, reading_.threads);
    }
    return outcome;
  }

  Trained fit(const Dataset& data, std::span<const RowIndex> rows) {
    check_before_training(data);
    try {
      Trained trained = recipe_.train(data, rows, &console_);
      if (trained.report.stop_reason == StopReason::interrupted) throw Interrupted();
      give_threshold(trained.model);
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

/// The files that `train` writes. They are opened first, so that a bad path fails before training.
struct TrainOutputs {
  std::optional<Output> model;
  std::optional<Output> plot;
  std::optional<Output> page;

  explicit TrainOutputs(const TrainSettings& settings) {
    if (!settings.output.empty()) model.emplace(settings.output);
    if (!settings.plot.empty()) plot.emplace(settings.plot);
    if (!settings.report.empty()) page.emplace(settings.report);
  }
};

void print_report(const TrainSettings& settings, const Outcome& outcome) {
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

void run(const TrainSettings& settings) {
  settings.check();
  std::optional<Model> earlier;
  if (!settings.from.empty()) earlier = load_model(settings.from);
  const Recipe recipe = settings.recipe(earlier ? &*earlier : nullptr);
  TrainOutputs files(settings);
  for (const std::string& path : {settings.test, settings.test_labels}) {
    if (!path.empty()) check_readable(path);
  }

  Training training(settings, recipe);
  Outcome outcome = naming_the_file(settings.data, [&] { return training.run(); });
  const Model& model = outcome.trained.model;
  // The model is saved before anything else can fail.
  if (files.model) write_model(model, *files.model);
  if (Console().cancelled()) throw Interrupted();
  if (files.model) files.model->commit();
  try {
    if (!settings.test.empty()) {
      outcome.held_out = naming_the_file({settings.test}, [&] { return training.test(model); });
    }
    if (!outcome.held_out) {
      if (auto own = held_out_metrics(outcome.trained))
        outcome.held_out = {std::move(*own), model.classes};
    }
    if (files.plot) {
      files.plot->write(to_svg(learning_curve(outcome.trained.report.history)));
      files.plot->commit();
    }
    if (files.page) {
      files.page->write(report_page(settings, outcome));
      files.page->commit();
    }
  } catch (const Error& error) {
    if (!files.model || settings.output == "-") throw;
    throw Error(error.cause() + "; the model is saved in " + settings.output, error.place());
  }
  print_report(settings, outcome);
}

}  // namespace

Command train_command() {
  auto settings = std::make_shared<TrainSettings>();
  Command command{
      .name = "train",
      .summary = "Train a classifier on a table or LIBSVM file",
      .description =
          "With no options it trains 'auto', a perceptron with association units that needs no "
          "scaling or tuning and gives probabilities. The report says how good the model is on "
          "rows "
          "that it had not learnt from, and what was read.",
      .examples = {"rosenblatt train examples/customers.csv -o churn.json --report churn.html",
                   "rosenblatt train examples/plants.csv --cv 5 -o model.json",
                   "rosenblatt train examples/book.csv --algorithm plain --order cyclic"},
      .run = [settings] { run(*settings); }};
  settings->add_to(command);
  return command;
}

}  // namespace rosenblatt::cli
