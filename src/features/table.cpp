// Reads training data into memory, and encodes it.
//
// The kinds of column are planned from the first rows. Where later rows show another kind, the data
// is read a second time.

#include "rosenblatt/table.hpp"

#include <algorithm>
#include <exception>
#include <filesystem>
#include <set>
#include <utility>

#include "features/fit_schema.hpp"
#include "features/reading.hpp"
#include "features/type_detection.hpp"
#include "read/csv/dialect_detection.hpp"

namespace rosenblatt {
namespace {

bool can_be_read_again(FilesOrFrame input, const ReadOptions& options) {
  const auto is_file = [](const std::string& path) {
    std::error_code ignored;
    return path != "-" && std::filesystem::is_regular_file(path, ignored);
  };
  return input.files == nullptr || (std::ranges::all_of(*input.files, is_file) &&
                                    (!options.labels || is_file(*options.labels)));
}

/// The columns that were blank in the first rows, and whose later words are not categories.
Drafts kinds_after_blanks(const TableProfile& profile, const ParsedRows& rows,
                          const ReadOptions& options) {
  Drafts drafts;
  for (std::size_t slot = 0; slot < profile.columns.size(); ++slot) {
    const PlannedColumn& planned = profile.layout.columns[slot];
    if (profile.layout.plan.fields[planned.position].role != ColumnPlan::Role::undecided ||
        profile.columns[slot].has_numbers) {
      continue;
    }
    SampleColumn sample(FileSample{}, 0, options);
    sample.style.point = profile.notes.decimal == Decimal::comma ? ',' : '.';
    const Cells cells{rows, slot};
    for (std::size_t row = 0; row < cells.size && sample.words.size() < sample_records; ++row) {
      const std::uint32_t code = word_of(cells[row]);
      if (code != no_word) sample.words.push_back(profile.words.word(code));
    }
    if (sample.words.empty()) continue;
    Column draft = planned.draft;
    detect_kind(sample, draft);
    if (draft.kind != Column::Kind::category) drafts.emplace(planned.position, std::move(draft));
  }
  return drafts;
}

bool holds_levels_or_codes(const TableProfile& profile, std::size_t position) {
  const std::uint32_t slot = profile.layout.plan.fields[position].slot;
  std::vector<WordCount> words;
  for (std::uint32_t code = 0; code < profile.words.size(); ++code) {
    if (profile.words.column(code) != slot) continue;
    words.push_back({profile.words.word(code), profile.totals.word_rows[code]});
  }
  return !profile.columns[slot].abandoned && are_levels_or_codes(words);
}

}  // namespace

struct Table::State {
  TableProfile profile;
  Gathered all;
  Labels labels;
  unsigned threads = 0;
  /// The positions of the columns that were taken for numbers, and had a cell refused.
  std::set<std::size_t> with_strays;

  static std::unique_ptr<State> of(FilesOrFrame input, const ReadOptions& options,
                                   Observer* observer) {
    auto state = std::make_unique<State>();
    std::exception_ptr refusal;
    try {
      state->read(input, options, observer);
    } catch (const DataError&) {
      if (state->with_strays.empty() || !can_be_read_again(input, options)) throw;
      refusal = std::current_exception();
    }
    Drafts revised = kinds_after_blanks(state->profile, *state->all.rows, options);
    const std::set<std::size_t> with_strays = state->with_strays;
    for (const std::size_t position : with_strays) {
      Column& draft = revised[position];
      draft.name = state->profile.layout.names[position];
      draft.kind = Column::Kind::category;
    }
    if (!refusal && (revised.empty() || !can_be_read_again(input, options))) return state;

    state = std::make_unique<State>();
    state->profile.revised = std::move(revised);
    try {
      state->read(input, options, observer);
    } catch (const DataError&) {
      if (!refusal) throw;
      std::rethrow_exception(refusal);
    }
    for (const std::size_t position : with_strays) {
      if (!holds_levels_or_codes(state->profile, position)) std::rethrow_exception(refusal);
    }
    return state;
  }

  void note_strays(const Chunk& chunk) {
    const TrainingPlan& layout = profile.layout;
    for (const DataError& fault : chunk.refusals) {
      const std::size_t position = fault.place().column - 1;
      if (position >= layout.plan.fields.size()) continue;
      const ColumnPlan& field = layout.plan.fields[position];
      if (field.role == ColumnPlan::Role::number && !layout.columns[field.slot].settled) {
        with_strays.insert(position);
      }
    }
  }

  void read(FilesOrFrame input, const ReadOptions& options, Observer* observer) {
    threads = options.threads;
    PageFetcher values;
    PageFetcher indices;
    const auto gather = [&](const Chunk& chunk) {
      note_strays(chunk);
      all.add(chunk);
      values.follow(all.rows->values);
      indices.follow(all.rows->indices);
    };
    profile.feeds_fitters = false;
    profile.read(input, options, observer, gather, [&] {
      values.fetch();
      indices.fetch();
    });
    // Fitting lists these together with any that it finds.
    if (!profile.refusals.empty()) (void)fit({});
    labels = {profile.classes.ids(all.rows->labels.span()), profile.classes.names};
    all.rows->labels = {};
  }

  [[nodiscard]] Fitted fit(std::span<const RowIndex> training) const {
    return fit_schema(profile, *all.rows, training, threads);
  }

  [[nodiscard]] Dataset finish(Fitted fitted, std::shared_ptr<ParsedRows> rows, Labels ids) const {
    std::vector<double> weights(rows->weights.span().begin(), rows->weights.span().end());
    return {fitted.encoder.encode(std::move(rows), threads),
            std::move(ids),
            std::move(weights),
            std::move(fitted.encoder.schema),
            std::move(fitted.notes),
            all.skipped};
  }
};

Table::Table(const Files& files, const ReadOptions& options, Observer* observer)
    : state_(State::of(files, options, observer)) {}
Table::Table(const Frame& frame, const ReadOptions& options, Observer* observer)
    : state_(State::of(frame, options, observer)) {}
Table::Table(Table&& other) noexcept = default;
Table& Table::operator=(Table&& other) noexcept = default;
Table::~Table() = default;

const Labels& Table::labels() const { return state_->labels; }

Dataset Table::encode(std::span<const RowIndex> training) const& {
  return state_->finish(state_->fit(training), state_->all.rows, state_->labels);
}

Dataset Table::encode(std::span<const RowIndex> training) && {
  Fitted fitted = state_->fit(training);
  return state_->finish(std::move(fitted), std::move(state_->all.rows), std::move(state_->labels));
}

Dataset read_dataset(const Files& files, const ReadOptions& options, Observer* observer) {
  return Table(files, options, observer).encode();
}

Dataset read_dataset(const Frame& frame, const ReadOptions& options, Observer* observer) {
  return Table(frame, options, observer).encode();
}

std::uint64_t Dataset::input_row(std::size_t row) const {
  // Skipped row k has `skipped_rows[k] - k` kept rows before it.
  const auto comes_earlier = [&](const std::uint64_t& skipped) {
    return skipped - static_cast<std::uint64_t>(&skipped - skipped_rows.data()) <= row;
  };
  const auto later = std::partition_point(skipped_rows.begin(), skipped_rows.end(), comes_earlier);
  return row + static_cast<std::uint64_t>(later - skipped_rows.begin());
}

}  // namespace rosenblatt
