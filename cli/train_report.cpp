// The report of `train`, as text, JSON and a page.
#include "train_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "console.hpp"
#include "model_words.hpp"
#include "paths.hpp"
#include "quality.hpp"
#include "rosenblatt/explain.hpp"
#include "rosenblatt/html_report.hpp"
#include "rosenblatt/json_writer.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"

namespace rosenblatt::cli {
namespace {

/// Only the textbook's perceptron promises to converge, so only its users are told that it did not.
std::optional<std::string> separable_hint(const TrainSettings& settings, const Trained& trained) {
  if (trained.report.converged() || trained.model.options.algorithm != Algorithm::plain) return {};
  if (trained.report.separable) return spelt({advice(trained.report, trained.model.options)})[0];
  return "not converged; to see whether any hyperplane fits: " +
         separable_call(settings.data, settings.reading);
}

/// Of the held-out rows if there are any, and else of the training rows.
std::optional<std::string> warning_for(const Outcome& outcome) {
  const Model& model = outcome.trained.model;
  if (!outcome.held_out) return one_class_warning(model, outcome.training, model.classes);
  return one_class_warning(model, outcome.held_out->confusion, outcome.held_out->classes);
}

std::vector<std::string> test_remarks(const TrainSettings& settings, const Outcome& outcome) {
  if (!outcome.held_out) return {};
  std::vector<std::string> lines = spelt(outcome.held_out->remarks);
  for (std::string& line : lines) line.insert(0, settings.test + ": ");
  return lines;
}

std::vector<std::string> all_remarks(const TrainSettings& settings, const Outcome& outcome) {
  std::vector<std::string> lines = spelt(remarks(outcome.notes));
  for (std::string& line : test_remarks(settings, outcome)) lines.push_back(std::move(line));
  return lines;
}

std::string why_stopped(const Trained& trained) {
  const Report& report = trained.report;
  if (trained.model.options.algorithm == Algorithm::max_margin)
    return "the widest margin was found";
  switch (report.stop_reason) {
    case StopReason::converged:
      return "a whole epoch needed no update";
    case StopReason::plateau:
      if (report.separable) return "the budget of work ran out";
      return trained.model.options.tol ? "the loss no longer fell"
                                       : "further epochs no longer needed fewer updates";
    case StopReason::cycle:
      return "the last " + counted(report.cycle_updates, "update") +
             " led back to the same weights";
    case StopReason::validation:
      return "the accuracy on the validation rows no longer rose";
    case StopReason::max_epochs:
      return "the limit on epochs was reached";
    case StopReason::max_updates:
      return "the limit on updates was reached";
    case StopReason::max_steps:
      return "the limit on steps was reached";
    case StopReason::interrupted:
      break;
  }
  return "the run was cancelled";
}

std::string classes_line(const Outcome& outcome) {
  std::vector<std::string> items;
  const std::vector<std::string>& classes = outcome.trained.model.classes;
  for (std::size_t k = 0; k < classes.size(); ++k) {
    items.push_back(shorten(classes[k], 40));
    if (outcome.training.rows() != outcome.rows) continue;
    items.back() += " (" + counted(outcome.training.rows(static_cast<ClassId>(k)), "row") + ')';
  }
  return listed(items, 10) + (classes.size() == 2 ? "; the positive class is " + classes[1] : "");
}

std::string training_line(const Outcome& outcome) {
  const auto& [model, report] = outcome.trained;
  std::string line = describe_algorithm(model);
  if (model.options.algorithm != Algorithm::max_margin) {
    line += ": " + counted(report.epochs, "epoch") + ", " + counted(report.updates, "update") +
            ", order " + std::string(name_of(model.options.order));
  }
  return line;
}

std::string accuracy_line(const Confusion& confusion, const std::string& rows,
                          std::span<const std::string> classes) {
  return percent(confusion.accuracy()) + " on " + rows + "; " +
         describe_baseline(confusion, classes);
}

void add_training_accuracy(TextTable& table, const TrainSettings& settings,
                           const Outcome& outcome) {
  const std::uint64_t judged = outcome.training.rows();
  table.add({"Accuracy", accuracy_line(outcome.training,
                                       (judged == outcome.rows ? "the " : "a sample of ") +
                                           counted(judged, "training row"),
                                       outcome.trained.model.classes)});
  if (outcome.held_out) return;
  const bool can_split = outcome.mode == Outcome::Mode::in_memory && settings.from.empty();
  table.add({"", std::string("for the accuracy on unseen rows, add ") +
                     (can_split ? "--cv 5, --holdout 0.2 or " : "") + "--test FILE"});
}

void add_held_out(TextTable& table, const std::string& heading, const TrainSettings& settings,
                  const Outcome& outcome) {
  if (!outcome.held_out) return;
  const Evaluation& held_out = *outcome.held_out;
  std::string rows = counted(held_out.confusion.rows(), "held-out row");
  if (!settings.test.empty()) rows += " of " + file_names({settings.test});
  if (settings.folds) {
    const auto [worst, best] = std::ranges::minmax(outcome.fold_accuracies);
    rows += fmt::format(" in {} folds ({} to {})", *settings.folds, percent(worst), percent(best));
  }
  table.add({heading, accuracy_line(held_out.confusion, rows, held_out.classes)});
  for (const std::string& line : quality_lines(held_out)) table.add({"", line});
  for (const std::string& remark : test_remarks(settings, outcome)) table.add({"", remark});
}

void add_leading_columns(TextTable& table, const Model& model) {
  constexpr std::size_t most = 5;
  std::vector<std::string> names;
  for (const Importance& item : importances(model)) {
    if (item.importance > 0 && names.size() < most) names.push_back(shorten(item.column, 30));
  }
  if (names.size() > 1) table.add({"Columns", "most important: " + listed(names)});
}

void add_data(TextTable& table, const TrainSettings& settings, const Outcome& outcome) {
  table.add({"Data", counted(outcome.notes.rows, "row") + " and " +
                         counted(outcome.trained.model.features, "feature") + " from " +
                         file_names(settings.data)});
  table.add({"", summary(outcome.notes)});
  for (const std::string& remark : spelt(remarks(outcome.notes))) table.add({"", remark});
  if (outcome.mode == Outcome::Mode::streamed) table.add({"", "streamed"});
  if (outcome.mode == Outcome::Mode::too_large_for_memory) {
    table.add({"", "streamed, because the data is too large for memory"});
  }
  table.add({"Classes", classes_line(outcome)});
}

void add_training(TextTable& table, const TrainSettings& settings, const Outcome& outcome) {
  table.add({"Training", training_line(outcome)});
  if (!settings.from.empty()) {
    table.add({"", "going on from " + settings.from});
  } else if (const auto name = settings.linear_option(); name && !settings.algorithm) {
    table.add({"", "in place of auto, which takes no " + as_flag({*name})});
  }
  if (settings.streaming.resume) table.add({"", "resumed from " + settings.streaming.checkpoint});
}

void add_model(TextTable& table, const TrainSettings& settings, const Model& model) {
  table.add({"Model", describe_rule(model)});
  if (model.threshold) table.add({"", describe_threshold(model)});
  if (settings.output.empty()) {
    table.add({"", "not saved; -o FILE saves it"});
  } else if (settings.output != "-") {
    table.add({"", "saved to " + settings.output});
  }
  if (!settings.report.empty()) table.add({"Report", "saved to " + settings.report});
}

/// Other thresholds are worth the room where one was chosen, or a class is rare.
bool shows_thresholds(const Outcome& outcome) {
  if (!outcome.held_out) return false;
  const double commonest = outcome.held_out->confusion.baseline();
  return commonest < 1 && (outcome.trained.model.threshold || commonest > 0.75);
}

}  // namespace

std::string report_text(const TrainSettings& settings, const Outcome& outcome) {
  const auto& [model, report] = outcome.trained;
  TextTable table;
  if (const auto warning = warning_for(outcome)) table.add({"Warning", *warning});
  if (model.options.algorithm == Algorithm::automatic) {
    if (!outcome.held_out) add_training_accuracy(table, settings, outcome);
    add_held_out(table, "Accuracy", settings, outcome);
    add_leading_columns(table, model);
    add_data(table, settings, outcome);
    add_training(table, settings, outcome);
  } else {
    add_data(table, settings, outcome);
    add_training(table, settings, outcome);
    table.add({"Stopped",
               std::string(name_of(report.stop_reason)) + ": " + why_stopped(outcome.trained)});
    if (const auto hint = separable_hint(settings, outcome.trained)) table.add({"", *hint});
    add_training_accuracy(table, settings, outcome);
    add_held_out(table, "", settings, outcome);
  }
  add_model(table, settings, model);
  const std::string thresholds =
      shows_thresholds(outcome) ? threshold_table(model, *outcome.held_out) : "";
  return table.take_text() + (thresholds.empty() ? "" : '\n' + thresholds);
}

void write_report_json(const TrainSettings& settings, const Outcome& outcome, Output& output) {
  const auto& [model, report] = outcome.trained;
  JsonWriter json(&output);
  json.begin_object().member("algorithm", name_of(model.options.algorithm));
  json.member("rows", outcome.rows)
      .member("features", model.features)
      .member("classes", model.classes);
  json.member("epochs", report.epochs)
      .member("steps", report.steps)
      .member("updates", report.updates);
  json.member("converged", report.converged()).member("stop_reason", name_of(report.stop_reason));
  json.member("train_accuracy", outcome.training.accuracy());
  json.member("train_accuracy_rows", outcome.training.rows());
  json.member("baseline", outcome.training.baseline());
  if (model.threshold) json.member("threshold", model.threshold);
  std::vector<std::string> notes = all_remarks(settings, outcome);
  if (const auto warning = warning_for(outcome)) notes.insert(notes.begin(), *warning);
  if (outcome.held_out) {
    const std::string kind = settings.folds ? "cv" : settings.test.empty() ? "holdout" : "test";
    const Confusion& confusion = outcome.held_out->confusion;
    json.member(kind + "_accuracy", confusion.accuracy()).member(kind + "_rows", confusion.rows());
    json.member(kind + "_baseline", confusion.baseline());
    if (settings.folds) json.member("fold_accuracies", outcome.fold_accuracies);
    write_quality(json, kind + '_', model, *outcome.held_out);
  }
  if (const auto hint = separable_hint(settings, outcome.trained)) notes.push_back(*hint);
  json.member("streamed", outcome.mode != Outcome::Mode::in_memory);
  json.member("input", summary(outcome.notes)).member("notes", notes).end_object().finish();
}

std::string report_page(const TrainSettings& settings, const Outcome& outcome) {
  const std::vector<std::string> lines = all_remarks(settings, outcome);
  if (!outcome.held_out) {
    return html_report(outcome.trained.model, outcome.on_training_rows.value_or(Evaluation{}),
                       {"of " + file_names(settings.data) +
                            ", too few to hold any out. The model has seen them, so these figures "
                            "say nothing of new rows",
                        {},
                        lines});
  }
  const Evaluation& held_out = *outcome.held_out;
  const std::string tested_on = !settings.test.empty() ? "of " + file_names({settings.test})
                                : settings.folds
                                    ? fmt::format("of {}, by {}-fold cross-validation",
                                                  file_names(settings.data), *settings.folds)
                                    : "held out of " + file_names(settings.data);
  return html_report(outcome.trained.model, held_out, {tested_on, held_out.classes, lines});
}

}  // namespace rosenblatt::cli
