#include "features/fit_schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "features/reading.hpp"
#include "features/vocabulary.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using Codes = std::vector<std::uint32_t>;

class TableFitter {
 public:
  TableFitter(const TableProfile& profile, const ColumnSums& training, Fitted& fitted)
      : profile_(profile),
        training_(training),
        encoder_(fitted.encoder),
        notes_(fitted.notes),
        codes_(profile.candidates.size()) {
    for (std::uint32_t code = 0; code < profile.words.size(); ++code) {
      codes_[profile.words.column(code)].push_back(code);
    }
    encoder_.category_of_code.assign(profile.words.size(), Vocabulary::absent);
  }

  void fit() {
    Schema& schema = encoder_.schema;
    schema.named = profile_.layout.header;
    schema.layout.assign(profile_.layout.names.size(), '-');
    schema.layout[profile_.layout.label_column] = 'l';
    for (std::uint32_t slot = 0; slot < profile_.candidates.size(); ++slot) {
      const ColumnProfile& candidate = profile_.candidates[slot];
      const std::string& name = profile_.layout.names[candidate.column];
      const std::uint64_t blanks = profile_.totals.blanks[slot];
      const std::uint64_t rows = profile_.totals.rows;
      if (candidate.abandoned || (candidate.all_distinct && 2 * blanks < rows)) {
        notes_.identifiers.push_back(name);
      } else if (blanks == rows) {
        notes_.empty_columns.push_back(name);
      } else {
        schema.columns.push_back(codes_[slot].empty() ? numbers(slot, name)
                                                      : categories(slot, name));
        schema.layout[candidate.column] = 'f';
        encoder_.slots.push_back(slot);
        note(notes_.blanks, name, blanks);
      }
    }
    encoder_.features = feature_count(schema);
  }

 private:
  Column numbers(std::size_t slot, const std::string& name) {
    ++notes_.numeric_columns;
    const double mean =
        training_.sums[slot] / static_cast<double>(training_.rows - training_.blanks[slot]);
    return {name, Column::Kind::number, std::isfinite(mean) ? mean : 0};
  }

  Column categories(std::size_t slot, const std::string& name) {
    ++notes_.categorical_columns;
    const ColumnProfile& candidate = profile_.candidates[slot];
    if (!profile_.layout.forced[candidate.column]) refuse_other_than_categories(slot);
    std::vector<std::pair<std::string, std::uint32_t>> keyed;
    for (const std::uint32_t code : codes_[slot]) {
      keyed.emplace_back(likeness_key(profile_.words.word(code), profile_.verbatim), code);
    }
    std::ranges::sort(keyed);
    Column column{name, Column::Kind::category};
    std::uint64_t unseen = 0;
    std::uint64_t respelt = 0;
    Codes codes;
    for (auto next = keyed.begin(); next != keyed.end(); codes.clear()) {
      for (const std::string& key = next->first; next != keyed.end() && next->first == key;
           ++next) {
        codes.push_back(next->second);
      }
      const std::uint32_t usual = *std::ranges::max_element(
          codes, {}, [this](std::uint32_t code) { return training_.word_rows[code]; });
      const bool seen = training_.word_rows[usual] > 0;
      for (const std::uint32_t code : codes) {
        const std::uint64_t rows = profile_.totals.word_rows[code];
        if (code != usual && differ(code, usual, candidate)) respelt += rows;
        if (!seen) unseen += rows;
        if (seen) encoder_.category_of_code[code] = static_cast<int>(column.categories.size());
      }
      if (seen) column.categories.emplace_back(profile_.words.word(usual));
    }
    note(notes_.respelt, name, respelt);
    note(notes_.unseen_categories, name, unseen);
    return column;
  }

  /// Whether two like words are more than two ways to write one value.
  [[nodiscard]] bool differ(std::uint32_t code, std::uint32_t other,
                            const ColumnProfile& where) const {
    const std::string_view a = profile_.words.word(code);
    const std::string_view b = profile_.words.word(other);
    if (value_key(a, profile_.verbatim) == value_key(b, profile_.verbatim)) return false;
    // `Male` and `male` are one thing, but short codes such as `Aa` and `AA` may well be two.
    if (a.size() > 2 || a.size() != b.size()) return true;
    throw DataError(
        fmt::format("the categories {} and {} of column {} differ only in case; spell "
                    "them alike, or pass --verbatim if they are different",
                    in_quotes(a), in_quotes(b), in_quotes(profile_.layout.names[where.column])),
        {where.first_word.file, 0, where.first_word.column});
  }

  void refuse_other_than_categories(std::size_t slot) const {
    const ColumnProfile& candidate = profile_.candidates[slot];
    const Codes& codes = codes_[slot];
    std::size_t numbers = 0;
    std::size_t spaces = 0;
    for (const std::uint32_t code : codes) {
      numbers += static_cast<std::size_t>(read_number(profile_.words.word(code)).finite());
      spaces += static_cast<std::size_t>(std::ranges::count(profile_.words.word(code), ' '));
    }
    const std::uint64_t cells = profile_.totals.rows - profile_.totals.blanks[slot];
    // Text in a script that has no spaces shows by its length alone.
    const bool wordy = spaces >= 3 * codes.size() || candidate.word_bytes > 45 * codes.size();
    const bool free_text = wordy && codes.size() > 5 && 3 * codes.size() > cells;
    if (!free_text && 2 * numbers <= codes.size()) return;
    throw DataError(
        fmt::format("column {0} holds {1}, such as {2}; {3}, or read it as categories with "
                    "--categorical {4}",
                    in_quotes(profile_.layout.names[candidate.column]),
                    free_text ? "free text" : "words among its numbers",
                    in_quotes(profile_.words.word(codes[0])),
                    free_text ? fmt::format("leave it out with --ignore {}", candidate.column + 1)
                              : "correct them, name them as blanks with --missing",
                    candidate.column + 1),
        candidate.first_word);
  }

  const TableProfile& profile_;
  const ColumnSums& training_;
  Encoder& encoder_;
  Notes& notes_;
  /// The words of each slot.
  std::vector<Codes> codes_;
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

}  // namespace

Fitted fit_schema(const TableProfile& profile, const ColumnSums& training) {
  Fitted fitted{{}, profile.notes};
  Schema& schema = fitted.encoder.schema;
  schema.label = profile.notes.label_name;
  schema.label_type = profile.classes.type;
  schema.positive = profile.classes.positive;
  schema.verbatim = profile.verbatim;
  schema.missing = profile.missing;
  schema.dialect = profile.dialect;
  if (profile.layout.format == Format::libsvm) {
    fit_indices(profile, fitted.encoder);
  } else {
    TableFitter(profile, training, fitted).fit();
  }
  fitted.notes.features = fitted.encoder.features;
  if (fitted.encoder.features > 0) return fitted;
  const std::vector<std::string>& identifiers = fitted.notes.identifiers;
  throw DataError(identifiers.empty()
                      ? "there is no feature to learn from, only labels; add or keep one"
                      : fmt::format("no feature is left once the identifiers ({}) are left out; "
                                    "keep one with --categorical or --numeric",
                                    quoted_list(identifiers)),
                  {profile.first_file});
}

}  // namespace rosenblatt
