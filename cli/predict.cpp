#include "rosenblatt/predict.hpp"

#include <algorithm>
#include <memory>

#include "applying.hpp"
#include "console.hpp"
#include "rosenblatt/evaluate.hpp"
#include "rosenblatt/json_writer.hpp"
#include "rosenblatt/output.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt::cli {
namespace {

struct Settings : Applying {
  std::string output = "-";
  bool scores = false;
};

/// Calls `take(classes, scores)` for each batch. The scores are empty unless they were asked for.
template <class Take>
Notes for_each_prediction(const Settings& settings, const Model& model, Take take) {
  ReadOptions reading = batched_for(model, settings.reading);
  // Small batches keep the scores of many classes within bounds.
  constexpr std::size_t few = 10;
  const std::size_t per_row = settings.scores ? hyperplane_count(model.classes.size()) : 0;
  if (per_row > few) reading.chunk_bytes = reading.chunk_bytes * few / per_row + 1024;
  Console console;
  console.yield_to(settings.output);
  std::vector<ClassId> classes;
  std::vector<double> scores;
  const auto apply_to = [&](const Encoded& batch) {
    classes.resize(row_count(batch.features.view()));
    scores.resize(classes.size() * per_row);
    apply(model, batch.features.view(), {scores, classes}, settings.reading.threads);
    take(classes, scores);
  };
  return read_for_model(model, settings.data, reading, LabelUse::ignore, apply_to, &console).notes;
}

Notes write_csv(const Settings& settings, const Model& model, Output& output) {
  std::vector<std::string> cells;
  cells.reserve(model.classes.size());
  for (const std::string& name : model.classes) cells.push_back(csv_cell(name));
  std::string text = "prediction";
  if (settings.scores && cells.size() == 2) text += ",score";
  if (settings.scores && cells.size() > 2) {
    for (const std::string& name : model.classes) text += ',' + csv_cell("score_" + name);
  }
  output.write(text + '\n');
  const std::size_t per_row = settings.scores ? hyperplane_count(cells.size()) : 0;
  return for_each_prediction(settings, model, [&](const auto& classes, const auto& scores) {
    for (std::size_t row = 0; row < classes.size(); ++row) {
      text = cells[classes[row]];
      for (std::size_t k = 0; k < per_row; ++k) {
        append_exact(text += ',', scores[(row * per_row) + k]);
      }
      output.write(text += '\n');
    }
    output.flush();
  });
}

Notes write_json(const Settings& settings, const Model& model, Output& output) {
  std::vector<std::string> quoted(model.classes.size());
  for (std::size_t k = 0; k < quoted.size(); ++k) append_json_string(quoted[k], model.classes[k]);
  JsonWriter json(&output);
  json.begin_object().member("classes", model.classes).key("predictions").begin_array();
  // The scores wait on disk until the predictions are out.
  DeferredText waiting;
  JsonWriter score_rows(nullptr, 0);
  score_rows.begin_array();
  const std::size_t per_row = hyperplane_count(model.classes.size());
  Notes notes = for_each_prediction(settings, model, [&](const auto& classes, const auto& scores) {
    for (const ClassId id : classes) json.raw(quoted[id]);
    for (std::size_t at = 0; at < scores.size(); at += per_row) {
      score_rows.value(std::span(scores).subspan(at, per_row));
    }
    waiting.write(score_rows.take_text());
  });
  json.end_array();
  waiting.write(score_rows.end_array().take_text());
  if (settings.scores) json.key("scores").raw(waiting);
  json.member("rows", notes.rows).member("notes", remarks(notes)).end_object().finish();
  return notes;
}

void run(const Settings& settings) {
  const Model model = settings.load(settings.output);
  Output output(settings.output);
  const Notes notes = naming_the_file(settings.data, [&] {
    return (settings.json ? write_json : write_csv)(settings, model, output);
  });
  output.commit();
  for (const std::string& remark : remarks(notes)) notice(remark);
}

}  // namespace

Command predict_command() {
  auto settings = std::make_shared<Settings>();
  Command command{
      .name = "predict",
      .summary = "Predict the class of each row",
      .description =
          "Writes CSV with the header 'prediction' and one row for each data row. Columns are "
          "matched by name; the label and any others may be there or not.",
      .examples = {"rosenblatt predict model.json examples/plants.csv -o predictions.csv"},
      .run = [settings] { run(*settings); }};
  command.output(settings->output, "Write here instead of to standard output");
  command.option("scores", settings->scores, "Add the score, or one for each of several classes");
  settings->add_to(command);
  return command;
}

}  // namespace rosenblatt::cli
