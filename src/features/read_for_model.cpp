// Reads new data for a model, to apply it or to go on training it.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "features/model_columns.hpp"
#include "features/reading.hpp"
#include "features/schema_extension.hpp"
#include "rosenblatt/prediction_rows.hpp"
#include "rosenblatt/table.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

/// Leaves one fault for each bad row, in order, and removes the rows that have one.
void drop_bad_rows(Chunk& chunk) {
  const auto line = [](const DataError& error) { return error.place().line; };
  std::ranges::stable_sort(chunk.bad_rows, {}, line);
  chunk.bad_rows.erase(std::ranges::unique(chunk.bad_rows, {}, line).begin(), chunk.bad_rows.end());
  const std::span<const std::uint32_t> lines = chunk.row_lines.span();
  std::vector<std::uint32_t> rows;
  for (const DataError& error : chunk.bad_rows) {
    const auto found = std::ranges::lower_bound(lines, line(error));
    if (found != lines.end() && *found == line(error))
      rows.push_back(static_cast<std::uint32_t>(found - lines.begin()));
  }
  chunk.drop_rows(rows);
}

class ModelReader {
 public:
  using Begin = std::function<void(std::span<const std::string>)>;

  ModelReader(const Model& model, ReadOptions options, LabelUse use, bool extends = false)
      : model_(model),
        options_(std::move(options)),
        use_(use),
        columns_(model),
        applied_{{}, model.classes} {
    applied_.notes.features = model.features;
    if (options_.missing.empty()) options_.missing = model.schema.missing;
    if (extends) extension_.emplace(model.schema);
  }

  /// `take` gets each chunk, with categories and classes in place of its own codes.
  void read(FilesOrFrame input, Observer* observer, const std::function<void(const Chunk&)>& take,
            const std::function<void()>& after_take = {}) {
    std::string first_file;
    SnifferHints hints = columns_.hints();
    if (prediction_ != nullptr) hints.answering = &answering_;
    for_each_source(input, options_, hints, observer, [&](RowSource& source) {
      const ParsePlan plan = in_file(source.name(), [&] { return plan_for(source.sample()); });
      if (first_file.empty()) {
        first_file = source.name();
        note_first_file(source.sample(), plan);
        if (use_ == LabelUse::if_present)
          use_ = plan.reads_labels ? LabelUse::require : LabelUse::ignore;
      }
      const CellConverter converter(source.sample(), plan, options_,
                                    [this](std::size_t slot) -> const Column& {
                                      return columns_.encoder.schema.columns[slot];
                                    });
      const auto recode = [&](Chunk& chunk) {
        converter.convert(chunk, [](const DataError& fault) { throw fault; });
        drop_bad_rows(chunk);
        note_rows(applied_.notes, chunk);
        if (!chunk.rows.sparse && !chunk.rows.plain) recode_words(chunk);
        recode_labels(chunk);
        if (extension_) extension_->add(chunk.rows, options_.threads);
        take(chunk);
      };
      source.parse(plan, recode, after_take);
    });
    if (use_ == LabelUse::require) require_rows(applied_.notes, first_file);
    if (!extension_) return;
    extension_->extend(columns_.encoder, applied_.notes);
    applied_.notes.features = columns_.encoder.features;
  }

  [[nodiscard]] Extended result() && {
    Applied applied = finish();
    // A model without columns was given some only to find its features by position.
    const bool borrowed = model_.schema.columns.empty() && !columns_.encoder.schema.columns.empty();
    Schema schema = borrowed ? model_.schema : columns_.encoder.schema;
    return {std::move(columns_.encoder), std::move(schema), std::move(applied)};
  }

  [[nodiscard]] Dataset gather(FilesOrFrame input, Observer* observer) && {
    Gathered all;
    read(input, observer, [&all](const Chunk& chunk) { all.add(chunk); });
    Encoded encoded = encode(std::move(all.rows));
    auto [encoder, schema, applied] = std::move(*this).result();
    return {std::move(encoded.features), {std::move(encoded.labels), std::move(applied.classes)},
            std::move(encoded.weights),  std::move(schema),
            std::move(applied.notes),    std::move(all.skipped)};
  }

  [[nodiscard]] Applied stream(FilesOrFrame input, Observer* observer,
                               const std::function<void(const Encoded&)>& take) && {
    read(input, observer, [&](const Chunk& chunk) {
      if (chunk.rows.count > 0) take(encode(chunk));
    });
    return finish();
  }

  [[nodiscard]] Notes answer(const Files& files, const PredictionOptions& prediction,
                             const Begin& begin,
                             const std::function<void(const PredictionRows&)>& take,
                             Observer* observer) && {
    prediction_ = &prediction;
    begin_ = begin;
    std::size_t unread_rows = 0;
    answering_ = {prediction.skip_bad_rows, [this](const FileSample& sample) { plan_for(sample); },
                  [&](const DataError& error) {
                    begin_once(columns_.guess_kept(prediction.keep));
                    TextCells blanks;
                    while (blanks.size() < *kept_count_) blanks.add("");
                    take({{}, {{0, error}}, blanks, {}});
                    ++unread_rows;
                  }};
    // The first encoder of a text builds its index, for which no row should wait.
    for (const Column& column : model_.schema.columns) {
      if (column.kind == Column::Kind::text) std::ignore = kind_of(column).encoder(column, false);
    }
    read(files, observer, [&](const Chunk& chunk) {
      PredictionRows rows{.kept = chunk.kept,
                          .place = [&chunk](std::size_t row) { return chunk.place(row, 0); }};
      if (chunk.rows.count > 0) rows.features = encode(chunk).features;
      const std::span<const std::uint32_t> lines = chunk.row_lines.span();
      for (const DataError& error : chunk.bad_rows) {
        const auto [file, line, column] = error.place();
        rows.bad.push_back(
            {static_cast<std::size_t>(std::ranges::lower_bound(lines, line) - lines.begin()),
             DataError(error.cause(), {chunk.start.file, chunk.start.line + line, column})});
      }
      unread_rows += rows.bad.size();
      take(rows);
    });
    applied_.notes.rows += unread_rows;
    return finish().notes;
  }

 private:
  [[nodiscard]] Encoded encode(const Chunk& chunk) {
    auto rows = std::make_shared<ParsedRows>();
    rows->append(chunk.rows);
    return encode(std::move(rows));
  }

  [[nodiscard]] Encoded encode(std::shared_ptr<ParsedRows> rows) {
    const std::span<const ClassId> labels = rows->labels.span();
    const std::span<const double> weights = rows->weights.span();
    Encoded encoded{{}, {labels.begin(), labels.end()}, {weights.begin(), weights.end()}};
    const std::size_t entries = rows->indices.size();
    rows->sparse = applied_.notes.format == Format::libsvm;
    encoded.features = columns_.encoder.encode(std::move(rows), options_.threads);
    if (entries > 0)
      applied_.notes.unseen_indices += entries - value_count(encoded.features.view());
    return encoded;
  }

  [[nodiscard]] Applied finish() {
    Notes& notes = applied_.notes;
    for (std::size_t slot = 0; slot < counts_.size(); ++slot) {
      const std::string& name = columns_.encoder.schema.columns[slot].name;
      note(notes.blanks, name, counts_[slot].blanks);
      note(notes.respelt, name, counts_[slot].respelt);
      note(pool_of(slot) == no_word ? notes.unseen_categories : notes.pooled, name,
           counts_[slot].unseen);
    }
    note_kinds(notes, columns_.encoder.schema);
    return std::move(applied_);
  }

  void note_first_file(const FileSample& sample, const ParsePlan& plan) {
    note_form(applied_.notes, sample, plan);
    applied_.notes.header_unused =
        sample.header && sample.description.empty() && !columns_.encoder.schema.named;
    // Columns that training left out too are no news.
    std::vector<std::string>& ignored = applied_.notes.ignored_columns;
    for (std::size_t c = 0; c < plan.fields.size(); ++c) {
      if (plan.fields[c].role == ColumnPlan::Role::skip && !columns_.was_left_out(sample, c) &&
          std::ranges::find(plan.kept, c) == plan.kept.end())
        ignored.push_back(sample.names[c]);
    }
  }

  void begin_once(std::span<const std::string> kept_names) {
    if (kept_count_) return;
    kept_count_ = kept_names.size();
    begin_(kept_names);
  }

  ParsePlan plan_for(const FileSample& sample) {
    const bool is_table = sample.format == Format::table;
    ParsePlan plan = is_table ? plan_for_table(sample) : plan_for_libsvm(sample);
    if (prediction_ == nullptr) return plan;
    if (!is_table && !prediction_->keep.empty())
      throw DataError("sparse rows have no columns to name; drop " + option_name("keep"));
    std::vector<std::string> names;
    plan.lists_bad_rows = true;
    plan.kept = columns_.find_kept(sample, plan, prediction_->keep, names);
    begin_once(names);
    if (names.size() != kept_count_) {
      throw DataError(fmt::format("{} names {} here, and {} before; name each column once",
                                  option_name("keep"), counted(names.size(), "column"),
                                  *kept_count_));
    }
    return plan;
  }

  ParsePlan plan_for_table(const FileSample& sample) {
    columns_.expect_table();
    counts_.resize(columns_.categories.size());
    return columns_.plan(sample, options_, use_);
  }

  [[nodiscard]] ParsePlan plan_for_libsvm(const FileSample& sample) const {
    if (options_.weight)
      throw DataError("a LIBSVM file has no columns to name; drop " + option_name("weight"));
    const Schema& schema = model_.schema;
    if (std::ranges::any_of(schema.columns,
                            [](auto& c) { return c.kind != Column::Kind::number; })) {
      throw DataError("the model has categorical columns, and this is a LIBSVM file; give a table");
    }
    if (sample.partial && !schema.first_index && !options_.first_index && !sample.has_index_zero &&
        sample.last_index < static_cast<double>(model_.features)) {
      throw DataError(fmt::format(
          "neither the model nor the first rows show where indices start; pass {} or {}",
          option_with("first_index", "0"), option_with("first_index", "1")));
    }
    const std::uint32_t usual = schema.first_index.value_or(sample.has_index_zero ? 0 : 1);
    return {.reads_labels =
                use_ == LabelUse::require || (use_ != LabelUse::ignore && sample.has_labels),
            .first_index = static_cast<std::uint32_t>(options_.first_index.value_or(usual)),
            .first_index_is_known = options_.first_index || !schema.first_index};
  }

  struct Counts {
    std::uint64_t blanks = 0;
    std::uint64_t respelt = 0;
    std::uint64_t unseen = 0;
    std::optional<std::uint32_t> pool;
  };

  /// The position of the category that takes the unseen ones, or `no_word`.
  std::uint32_t pool_of(std::size_t slot) {
    std::optional<std::uint32_t>& pool = counts_[slot].pool;
    if (!pool) pool = pool_position(columns_.encoder.schema.columns[slot]);
    return *pool;
  }

  /// What a word of a chunk stands for.
  struct Meaning {
    std::uint32_t code = no_word;
    bool respelt = false;
    bool unseen = false;
  };

  Meaning meaning_of(std::string_view word, std::size_t slot) {
    const Vocabulary::Match match = columns_.categories[slot]->find(word);
    const bool known = match.position != Vocabulary::absent;
    if (!known && extension_) {
      if (const std::uint32_t code = extension_->add_category(slot, word); code != no_word)
        return {code};
    }
    const std::uint32_t category =
        known ? static_cast<std::uint32_t>(match.position) : pool_of(slot);
    return {extension_ && category != no_word ? extension_->code_of(slot, category) : category,
            match.respelt, !known};
  }

  /// For each word of a chunk, if it is one of a column's many categories, as they are spelt.
  [[nodiscard]] std::vector<std::optional<Meaning>> exact_meanings(const Dictionary& words) const {
    constexpr std::size_t many = 2000;
    std::map<std::uint32_t, std::vector<std::uint32_t>> codes_of_slot;
    for (std::uint32_t code = 0; code < words.size() && !extension_; ++code) {
      const std::uint32_t slot = words.column(code);
      if (columns_.categories[slot] &&
          columns_.encoder.schema.columns[slot].categories.size() > many)
        codes_of_slot[slot].push_back(code);
    }
    std::vector<std::optional<Meaning>> meanings(words.size());
    for (const auto& [slot, codes] : codes_of_slot) {
      std::vector<std::string_view> texts(codes.size());
      std::ranges::transform(codes, texts.begin(), [&](auto code) { return words.word(code); });
      const std::vector<std::int32_t> positions = columns_.categories[slot]->find_exact(texts);
      for (std::size_t w = 0; w < codes.size(); ++w) {
        if (positions[w] != Vocabulary::absent)
          meanings[codes[w]] = Meaning{static_cast<std::uint32_t>(positions[w])};
      }
    }
    return meanings;
  }

  void recode_words(Chunk& chunk) {
    std::vector<std::optional<Meaning>> meanings = exact_meanings(chunk.words);
    double* cell = chunk.rows.values.data();
    for (std::size_t row = 0; row < chunk.rows.count; ++row) {
      for (std::size_t slot = 0; slot < counts_.size(); ++slot, ++cell) {
        if (!std::isnan(*cell)) continue;
        const std::uint32_t word = word_of(*cell);
        if (word == no_word) {
          ++counts_[slot].blanks;
          continue;
        }
        std::optional<Meaning>& meaning = meanings[word];
        if (!meaning) meaning = meaning_of(chunk.words.word(word), slot);
        counts_[slot].respelt += static_cast<std::uint64_t>(meaning->respelt);
        counts_[slot].unseen += static_cast<std::uint64_t>(meaning->unseen);
        *cell = word_cell(meaning->code);
      }
    }
  }

  void recode_labels(Chunk& chunk) {
    std::vector<ClassId> ids(chunk.labels.size(), Vocabulary::absent);
    for (std::size_t row = 0; row < chunk.rows.labels.size(); ++row) {
      const auto code = static_cast<std::size_t>(chunk.rows.labels[row]);
      if (ids[code] == Vocabulary::absent)
        ids[code] = class_of(chunk.labels.word(code), chunk, row);
      chunk.rows.labels[row] = ids[code];
    }
  }

  ClassId class_of(std::string_view label, const Chunk& chunk, std::size_t row) {
    const ClassId known = columns_.classes.find(label).position;
    if (known != Vocabulary::absent) return known;
    if (model_.schema.positive) return 0;
    std::vector<std::string>& classes = applied_.classes;
    if (classes.size() >= model_.classes.size() + most_new_classes) {
      throw DataError(
          fmt::format("more than {} labels are none of the model's classes ({}); name "
                      "the right column with {}",
                      grouped(most_new_classes), quoted_list(model_.classes), option_name("label")),
          chunk.place(row, applied_.notes.label_column));
    }
    columns_.classes.add(classes.emplace_back(composed(label)));
    return static_cast<ClassId>(classes.size() - 1);
  }

  static constexpr std::size_t most_new_classes = 1000;

  const Model& model_;
  ReadOptions options_;
  LabelUse use_;
  ModelColumns columns_;
  Applied applied_;
  std::vector<Counts> counts_;
  std::optional<SchemaExtension> extension_;

  // Only where each row is answered.
  const PredictionOptions* prediction_ = nullptr;
  Answering answering_;
  Begin begin_;
  /// Set once `begin_` has been called.
  std::optional<std::size_t> kept_count_;
};

}  // namespace

Applied read_for_model(const Model& model, const Files& files, const ReadOptions& options,
                       LabelUse labels, const std::function<void(const Encoded&)>& take,
                       Observer* observer) {
  return ModelReader(model, options, labels).stream(files, observer, take);
}

Dataset read_dataset_for_model(const Model& model, const Files& files, const ReadOptions& options,
                               LabelUse labels, Observer* observer) {
  return ModelReader(model, options, labels).gather(files, observer);
}

Dataset read_dataset_extending(const Model& model, const Files& files, const ReadOptions& options,
                               LabelUse labels, Observer* observer) {
  return ModelReader(model, options, labels, true).gather(files, observer);
}

Applied read_for_model(const Model& model, const Frame& frame, const ReadOptions& options,
                       LabelUse labels, const std::function<void(const Encoded&)>& take,
                       Observer* observer) {
  return ModelReader(model, options, labels).stream(frame, observer, take);
}

Dataset read_dataset_for_model(const Model& model, const Frame& frame, const ReadOptions& options,
                               LabelUse labels, Observer* observer) {
  return ModelReader(model, options, labels).gather(frame, observer);
}

Dataset read_dataset_extending(const Model& model, const Frame& frame, const ReadOptions& options,
                               LabelUse labels, Observer* observer) {
  return ModelReader(model, options, labels, true).gather(frame, observer);
}

Notes read_for_prediction(const Model& model, const Files& files, const ReadOptions& reading,
                          const PredictionOptions& options, const ModelReader::Begin& begin,
                          const std::function<void(const PredictionRows&)>& take,
                          Observer* observer) {
  return ModelReader(model, reading, LabelUse::ignore)
      .answer(files, options, begin, take, observer);
}

Extended read_extending(const Model& model, const Files& files, const ReadOptions& options,
                        Observer* observer, const std::function<void(const Chunk&)>& take,
                        const std::function<void()>& after_take) {
  ModelReader reader(model, options, LabelUse::require, true);
  reader.read(files, observer, take, after_take);
  return std::move(reader).result();
}

}  // namespace rosenblatt
