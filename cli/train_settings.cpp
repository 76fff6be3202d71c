// Declares and checks the arguments of `train`, and makes the library's recipe from them.
#include "train_settings.hpp"

#include "paths.hpp"
#include "quality.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/predict.hpp"

namespace rosenblatt::cli {
namespace {

void require(bool holds, const std::string& message) {
  if (!holds) throw OptionError(message);
}

/// How a model was trained, less what told that one run when to stop.
Options continued(Options options) {
  options.epochs = options.max_epochs = options.max_updates = options.max_steps = std::nullopt;
  options.tol.reset();
  options.validation = 0;
  return options;
}

}  // namespace

void TrainSettings::add_to(Command& command) {
  command.positional("DATA", data, data_help);
  command.output(output, "Save the model; without this, there is only the report")
      .shown_as("MODEL");
  command.option("algorithm", algorithm,
                 "What to train: auto by default, but averaged if an option of the update rule or "
                 "of stopping is given");
  command
      .option("threshold", threshold,
              "Of two classes, predict the positive one from this probability up; it is saved")
      .shown_as("P");
  command.option("report", report, report_help).shown_as("FILE");
  command.option("plot", plot, "Draw the learning curve as SVG").shown_as("FILE");
  command.json(json);

  command.group = "Held-out accuracy (one of these)";
  command.option("test", test, "Measure on another file").shown_as("FILE");
  command.option("test_labels", test_labels, "With --test, the labels that its rows lack")
      .shown_as("FILE");
  command
      .option("holdout", holdout,
              "Keep this share of each class out of training, and measure on it")
      .shown_as("FRACTION");
  command.option("cv", folds, "Cross-validate in this many folds, and then train on all rows")
      .shown_as("K");

  add_reading_flags(command, reading);

  // The members only tell each flag's type; `training` keeps what is given.
  Options types;
  const auto add = training.adder(command);
  command.group = "Training";
  for_each_general_option(types, add);
  command
      .option("class_weight", class_weights, "Weigh the updates on these classes; others weigh 1")
      .shown_as("CLASS=X,...");
  command.option("from", from, "Go on from this model, with its columns, classes and options")
      .shown_as("MODEL");
  for_each_resource_option(types, add);
  command.group = "The update rule";
  for_each_update_option(types, add);
  command.option("init_w", initial_weights,
                 "Initial weights; for several classes, one class after another");
  command.option("init_b", initial_bias, "Initial bias, or one for each of several classes");
  command.group = "Stopping";
  for_each_stopping_option(types, add);
  command.group = "Kernel perceptron";
  for_each_kernel_option(types, add);

  command.group = "Streaming";
  command.option("stream", stream, "Train in memory that does not grow with the rows");
  command
      .option("checkpoint", streaming.checkpoint,
              "Stream, and keep the whole state here, at intervals and on Ctrl-C")
      .shown_as("FILE");
  command.option("resume", streaming.resume,
                 "Go on from the checkpoint, with the same data and options");
}

void TrainSettings::check() const {
  require(int{!test.empty()} + int{holdout.has_value()} + int{folds.has_value()} <= 1,
          "choose one of --test, --holdout and --cv");
  require(test_labels.empty() || !test.empty(), "--test-labels needs --test FILE");
  require(!reading.labels || test.empty() || !test_labels.empty(),
          "with --labels, --test needs labels of its own; give them with --test-labels FILE");
  require(!holdout || (*holdout > 0 && *holdout < 1),
          "--holdout takes a share between 0 and 1, such as 0.2");
  require(!folds || *folds >= 2, "--cv takes 2 or more folds");
  require(!(holdout || folds) || (!must_stream() && from.empty()),
          "--holdout and --cv do not go with --stream, --checkpoint or --from; use --test FILE");
  require(!streaming.resume || !streaming.checkpoint.empty(), "--resume needs --checkpoint FILE");
  require(int{output == "-"} + int{plot == "-"} + int{json} <= 1,
          "only one of -o -, --plot - and --json can have standard output");
  require(report != "-", "--report needs a file, not standard output");
  if (threshold) check_threshold(*threshold);
  for_each_schema_option(reading, [&]<class T>(const char* name, const T& value, const char*) {
    require(from.empty() || value == T{},
            "with --from the model settles what the columns are for, so leave out " +
                option_name(name));
  });
  require(
      plot.empty() || algorithm != Algorithm::max_margin,
      "max-margin runs no epochs, so it has no learning curve; 'rosenblatt plot' draws its model");
  const Options names;
  for_each_kernel_option(names, [&](const char* name, const auto& /*value*/, const char*) {
    require(!training.given(name) || algorithm == Algorithm::kernel,
            option_name(name) + " needs --algorithm kernel");
  });
  Files inputs = data;
  inputs.insert(inputs.end(), {test, test_labels, from});
  check_paths({output, plot, report, streaming.checkpoint, output == "-" || plot == "-" ? "" : "-"},
              inputs, reading);
  check_model_path(output);
  check_picture_path(plot);
  check_page_path(report);
}

std::optional<std::string> TrainSettings::linear_option() const {
  if (!initial_weights.empty()) return "init_w";
  if (!initial_bias.empty()) return "init_b";
  std::optional<std::string> found;
  const auto note = [&](const char* name, const auto& /*value*/, const char* /*help*/) {
    if (!found && training.given(name)) found = name;
  };
  const Options names;
  for_each_update_option(names, note);
  for_each_stopping_option(names, note);
  return found;
}

Recipe TrainSettings::recipe(const Model* earlier) const {
  const Algorithm implied = linear_option() ? Algorithm::averaged : Algorithm::automatic;
  const bool inherits = earlier != nullptr && algorithm.value_or(earlier->options.algorithm) ==
                                                  earlier->options.algorithm;
  Recipe made{.options = training.over(inherits ? continued(earlier->options)
                                                : Options::defaults(algorithm.value_or(implied))),
              .from = earlier};
  if (training.given("balanced")) made.options.class_weights.clear();
  for (const std::string& item : class_weights) {
    const std::size_t sign = item.rfind('=');
    require(
        sign != std::string::npos,
        "--class-weight takes CLASS=WEIGHT, such as spam=2; for balanced classes, use --balanced");
    auto& [name, weight] = made.class_weights.emplace_back(item.substr(0, sign), 1);
    parse("--class-weight " + name, item.substr(sign + 1), weight);
  }
  if (!initial_weights.empty() || !initial_bias.empty())
    made.start = {initial_weights, initial_bias};
  made.check();
  const bool automatic = made.options.algorithm == Algorithm::automatic;
  if (const auto name = linear_option(); automatic && name) {
    throw OptionError("auto has nothing to tune, and takes no " + option_name(*name) +
                      "; to set it, choose --algorithm averaged");
  }
  require(!threshold || automatic,
          "--threshold is a probability, and only --algorithm auto gives those");
  require(
      report.empty() || !test.empty() || holdout || folds || (automatic && earlier == nullptr),
      "--report needs rows that the model has not seen; add --cv 5, --holdout 0.2 or --test FILE");
  require(made.options.penalty != Penalty::none ||
              !(training.given("alpha") || training.given("l1_ratio")),
          "--alpha and --l1-ratio have no effect without --penalty");
  return made;
}

}  // namespace rosenblatt::cli
