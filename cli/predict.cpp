// `predict`: a class for each row, and on request its scores, probabilities and reasons.
#include "rosenblatt/predict.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <optional>

#include "console.hpp"
#include "library_flags.hpp"
#include "paths.hpp"
#include "rosenblatt/evaluate.hpp"
#include "rosenblatt/explain.hpp"
#include "rosenblatt/json_writer.hpp"
#include "rosenblatt/output.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt::cli {
namespace {

struct PredictSettings : ModelAndData {
  std::string output = "-";
  bool scores = false;
  bool probabilities = false;
  bool explain = false;
};

/// Numbers that follow each prediction: adjacent columns in CSV, and one member in JSON.
struct Numbers {
  std::string key;
  /// Empty if they were not asked for.
  std::vector<std::string> headings;
  /// In JSON, a row's one number stands alone instead of in a list.
  bool single = false;
  /// Of the rows at hand, row by row.
  std::vector<double> values;

  [[nodiscard]] std::span<const double> of_row(std::size_t row) const {
    return std::span(values).subspan(row * headings.size(), headings.size());
  }
};

std::vector<std::string> prefixed(const std::string& prefix, std::vector<std::string> names) {
  for (std::string& name : names) name.insert(0, prefix);
  return names;
}

/// Works out what was asked for, for a few rows at a time.
class Predictor {
 public:
  /// Throws OptionError if the model cannot give it.
  Predictor(const PredictSettings& settings, const Model& model)
      : settings_(settings), model_(model) {
    if (settings.scores || settings.explain) {
      scores_.headings = model.classes.size() == 2 ? std::vector<std::string>{"score"}
                                                   : prefixed("score_", model.classes);
    }
    if (settings.probabilities) {
      check_probabilities(model);
      probabilities_.headings = prefixed("probability_", model.classes);
    }
    if (settings.explain) {
      explainer_.emplace(model);
      base_scores_.headings = {"base_score"};
      contributions_.headings = prefixed("contribution_", explainer_->columns());
      for (std::size_t k = 0; k < model.classes.size(); ++k) {
        base_of_class_.push_back(explainer_->base_score(static_cast<ClassId>(k)));
      }
    }
    for (const Numbers* part : {&scores_, &probabilities_, &base_scores_, &contributions_}) {
      if (!part->headings.empty()) parts_.push_back(part);
      numbers_per_row_ += part->headings.size();
    }
  }

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const std::optional<Explainer>& explainer() const { return explainer_; }
  [[nodiscard]] std::span<const Numbers* const> parts() const { return parts_; }

  /// Reads the data, and calls `take(classes)` whenever `parts()` hold the next rows.
  template <class Take>
  Notes run(Take take) {
    constexpr std::size_t most_numbers = std::size_t{1} << 18U;
    const std::size_t most_rows = 1 + (most_numbers / (1 + numbers_per_row_));
    Console console;
    console.yield_to(settings_.output);
    const auto take_batch = [&](const Encoded& batch) {
      const DataView& data = batch.features.view();
      for (std::size_t first = 0; first < row_count(data); first += most_rows) {
        predict_rows(slice_rows(data, first, std::min(most_rows, row_count(data) - first)));
        take(classes_);
      }
    };
    return read_for_model(model_, settings_.data, batched_for(model_, settings_.reading),
                          LabelUse::ignore, take_batch, &console)
        .notes;
  }

 private:
  void predict_rows(const DataView& data) {
    const unsigned threads = settings_.reading.threads;
    classes_.resize(row_count(data));
    for (Numbers* part : {&scores_, &probabilities_}) {
      part->values.resize(classes_.size() * part->headings.size());
    }
    apply(model_, data,
          {.scores = scores_.values, .classes = classes_, .probabilities = probabilities_.values},
          threads);
    if (!explainer_) return;
    contributions_.values = explainer_->explain(data, classes_, threads);
    base_scores_.values.clear();
    for (const ClassId id : classes_) base_scores_.values.push_back(base_of_class_[id]);
  }

  const PredictSettings& settings_;
  const Model& model_;
  std::optional<Explainer> explainer_;
  std::vector<double> base_of_class_;
  std::vector<ClassId> classes_;
  Numbers scores_{.key = "scores"};
  Numbers probabilities_{.key = "probabilities"};
  Numbers base_scores_{.key = "base_scores", .single = true};
  Numbers contributions_{.key = "contributions"};
  std::vector<const Numbers*> parts_;
  std::size_t numbers_per_row_ = 0;
};

Notes write_as_csv(Predictor& predictor, Output& output) {
  std::vector<std::string> cells = predictor.model().classes;
  for (std::string& cell : cells) cell = csv_cell(cell);
  std::string text = "prediction";
  for (const Numbers* part : predictor.parts()) {
    for (const std::string& heading : part->headings) text += ',' + csv_cell(heading);
  }
  output.write(text + '\n');
  std::vector<NumberCells> numbers(predictor.parts().size());
  return predictor.run([&](std::span<const ClassId> classes) {
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      numbers[k].assign(predictor.parts()[k]->values, predictor.parts()[k]->headings.size());
    }
    text.clear();
    for (std::size_t row = 0; row < classes.size(); ++row) {
      text += cells[classes[row]];
      for (const NumberCells& part : numbers) text += part.row(row);
      text += '\n';
    }
    output.write(text);
    output.flush();
  });
}

/// A member of the JSON that waits on disk until the predictions are out.
struct WaitingMember {
  const Numbers& numbers;
  JsonWriter rows{nullptr, 0};
  DeferredText text;

  explicit WaitingMember(const Numbers& source) : numbers(source) { rows.begin_array(); }

  void add(std::size_t count) {
    for (std::size_t row = 0; row < count; ++row) {
      numbers.single ? rows.value(numbers.values[row]) : rows.value(numbers.of_row(row));
    }
    text.write(rows.take_text());
  }
};

Notes write_as_json(Predictor& predictor, Output& output) {
  const std::vector<std::string>& names = predictor.model().classes;
  std::vector<std::string> quoted(names.size());
  for (std::size_t k = 0; k < quoted.size(); ++k) append_json_string(quoted[k], names[k]);
  std::deque<WaitingMember> waiting;
  for (const Numbers* part : predictor.parts()) waiting.emplace_back(*part);

  JsonWriter json(&output);
  json.begin_object().member("classes", names).key("predictions").begin_array();
  Notes notes = predictor.run([&](std::span<const ClassId> classes) {
    for (const ClassId id : classes) json.raw(quoted[id]);
    for (WaitingMember& member : waiting) member.add(classes.size());
  });
  json.end_array();
  for (WaitingMember& member : waiting) {
    member.text.write(member.rows.end_array().take_text());
    json.key(member.numbers.key).raw(member.text);
  }
  if (predictor.explainer()) json.member("columns", predictor.explainer()->columns());
  json.member("rows", notes.rows).member("notes", spelt(remarks(notes))).end_object().finish();
  return notes;
}

/// Whether a file begins as `predict` writes one, with any of its options.
bool holds_predictions(std::string_view start) {
  if (start.starts_with("{\n  \"classes\": ")) {
    return start.find("\n  \"predictions\": ") != std::string_view::npos;
  }
  const std::vector<std::string_view> headings = split_at_commas(first_line(start));
  const auto found = std::ranges::find(headings, "prediction");
  if (found == headings.end() || found != headings.begin()) return false;
  return found + 1 == headings.end() ||
         std::ranges::any_of(std::array{"score", "\"score_", "probability_", "\"probability_"},
                             [&](const char* name) { return found[1].starts_with(name); });
}

void run(const PredictSettings& settings) {
  const Model model = settings.load({settings.output});
  check_result_path(settings.output, "one of predictions", holds_predictions);
  Predictor predictor(settings, model);
  Output output(settings.output);
  const Notes notes = naming_the_file(settings.data, [&] {
    return (settings.json ? write_as_json : write_as_csv)(predictor, output);
  });
  output.commit();
  for (const std::string& remark : remarks(notes)) notice(remark);
}

}  // namespace

Command predict_command() {
  auto settings = std::make_shared<PredictSettings>();
  Command command{
      .name = "predict",
      .summary = "Predict the class of each row",
      .description =
          "Writes CSV with the header 'prediction' and one row for each data row. Columns are "
          "matched by name; the label and any others may be there or not.",
      .examples =
          {"rosenblatt predict model.json examples/plants.csv -o predictions.csv",
           "rosenblatt predict churn.json examples/customers.csv --probabilities --explain"},
      .run = [settings] { run(*settings); }};
  command.output(settings->output, "Write here instead of to standard output");
  command.option("probabilities", settings->probabilities, "Add each class's probability");
  command.option("scores", settings->scores, "Add the score, or one for each of several classes");
  command.option("explain", settings->explain,
                 "Add the scores, and what each column contributes to the predicted class's; of "
                 "two classes, to the positive one's");
  settings->add_to(command);
  std::erase_if(command.arguments,
                [](const Argument& argument) { return argument.name == "labels"; });
  return command;
}

}  // namespace rosenblatt::cli
