#include "train_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model_words.hpp"
#include "rosenblatt/json_writer.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"

namespace rosenblatt::cli {
namespace {

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return c >= 0x80 || std::isalnum(c) != 0 ||
           std::string_view("_-+./,:=").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

std::string flag_value(const std::string& text) { return shell_word(text); }
std::string flag_value(std::uint64_t number) { return std::to_string(number); }
template <class Enum>
  requires std::is_enum_v<Enum>
std::string flag_value(Enum value) {
  return std::string(name_of(value));
}

std::string as_flag(const std::string& name, bool set) { return set ? " --" + name : ""; }
std::string as_flag(const std::string& name, std::optional<bool> set) {
  return as_flag(set.value_or(true) ? name : "no-" + name, set.has_value());
}
std::string as_flag(const std::string& name, const std::vector<std::string>& items) {
  return items.empty() ? ""
                       : " --" + name + ' ' + shell_word(fmt::format("{}", fmt::join(items, ",")));
}
template <class T>
std::string as_flag(const std::string& name, const std::optional<T>& value) {
  return value ? " --" + name + ' ' + flag_value(*value) : "";
}

/// Names the `separable` command that reads the same data in the same way.
std::string separable_hint(const TrainSettings& settings) {
  std::string call = "not converged; to see whether any hyperplane fits: rosenblatt separable";
  for (const std::string& file : settings.data) call += ' ' + shell_word(file);
  const auto add = [&](std::string name, const auto& member, const char* /*help*/) {
    std::ranges::replace(name, '_', '-');
    call += as_flag(name, member);
  };
  for_each_column_option(settings.reading, add);
  for_each_format_option(settings.reading, add);
  return call;
}

std::string why_stopped(const Trained& trained) {
  const Report& report = trained.report;
  if (trained.model.options.algorithm == Algorithm::max_margin)
    return "the widest margin was found";
  switch (report.stop_reason) {
    case StopReason::converged:
      return "a whole pass needed no update";
    case StopReason::plateau:
      return trained.model.options.tol ? "the loss no longer fell"
                                       : "further passes no longer needed fewer updates";
    case StopReason::cycle:
      return "the last " + counted(report.cycle_updates, "update") +
             " led back to the same weights";
    case StopReason::validation:
      return "the accuracy on the validation rows no longer rose";
    case StopReason::max_epochs:
      return "the limit on passes was reached";
    case StopReason::max_updates:
      return "the limit on updates was reached";
    case StopReason::max_steps:
      return "the limit on visits was reached";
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
    line += ": " + counted(report.epochs, "pass", "passes") + ", " +
            counted(report.updates, "update") + ", order " +
            std::string(name_of(model.options.order));
  }
  return line;
}

std::string accuracy_line(const Confusion& confusion, const std::string& rows,
                          std::span<const std::string> classes) {
  return percent(confusion.accuracy()) + " on " + rows + "; " +
         describe_baseline(confusion, classes);
}

void add_accuracies(TextTable& table, const TrainSettings& settings, const Outcome& outcome) {
  const std::uint64_t judged = outcome.training.rows();
  table.add({"Accuracy", accuracy_line(outcome.training,
                                       (judged == outcome.rows ? "the " : "a sample of ") +
                                           counted(judged, "training row"),
                                       outcome.trained.model.classes)});
  if (!outcome.held_out) {
    if (outcome.mode == Outcome::Mode::in_memory && settings.from.empty()) {
      table.add({"", "for the accuracy on unseen rows, add --cv 5, --holdout 0.2 or --test FILE"});
    }
    return;
  }
  const Evaluation& held_out = *outcome.held_out;
  std::string rows = counted(held_out.confusion.rows(), "held-out row");
  if (!settings.test.empty()) rows += " of " + settings.test;
  if (settings.folds) {
    const auto [worst, best] = std::ranges::minmax(outcome.fold_accuracies);
    rows += fmt::format(" in {} folds ({} to {})", *settings.folds, percent(worst), percent(best));
  }
  table.add({"", accuracy_line(held_out.confusion, rows, held_out.classes)});
  for (const std::string& remark : held_out.remarks) table.add({"", settings.test + ": " + remark});
}

}  // namespace

std::string report_text(const TrainSettings& settings, const Outcome& outcome) {
  const auto& [model, report] = outcome.trained;
  TextTable table;
  Files sources = settings.data;
  std::ranges::replace(sources, std::string("-"), std::string("standard input"));
  table.add({"Data", counted(outcome.notes.rows, "row") + " and " +
                         counted(model.features, "feature") + " from " + listed(sources, 3)});
  table.add({"", summary(outcome.notes)});
  for (const std::string& remark : remarks(outcome.notes)) table.add({"", remark});
  if (outcome.mode == Outcome::Mode::streamed) table.add({"", "streamed"});
  if (outcome.mode == Outcome::Mode::too_large_for_memory) {
    table.add({"", "streamed, because the data is too large for memory"});
  }
  table.add({"Classes", classes_line(outcome)});
  table.add({"Training", training_line(outcome)});
  if (!settings.from.empty()) table.add({"", "going on from " + settings.from});
  if (settings.streaming.resume) table.add({"", "resumed from " + settings.streaming.checkpoint});
  table.add(
      {"Stopped", std::string(name_of(report.stop_reason)) + ": " + why_stopped(outcome.trained)});
  if (!report.converged()) {
    table.add({"", separable_hint(settings)});
  }
  add_accuracies(table, settings, outcome);
  table.add({"Model", describe_rule(model)});
  if (settings.output.empty()) table.add({"", "not saved; -o FILE saves it"});
  if (!settings.output.empty() && settings.output != "-")
    table.add({"", "saved to " + settings.output});
  return table.take_text();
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
  std::vector<std::string> notes = remarks(outcome.notes);
  if (outcome.held_out) {
    const std::string kind = settings.folds ? "cv" : settings.holdout ? "holdout" : "test";
    const Confusion& confusion = outcome.held_out->confusion;
    json.member(kind + "_accuracy", confusion.accuracy()).member(kind + "_rows", confusion.rows());
    json.member(kind + "_baseline", confusion.baseline());
    if (settings.folds) json.member("fold_accuracies", outcome.fold_accuracies);
    for (const std::string& remark : outcome.held_out->remarks)
      notes.push_back(settings.test + ": " + remark);
  }
  if (!report.converged()) notes.push_back(separable_hint(settings));
  json.member("streamed", outcome.mode != Outcome::Mode::in_memory);
  json.member("input", summary(outcome.notes)).member("notes", notes).end_object().finish();
}

}  // namespace rosenblatt::cli
