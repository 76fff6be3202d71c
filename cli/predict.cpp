// `predict`: a class for each row, and on request its scores, probabilities and reasons.
#include "rosenblatt/predict.hpp"

#include <algorithm>
#include <memory>
#include <optional>

#include "console.hpp"
#include "library_flags.hpp"
#include "paths.hpp"
#include "prediction_output.hpp"
#include "rosenblatt/evaluate.hpp"
#include "rosenblatt/explain.hpp"
#include "rosenblatt/output.hpp"
#include "rosenblatt/prediction_rows.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt::cli {
namespace {

struct PredictSettings : ModelAndData {
  std::string output = "-";
  bool scores = false;
  bool probabilities = false;
  bool explain = false;
  PredictionOptions rows;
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
      : model_(model), threads_(settings.reading.threads), answers_{model.classes} {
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
      answers_.explained = explainer_->columns();
      base_scores_.headings = {"base_score"};
      contributions_.headings = prefixed("contribution_", explainer_->columns());
      for (std::size_t k = 0; k < model.classes.size(); ++k) {
        base_of_class_.push_back(explainer_->base_score(static_cast<ClassId>(k)));
      }
    }
    for (const Numbers* part : {&scores_, &probabilities_, &base_scores_, &contributions_}) {
      if (!part->headings.empty()) answers_.parts.push_back(part);
      numbers_per_row_ += part->headings.size();
    }
  }

  [[nodiscard]] const Answers& answers() const { return answers_; }
  /// How many rows' answers are worth holding at once.
  [[nodiscard]] std::size_t most_rows() const {
    constexpr std::size_t most_numbers = std::size_t{1} << 18U;
    return 1 + (most_numbers / (1 + numbers_per_row_));
  }

  /// Returns why, if some row cannot be scored.
  std::optional<std::string> predict(const DataView& data) {
    std::vector<ClassId>& classes = answers_.classes;
    classes.resize(row_count(data));
    for (Numbers* part : {&scores_, &probabilities_}) {
      part->values.resize(classes.size() * part->headings.size());
    }
    try {
      apply(model_, data,
            {.scores = scores_.values, .classes = classes, .probabilities = probabilities_.values},
            threads_);
      if (!explainer_) return std::nullopt;
      contributions_.values = explainer_->explain(data, classes, threads_);
    } catch (const DataError& error) {
      // The library's advice for an overflow is meant for training.
      if (!error.cause().starts_with("overflow")) return error.cause();
      return "the values are so large that the score overflows; correct them";
    }
    base_scores_.values.clear();
    for (const ClassId id : classes) base_scores_.values.push_back(base_of_class_[id]);
    return std::nullopt;
  }

 private:
  const Model& model_;
  unsigned threads_;
  std::optional<Explainer> explainer_;
  std::vector<double> base_of_class_;
  Numbers scores_{.key = "scores"};
  Numbers probabilities_{.key = "probabilities"};
  Numbers base_scores_{.key = "base_scores", .single = true};
  Numbers contributions_{.key = "contributions"};
  Answers answers_;
  std::size_t numbers_per_row_ = 0;
};

/// Writes one batch's answers, with its bad rows in their places.
class BatchWriter {
 public:
  BatchWriter(const PredictionRows& rows, Predictor& predictor, PredictionWriter& writer,
              bool skip_bad_rows)
      : rows_(rows), predictor_(predictor), writer_(writer), skips_(skip_bad_rows) {}

  /// Returns how many rows got no answer.
  std::size_t write() && {
    const std::size_t count = row_count(rows_.features.view());
    while (done_ < count) answer(std::min(predictor_.most_rows(), count - done_));
    write_bad_rows();
    writer_.flush();
    return unanswered_;
  }

 private:
  /// Where a row cannot be scored, the rows are halved until it stands alone.
  void answer(std::size_t count) {
    const std::size_t first = done_;
    const auto fault = predictor_.predict(slice_rows(rows_.features.view(), first, count));
    if (!fault) {
      writer_.prepare();
      while (done_ < first + count) {
        write_bad_rows();
        const std::size_t end = std::min(
            first + count, bad_ < rows_.bad.size() ? rows_.bad[bad_].after : ~std::size_t{0});
        writer_.write(done_ - first, end - done_, rows_.kept, done_ + bad_);
        done_ = end;
      }
    } else if (count > 1) {
      answer(count / 2);
      answer(count - (count / 2));
    } else {
      write_bad_rows();
      refuse(DataError(*fault, rows_.place(done_)));
      ++done_;
    }
  }

  /// Those that come before the next good row.
  void write_bad_rows() {
    for (; bad_ < rows_.bad.size() && rows_.bad[bad_].after == done_; ++bad_)
      refuse(rows_.bad[bad_].error);
  }

  void refuse(const DataError& error) {
    if (!skips_) {
      writer_.flush();
      throw DataError(
          error.cause() + ". To go on past such rows, pass " + option_on("skip_bad_rows"),
          error.place());
    }
    notice(error.message(as_flag));
    writer_.write_empty(rows_.kept, done_ + bad_);
    ++unanswered_;
  }

  const PredictionRows& rows_;
  Predictor& predictor_;
  PredictionWriter& writer_;
  bool skips_;
  // How many of the batch's good rows and bad rows are written.
  std::size_t done_ = 0;
  std::size_t bad_ = 0;
  std::size_t unanswered_ = 0;
};

void run(const PredictSettings& settings) {
  const Model model = settings.load({settings.output});
  check_result_path(settings.output, "one of predictions", [&](std::string_view start) {
    return holds_predictions(start, !settings.rows.keep.empty());
  });
  Predictor predictor(settings, model);
  Output output(settings.output);
  const auto writer = prediction_writer(predictor.answers(), output, settings.json);
  Console console;
  console.yield_to(settings.output);
  std::uint64_t unanswered = 0;
  const auto begin = [&](std::span<const std::string> kept_names) {
    writer->begin(kept_names);
    writer->flush();
  };
  const auto take = [&](const PredictionRows& rows) {
    unanswered += BatchWriter(rows, predictor, *writer, settings.rows.skip_bad_rows).write();
  };
  const Notes notes = naming_the_file(settings.data, [&] {
    return read_for_prediction(model, settings.data, batched_for(model, settings.reading),
                               settings.rows, begin, take, &console);
  });
  writer->end(notes);
  output.commit();
  for (const std::string& remark : remarks(notes)) notice(remark);
  if (unanswered > 0) notice(counted(unanswered, "bad row") + " left without an answer");
}

}  // namespace

Command predict_command() {
  auto settings = std::make_shared<PredictSettings>();
  Command command{
      .name = "predict",
      .summary = "Predict the class of each row",
      .description =
          "Writes CSV with the header 'prediction' and one row for each data row. Columns are "
          "matched by name; the label and any others may be there or not. In a pipe, each row is "
          "answered as it arrives.",
      .examples = {"rosenblatt predict model.json examples/plants.csv -o predictions.csv",
                   "rosenblatt predict churn.json examples/customers.csv --probabilities --explain",
                   "rosenblatt predict model.json examples/plants.csv --keep id --skip-bad-rows"},
      .run = [settings] { run(*settings); }};
  command.output(settings->output, "Write here instead of to standard output");
  command.option("probabilities", settings->probabilities, "Add each class's probability");
  command.option("scores", settings->scores, "Add the score, or one for each of several classes");
  command.option("explain", settings->explain,
                 "Add the scores, and what each column contributes to the predicted class's; of "
                 "two classes, to the positive one's");
  command
      .option("keep", settings->rows.keep,
              "Columns to write before the prediction, as they were typed: by name, by number or "
              "as a range such as 3-7")
      .shown_as("COLUMN,...");
  command.option("skip_bad_rows", settings->rows.skip_bad_rows,
                 "Give a row that cannot be read an empty answer and a message, and go on");
  settings->add_to(command);
  std::erase_if(command.arguments,
                [](const Argument& argument) { return argument.name == "labels"; });
  return command;
}

}  // namespace rosenblatt::cli
