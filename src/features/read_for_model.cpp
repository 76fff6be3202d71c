// Reading new data for a model.

#include <fmt/format.h>

#include <algorithm>

#include "features/model_columns.hpp"
#include "features/reading.hpp"
#include "rosenblatt/table.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

class Applier {
 public:
  Applier(const Model& model, ReadOptions options, LabelUse use)
      : model_(model),
        options_(std::move(options)),
        use_(use),
        columns_(model),
        applied_{{}, model.classes} {
    applied_.notes.features = model.features;
    if (options_.missing.empty()) options_.missing = model.schema.missing;
  }

  /// `take` gets each block, with categories and classes in place of its own codes.
  void read(const Files& files, Observer* observer, const std::function<void(const Chunk&)>& take) {
    std::string first_file;
    for_each_input(files, options_, columns_.hints(), observer, [&](RowSource& input) {
      const ParsePlan plan = in_file(input.name(), [&] { return plan_for(input.sample()); });
      if (first_file.empty()) {
        first_file = input.name();
        note_first_file(input.sample(), plan);
        if (use_ == LabelUse::if_present)
          use_ = plan.reads_labels ? LabelUse::require : LabelUse::ignore;
      }
      input.parse(plan,
                  [&](Chunk& chunk) {
                    applied_.notes.rows += chunk.rows.count;
                    applied_.notes.unlabelled_rows += chunk.skipped.size();
                    if (!chunk.rows.sparse && !chunk.rows.plain) recode_words(chunk);
                    recode_labels(chunk);
                    take(chunk);
                  },
                  {});
    });
    if (use_ == LabelUse::require) require_rows(applied_.notes, first_file);
  }

  [[nodiscard]] Encoded encode(std::shared_ptr<ParsedRows> rows) {
    const std::span<const ClassId> labels = rows->labels.span();
    const std::span<const double> weights = rows->weights.span();
    Encoded encoded{{}, {labels.begin(), labels.end()}, {weights.begin(), weights.end()}};
    const std::size_t entries = rows->indices.size();
    rows->sparse = applied_.notes.format == Format::libsvm;
    encoded.features = columns_.encoder.encode(std::move(rows));
    if (entries > 0)
      applied_.notes.unseen_indices += entries - value_count(encoded.features.view());
    return encoded;
  }

  [[nodiscard]] Applied finish() && {
    Notes& notes = applied_.notes;
    for (std::size_t slot = 0; slot < counts_.size(); ++slot) {
      const std::string& name = columns_.encoder.schema.columns[slot].name;
      ++(columns_.categories[slot] ? notes.categorical_columns : notes.numeric_columns);
      note(notes.blanks, name, counts_[slot].blanks);
      note(notes.respelt, name, counts_[slot].respelt);
      note(notes.unseen_categories, name, counts_[slot].unseen);
    }
    return std::move(applied_);
  }

 private:
  void note_first_file(const FileSample& sample, const ParsePlan& plan) {
    note_form(applied_.notes, sample, plan);
    // Columns that training left out too are no news.
    std::vector<std::string>& ignored = applied_.notes.ignored_columns;
    for (std::size_t c = 0; c < plan.fields.size(); ++c) {
      if (plan.fields[c].role == ColumnPlan::Role::skip && !columns_.was_left_out(sample, c))
        ignored.push_back(sample.names[c]);
    }
  }

  ParsePlan plan_for(const FileSample& sample) {
    if (sample.format == Format::table) {
      columns_.expect_table();
      counts_.resize(columns_.categories.size());
      return columns_.plan(sample, options_, use_);
    }
    if (options_.weight) throw DataError("a LIBSVM file has no columns to name; drop --weight");
    const Schema& schema = model_.schema;
    if (std::ranges::count(schema.columns, Column::Kind::category, &Column::kind) > 0) {
      throw DataError("the model has categorical columns, and this is a LIBSVM file; give a table");
    }
    const std::uint32_t usual = schema.first_index.value_or(sample.has_index_zero ? 0 : 1);
    return {.reads_labels =
                use_ == LabelUse::require || (use_ != LabelUse::ignore && sample.has_labels),
            .first_index = static_cast<std::uint32_t>(options_.first_index.value_or(usual)),
            .first_index_is_known = options_.first_index || !schema.first_index};
  }

  void recode_words(Chunk& chunk) {
    matches_.clear();
    for (std::size_t code = 0; code < chunk.words.size(); ++code) {
      matches_.push_back(
          columns_.categories[chunk.words.column(code)]->find(chunk.words.word(code)));
    }
    double* cell = chunk.rows.values.data();
    for (std::size_t row = 0; row < chunk.rows.count; ++row) {
      for (Counts& counts : counts_) {
        if (std::isnan(*cell)) recode_word(*cell, counts);
        ++cell;
      }
    }
  }

  struct Counts {
    std::uint64_t blanks = 0;
    std::uint64_t respelt = 0;
    std::uint64_t unseen = 0;
  };

  void recode_word(double& cell, Counts& counts) const {
    if (word_of(cell) == no_word) {
      ++counts.blanks;
      return;
    }
    const Vocabulary::Match match = matches_[word_of(cell)];
    counts.respelt += static_cast<std::uint64_t>(match.respelt);
    counts.unseen += static_cast<std::uint64_t>(match.position == Vocabulary::absent);
    cell = word_cell(static_cast<std::uint32_t>(match.position));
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
      throw DataError(fmt::format("more than {} labels are none of the model's classes ({}); name "
                                  "the right column with --label",
                                  grouped(most_new_classes), quoted_list(model_.classes)),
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
  std::vector<Vocabulary::Match> matches_;
};

}  // namespace

Applied read_for_model(const Model& model, const Files& files, const ReadOptions& options,
                       LabelUse labels, const std::function<void(const Encoded&)>& take,
                       Observer* observer) {
  Applier applier(model, options, labels);
  applier.read(files, observer, [&](const Chunk& chunk) {
    if (chunk.rows.count == 0) return;
    auto rows = std::make_shared<ParsedRows>();
    rows->append(chunk.rows);
    take(applier.encode(std::move(rows)));
  });
  return std::move(applier).finish();
}

Dataset read_dataset_for_model(const Model& model, const Files& files, const ReadOptions& options,
                               LabelUse labels, Observer* observer) {
  Applier applier(model, options, labels);
  Gathered all;
  applier.read(files, observer, [&all](const Chunk& chunk) { all.add(chunk); });
  Encoded encoded = applier.encode(std::move(all.rows));
  Applied applied = std::move(applier).finish();
  return {std::move(encoded.features), {std::move(encoded.labels), std::move(applied.classes)},
          std::move(encoded.weights),  model.schema,
          std::move(applied.notes),    std::move(all.skipped)};
}

}  // namespace rosenblatt
