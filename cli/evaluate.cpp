#include "rosenblatt/evaluate.hpp"

#include <fmt/format.h>

#include <memory>

#include "applying.hpp"
#include "console.hpp"
#include "rosenblatt/json_writer.hpp"
#include "rosenblatt/output.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"

namespace rosenblatt::cli {
namespace {

constexpr std::size_t name_width = 24;

ClassId class_count(const Evaluation& result) {
  return static_cast<ClassId>(result.classes.size());
}

void write_json(const Evaluation& result, Output& output) {
  const Confusion& confusion = result.confusion;
  JsonWriter json(&output);
  json.begin_object().member("rows", confusion.rows()).member("accuracy", confusion.accuracy());
  json.member("baseline", confusion.baseline()).member("classes", result.classes);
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
  json.member("notes", result.remarks).end_object().finish();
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

void run(const Applying& settings) {
  const Model model = settings.load("-");
  Console console;
  const Evaluation result = naming_the_file(
      settings.data, [&] { return evaluate(model, settings.data, settings.reading, &console); });
  console.clear();
  Output output;
  if (settings.json) {
    write_json(result, output);
  } else {
    const Confusion& confusion = result.confusion;
    output.write(fmt::format("Accuracy {} ({} of {}); {}\n\n{}\n{}", percent(confusion.accuracy()),
                             grouped(confusion.correct()), counted(confusion.rows(), "row"),
                             describe_baseline(confusion, result.classes), confusion_table(result),
                             class_table(result)));
  }
  output.commit();
  for (const std::string& remark : result.remarks) notice(remark);
}

}  // namespace

Command evaluate_command() {
  auto settings = std::make_shared<Applying>();
  Command command{
      .name = "evaluate",
      .summary = "Measure a model on labelled rows",
      .description =
          "Shows the accuracy, the confusion matrix, and each class's precision, recall and F1.",
      .examples = {"rosenblatt evaluate model.json examples/plants.csv"},
      .run = [settings] { run(*settings); }};
  settings->add_to(command);
  return command;
}

}  // namespace rosenblatt::cli
