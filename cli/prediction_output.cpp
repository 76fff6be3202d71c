// Writes the answers of `predict` as CSV or as JSON.
#include "prediction_output.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include "command.hpp"
#include "console.hpp"
#include "paths.hpp"
#include "rosenblatt/json_writer.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt::cli {
namespace {

class CsvWriter final : public PredictionWriter {
 public:
  CsvWriter(const Answers& answers, Output& output)
      : answers_(answers), output_(output), numbers_(answers.parts.size()) {
    for (const std::string& name : answers.class_names) classes_.push_back(csv_cell(name));
  }

  void begin(std::span<const std::string> kept_names) override {
    std::vector<std::string> own{"prediction"};
    for (const Numbers* part : answers_.parts)
      own.insert(own.end(), part->headings.begin(), part->headings.end());
    for (std::string name : kept_names) {
      if (std::ranges::find(own, name) != own.end()) name.insert(0, "input_");
      text_ += csv_cell(name) + ',';
    }
    for (const std::string& name : own) text_ += csv_cell(name) + ',';
    text_.back() = '\n';
    kept_ = kept_names.size();
    // A line that is empty would be no row to a CSV reader.
    empty_ = kept_ + own.size() == 1 ? "\"\"\n" : std::string(own.size() - 1, ',') + '\n';
  }

  void prepare() override {
    pass_on();
    for (std::size_t k = 0; k < numbers_.size(); ++k)
      numbers_[k].assign(answers_.parts[k]->values, answers_.parts[k]->headings.size());
  }

  void write(std::size_t first, std::size_t count, const TextCells& kept,
             std::size_t kept_row) override {
    for (std::size_t row = first; row < first + count; ++row) {
      if (kept_ > 0) write_kept(kept, kept_row++);
      text_ += classes_[answers_.classes[row]];
      for (const NumberCells& part : numbers_) text_ += part.row(row);
      text_ += '\n';
    }
  }

  void write_empty(const TextCells& kept, std::size_t kept_row) override {
    write_kept(kept, kept_row);
    text_ += empty_;
  }

  void flush() override {
    pass_on();
    output_.flush();
  }

 private:
  void pass_on() {
    output_.write(text_);
    text_.clear();
  }

  void write_kept(const TextCells& kept, std::size_t row) {
    for (std::size_t cell = row * kept_; cell < (row + 1) * kept_; ++cell) {
      if (!kept[cell].empty()) text_ += csv_cell(kept[cell]);
      text_ += ',';
    }
  }

  const Answers& answers_;
  Output& output_;
  std::vector<std::string> classes_;
  std::vector<NumberCells> numbers_;
  std::size_t kept_ = 0;
  /// The end of a line without an answer.
  std::string empty_;
  std::string text_;
};

/// A list with an item for each row, which waits on disk until the predictions are out.
struct WaitingList {
  std::string key;
  JsonWriter items{nullptr, 0};
  DeferredText text;

  explicit WaitingList(std::string name) : key(std::move(name)) { items.begin_array(); }
};

class JsonPredictionWriter final : public PredictionWriter {
 public:
  JsonPredictionWriter(const Answers& answers, Output& output)
      : answers_(answers), output_(output), json_(&output) {
    for (const std::string& name : answers.class_names)
      append_json_string(classes_.emplace_back(), name);
    for (const Numbers* part : answers.parts) lists_.emplace_back(part->key);
  }

  void begin(std::span<const std::string> kept_names) override {
    kept_names_.assign(kept_names.begin(), kept_names.end());
    if (!kept_names.empty()) lists_.emplace_back("kept");
    json_.begin_object().member("classes", answers_.class_names).key("predictions").begin_array();
  }

  void prepare() override {
    for (WaitingList& list : lists_) list.text.write(list.items.take_text());
  }

  void write(std::size_t first, std::size_t count, const TextCells& kept,
             std::size_t kept_row) override {
    for (std::size_t row = first; row < first + count; ++row) {
      json_.raw(classes_[answers_.classes[row]]);
      for (std::size_t k = 0; k < answers_.parts.size(); ++k) {
        const Numbers& part = *answers_.parts[k];
        const std::size_t width = part.headings.size();
        const auto values = std::span(part.values).subspan(row * width, width);
        part.single ? lists_[k].items.value(values[0]) : lists_[k].items.value(values);
      }
      write_kept(kept, kept_row++);
    }
  }

  void write_empty(const TextCells& kept, std::size_t kept_row) override {
    json_.null();
    for (std::size_t k = 0; k < answers_.parts.size(); ++k) lists_[k].items.null();
    write_kept(kept, kept_row);
  }

  void flush() override {
    output_.write(json_.take_text());
    output_.flush();
  }

  void end(const Notes& notes) override {
    json_.end_array();
    for (WaitingList& list : lists_) {
      list.text.write(list.items.end_array().take_text());
      json_.key(list.key).raw(list.text);
    }
    if (!kept_names_.empty()) json_.member("kept_columns", kept_names_);
    if (!answers_.explained.empty()) json_.member("columns", answers_.explained);
    json_.member("rows", notes.rows).member("notes", spelt(remarks(notes))).end_object().finish();
  }

 private:
  void write_kept(const TextCells& kept, std::size_t row) {
    const std::size_t width = kept_names_.size();
    if (width == 0) return;
    JsonWriter& items = lists_.back().items.begin_array();
    for (std::size_t cell = row * width; cell < (row + 1) * width; ++cell) items.value(kept[cell]);
    items.end_array();
  }

  const Answers& answers_;
  Output& output_;
  JsonWriter json_;
  std::vector<std::string> classes_;
  std::vector<std::string> kept_names_;
  /// One for each part of the answers, and then one for any kept cells.
  std::deque<WaitingList> lists_;
};

}  // namespace

std::unique_ptr<PredictionWriter> prediction_writer(const Answers& answers, Output& output,
                                                    bool json) {
  if (json) return std::make_unique<JsonPredictionWriter>(answers, output);
  return std::make_unique<CsvWriter>(answers, output);
}

bool holds_predictions(std::string_view start, bool keeps) {
  if (start.starts_with("{\n  \"classes\": ")) {
    return start.find("\n  \"predictions\": ") != std::string_view::npos;
  }
  const std::vector<std::string_view> headings = split_at_commas(first_line(start));
  const auto found = std::ranges::find(headings, "prediction");
  if (found == headings.end()) return false;
  if (found + 1 == headings.end()) return keeps || found == headings.begin();
  return std::ranges::any_of(std::array{"score", "\"score_", "probability_", "\"probability_"},
                             [&](const char* name) { return found[1].starts_with(name); });
}

}  // namespace rosenblatt::cli
