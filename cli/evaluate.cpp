// `evaluate`: how good a model is on labelled rows.
#include "rosenblatt/evaluate.hpp"

#include <fmt/format.h>

#include <memory>
#include <optional>

#include "console.hpp"
#include "library_flags.hpp"
#include "paths.hpp"
#include "quality.hpp"
#include "rosenblatt/html_report.hpp"
#include "rosenblatt/json_writer.hpp"
#include "rosenblatt/output.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"

namespace rosenblatt::cli {
namespace {

struct EvaluateSettings : ModelAndData {
  std::string report;
};

constexpr std::size_t name_width = 24;

ClassId class_count(const Evaluation& result) {
  return static_cast<ClassId>(result.classes.size());
}

void write_json(const Model& model, const Evaluation& result, Output& output) {
  const Confusion& confusion = result.confusion;
  JsonWriter json(&output);
  json.begin_object().member("rows", confusion.rows()).member("accuracy", confusion.accuracy());
  json.member("baseline", confusion.baseline());
  write_quality(json, "", model, result);
  if (model.threshold) json.member("threshold", model.threshold);
  json.member("classes", result.classes);
  json.key("confusion").begin_array();
  for (ClassId actual = 0; actual < class_count(result); ++actual) {
    json.begin_array();
    for (ClassId id = 0; id < class_count(result); ++id) json.value(confusion.count(actual, id));
    json.end_array();
  }
  json.end_array();
  for (const auto& [name, measure] : {std::pair{"precision", &Confusion::precision},
                                      {"recall", &Confusion::recall},
                                      {"f1", &Confusion::f1}}) {
    json.key(name).begin_array();
    for (ClassId id = 0; id < class_count(result); ++id) json.value((confusion.*measure)(id));
    json.end_array();
  }
  std::vector<std::string> notes = result.remarks;
  if (const auto warning = one_class_warning(model, confusion, result.classes)) {
    notes.insert(notes.begin(), *warning);
  }
  json.member("notes", notes).end_object().finish();
}

std::string confusion_table(const Evaluation& result) {
  constexpr ClassId most_classes = 30;
  if (class_count(result) > most_classes) {
    return "The confusion matrix is too wide to show; --json has it.\n";
  }
  TextTable table("lr");
  std::vector<std::string> cells{"true \\ predicted"};
  for (const std::string& name : result.classes) cells.push_back(shorten(name, name_width));
  table.add(cells);
  for (ClassId actual = 0; actual < class_count(result); ++actual) {
    cells = {shorten(result.classes[actual], name_width)};
    for (ClassId id = 0; id < class_count(result); ++id) {
      cells.push_back(grouped(result.confusion.count(actual, id)));
    }
    table.add(cells);
  }
  return table.take_text();
}

std::string class_table(const Evaluation& result) {
  const Confusion& confusion = result.confusion;
  const auto fixed = [](double share) { return fmt::format("{:.3f}", share); };
  TextTable table("lr");
  table.add({"class", "rows", "precision", "recall", "F1"});
  for (ClassId id = 0; id < class_count(result); ++id) {
    table.add({shorten(result.classes[id], 2 * name_width), grouped(confusion.rows(id)),
               fixed(confusion.precision(id)), fixed(confusion.recall(id)),
               fixed(confusion.f1(id))});
  }
  return table.take_text();
}

std::string evaluation_text(const Model& model, const Evaluation& result) {
  const Confusion& confusion = result.confusion;
  std::string text;
  if (const auto warning = one_class_warning(model, confusion, result.classes)) {
    text = "Warning: " + *warning + "\n\n";
  }
  text += fmt::format("Accuracy {} ({} of {}); {}\n", percent(confusion.accuracy()),
                      grouped(confusion.correct()), counted(confusion.rows(), "row"),
                      describe_baseline(confusion, result.classes));
  for (const std::string& line : quality_lines(result)) text += "         " + line + '\n';
  for (const std::string& table :
       {confusion_table(result), class_table(result), threshold_table(model, result)}) {
    if (!table.empty()) text += '\n' + table;
  }
  return text;
}

void run(const EvaluateSettings& settings) {
  const Model model = settings.load({"-", settings.report});
  if (settings.report == "-") throw OptionError("--report needs a file, not standard output");
  check_page_path(settings.report);
  std::optional<Output> page;
  if (!settings.report.empty()) page.emplace(settings.report);

  Console console;
  Evaluation result = naming_the_file(
      settings.data, [&] { return evaluate(model, settings.data, settings.reading, &console); });
  console.clear();
  result.remarks = spelt(result.remarks);
  if (page) {
    page->write(html_report(model, result,
                            {"of " + file_names(settings.data), result.classes, result.remarks}));
    page->commit();
  }
  Output output;
  if (settings.json) {
    write_json(model, result, output);
  } else {
    output.write(evaluation_text(model, result));
  }
  output.commit();
  for (const std::string& remark : result.remarks) notice(remark);
}

}  // namespace

Command evaluate_command() {
  auto settings = std::make_shared<EvaluateSettings>();
  Command command{
      .name = "evaluate",
      .summary = "Measure a model on labelled rows",
      .description =
          "Shows the accuracy, balanced accuracy and AUC, the confusion matrix, and each class's "
          "precision, recall and F1. With probabilities, it adds the log loss and what other "
          "thresholds would do.",
      .examples = {"rosenblatt evaluate model.json examples/plants.csv"},
      .run = [settings] { run(*settings); }};
  command.option("report", settings->report, report_help).shown_as("FILE");
  settings->add_to(command);
  return command;
}

}  // namespace rosenblatt::cli
