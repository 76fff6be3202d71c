// Chooses a table's columns from its profile, and has each fitted by its kind.

#include "features/fit_schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "features/reading.hpp"
#include "features/vocabulary.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using Verdict = RowNumbers::Verdict;

class TableFitter {
 public:
  TableFitter(const TableProfile& profile, const ColumnSums& training, const Fitters& fitters,
              Fitted& fitted)
      : profile_(profile),
        training_(training),
        fitters_(fitters),
        encoder_(fitted.encoder),
        notes_(fitted.notes),
        codes_(profile.columns.size()) {
    for (std::uint32_t code = 0; code < profile.words.size(); ++code) {
      codes_[profile.words.column(code)].push_back(code);
    }
    encoder_.category_of_code.assign(profile.words.size(), Vocabulary::absent);
  }

  void fit() {
    const TrainingPlan& layout = profile_.layout;
    Schema& schema = encoder_.schema;
    schema.named = layout.header;
    schema.given = layout.given;
    schema.layout.assign(layout.names.size(), '-');
    if (notes_.label_column != 0) schema.layout[notes_.label_column - 1] = 'l';
    const std::vector<Verdict> verdicts = identify();
    Refusals refusals = profile_.refusals;
    for (std::uint32_t slot = 0; slot < verdicts.size(); ++slot) {
      const PlannedColumn& planned = layout.columns[slot];
      if (verdicts[slot] != Verdict::feature) {
        notes_.identifiers.push_back(planned.draft.name);
      } else if (is_empty(slot)) {
        notes_.empty_columns.push_back(planned.draft.name);
      } else {
        try {
          schema.columns.push_back(fit_column(slot));
        } catch (const DataError& error) {
          refusals.add(
              DataError(error.cause(), error.place().file.empty()
                                           ? Place{profile_.files[0], 0, planned.position + 1}
                                           : error.place()));
        }
        schema.layout[planned.position] = 'f';
        encoder_.slots.push_back(slot);
        note(notes_.blanks, planned.draft.name, profile_.totals.blanks[slot]);
      }
    }
    refusals.throw_if_any();
    encoder_.features = feature_count(schema);
    note_kinds(notes_, schema);
  }

 private:
  [[nodiscard]] bool is_empty(std::size_t slot) const {
    return profile_.totals.blanks[slot] == profile_.totals.rows;
  }

  /// Which columns are identifiers. One that only its values give away stays if nothing else would.
  [[nodiscard]] std::vector<Verdict> identify() const {
    std::vector<Verdict> verdicts;
    bool has_feature = false;
    for (const ColumnProfile& column : profile_.columns) {
      const std::size_t slot = verdicts.size();
      const bool mostly_filled = 2 * profile_.totals.blanks[slot] < profile_.totals.rows;
      const PlannedColumn& planned = profile_.layout.columns[slot];
      const bool too_soon = profile_.first_batch && column.word_cells < 30 &&
                            !names_an_identifier(planned.draft.name);
      const bool names_rows = column.distinct_words > 0 && !column.has_numbers && !planned.forced &&
                              !too_soon &&
                              are_nearly_unique(column.distinct_words, column.word_cells);
      verdicts.push_back(column.abandoned ? Verdict::by_name
                         : !mostly_filled ? Verdict::feature
                         : names_rows     ? Verdict::by_name
                                          : column.row_numbers.verdict());
      has_feature = has_feature || (verdicts.back() == Verdict::feature && !is_empty(slot));
    }
    if (!has_feature) std::ranges::replace(verdicts, Verdict::by_values, Verdict::feature);
    return verdicts;
  }

  Column fit_column(std::size_t slot) {
    const PlannedColumn& planned = profile_.layout.columns[slot];
    const ColumnProfile& seen = profile_.columns[slot];
    Column column = planned.draft;
    std::vector<WordCount> words;
    for (const std::uint32_t code : codes_[slot]) {
      words.push_back(
          {profile_.words.word(code), profile_.totals.word_rows[code], training_.word_rows[code]});
    }
    if (!words.empty()) column.kind = Column::Kind::category;
    if (!words.empty() && seen.has_numbers) {
      throw DataError(fmt::format("column {} holds both numbers and words, of which this is the "
                                  "first; correct them, name them as blanks with {}, or read the "
                                  "column as categories with {}",
                                  in_quotes(column.name), option_name("missing"),
                                  option_with("categorical", planned.position + 1)),
                      seen.first_word);
    }
    const ColumnFacts facts{training_.rows - training_.blanks[slot],
                            training_.sums[slot],
                            words,
                            seen.first_word,
                            planned.settled,
                            planned.forced,
                            encoder_.schema.verbatim};
    kind_of(column).fit(column, facts, notes_);
    const auto fitter = std::ranges::lower_bound(fitters_, slot, {}, &Fitters::value_type::first);
    if (fitter != fitters_.end() && fitter->first == slot) fitter->second->fit(column, notes_);
    for (std::size_t w = 0; w < words.size(); ++w) {
      encoder_.category_of_code[codes_[slot][w]] = words[w].category;
    }
    if (column.kind == Column::Kind::number) note_outliers(slot, column.name);
    return column;
  }

  /// Lists the few largest cells, if they are ten times as large as any other.
  void note_outliers(std::size_t slot, const std::string& name) {
    constexpr std::uint64_t telling_rows = 20;
    if (profile_.extremes.empty() || profile_.totals.rows < telling_rows) return;
    const auto& cells = profile_.extremes[slot].cells;
    if (cells.back().value == 0) return;
    std::size_t count = cells.size() - 1;
    while (count > 0 && std::abs(cells[count - 1].value) <= 10 * std::abs(cells[count].value))
      --count;
    for (const Extremes::Cell& cell : std::span(cells).first(count)) {
      notes_.outliers.push_back(
          {name, cell.value, {profile_.files[cell.file], cell.line, cell.column}});
    }
  }

  const TableProfile& profile_;
  const ColumnSums& training_;
  const Fitters& fitters_;
  Encoder& encoder_;
  Notes& notes_;
  /// The words of each slot.
  std::vector<std::vector<std::uint32_t>> codes_;
};

void fit_indices(const TableProfile& profile, Encoder& encoder) {
  const std::uint32_t stored_first = encoder.stored_first_index = profile.layout.plan.first_index;
  encoder.schema.first_index = profile.has_wrapped_index ? 0 : stored_first;
  encoder.features = profile.index_bound + static_cast<std::size_t>(profile.has_wrapped_index);
  constexpr std::size_t cheap_weights = std::size_t{1} << 18U;
  constexpr std::size_t most_idle_per_used = 16;
  if (encoder.features * hyperplane_count(profile.classes.names.size()) <= cheap_weights ||
      encoder.features <= most_idle_per_used * profile.indices.size()) {
    return;
  }
  std::vector<std::uint32_t>& indices = encoder.schema.indices = profile.indices.list();
  for (std::uint32_t& index : indices) index += stored_first;
  if (profile.has_wrapped_index) std::rotate(indices.begin(), indices.end() - 1, indices.end());
  encoder.features = indices.size();
}

Fitted fit(const TableProfile& profile, const ColumnSums& training, const Fitters& fitters) {
  Fitted fitted{{profile.schema}, profile.notes};
  if (profile.layout.format == Format::libsvm) {
    fit_indices(profile, fitted.encoder);
  } else {
    TableFitter(profile, training, fitters, fitted).fit();
  }
  fitted.notes.features = fitted.encoder.features;
  if (fitted.encoder.features > 0) return fitted;
  const std::vector<std::string>& identifiers = fitted.notes.identifiers;
  throw DataError(identifiers.empty()
                      ? "there is no feature to learn from, only labels; add or keep one"
                      : fmt::format("no feature is left once the identifiers ({}) are left out; "
                                    "keep one with {} or {}",
                                    quoted_list(identifiers), option_name("categorical"),
                                    option_name("numeric")),
                  {profile.files[0]});
}

}  // namespace

Fitted fit_schema(const TableProfile& profile, const ColumnSums& training) {
  return fit(profile, training, profile.fitters);
}

Fitted fit_schema(const TableProfile& profile, const ParsedRows& rows,
                  std::span<const RowIndex> training, unsigned threads) {
  ColumnSums sums;
  sums.word_rows.resize(profile.words.size());
  for (const RowIndex row : training) {
    if (row >= rows.count) throw OptionError("a training row is past the end of the table");
    if (!rows.sparse) sums.add(rows, row, 1);
  }
  const Fitters fitters = profile.layout.make_fitters();
  for (const auto& [slot, fitter] : fitters) fitter->add({rows, slot}, training, threads);
  return fit(profile, training.empty() ? profile.totals : sums, fitters);
}

}  // namespace rosenblatt
