#include "features/profile.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "features/reading.hpp"
#include "read/csv/type_detection.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using Role = ColumnPlan::Role;

/// Whether `value`, rounded to as many decimals as `shown` has, is `shown`.
bool shows_as(double value, double shown) {
  constexpr int most_decimals = 6;
  double scale = 1;
  for (int i = 0; i < most_decimals && std::round(shown * scale) / scale != shown; ++i) scale *= 10;
  return std::abs(value - shown) * scale <= 0.501;
}

/// Takes the blocks of one file into a survey.
class Absorber {
 public:
  Absorber(TableProfile& profile, const ParsePlan& plan) : profile_(profile), columns_(plan.slots) {
    for (std::size_t c = 0; c < plan.fields.size(); ++c) {
      const ColumnPlan& field = plan.fields[c];
      if (field.role == Role::label) label_column_ = c + 1;
      if (field.role == Role::word || field.role == Role::undecided) worded_.push_back(field.slot);
      if (!field.has_slot()) continue;
      columns_[field.slot] = c + 1;
      if (field.role == Role::number && profile.candidates[field.slot].all_distinct) {
        numbered_.push_back(field.slot);
      }
    }
  }

  void absorb(Chunk& chunk) {
    ParsedRows& rows = chunk.rows;
    profile_.notes.rows += rows.count;
    profile_.notes.unlabelled_rows += chunk.skipped.size();
    profile_.labels.absorb(chunk, label_column_);
    if (rows.sparse) {
      profile_.indices.add(rows.indices.span(), rows.width);
      profile_.index_bound = std::max(profile_.index_bound, rows.width);
      profile_.has_wrapped_index = profile_.has_wrapped_index || !rows.plain;
      return;
    }
    codes_.assign(chunk.words.size(), no_word);
    for (std::size_t row = 0; row < rows.count && !worded_.empty(); ++row) {
      for (const std::size_t slot : worded_) recode(chunk, row, slot);
    }
    for (const std::size_t slot : numbered_) {
      std::vector<double>& numbers = profile_.candidates[slot].numbers;
      for (std::size_t row = 0; row < rows.count && numbers.size() < limits::categories; ++row) {
        const double cell = rows.values[(row * rows.width) + slot];
        if (!std::isnan(cell)) numbers.push_back(cell);
      }
    }
    profile_.totals.word_rows.resize(profile_.words.size());
    profile_.totals.add(rows, 0, rows.count);
    if (rows.count == 0) return;
    const std::span<const double> last = rows.values.span().last(rows.width);
    last_row_.assign(last.begin(), last.end());
    last_label_ = static_cast<std::size_t>(rows.labels[rows.count - 1]);
    last_place_ = chunk.place(rows.count - 1, 0);
  }

  /// A row of sums or means need not say so. Its label is then one too, and so a class of its own.
  void refuse_summary_row() const {
    const ColumnSums& totals = profile_.totals;
    if (last_row_.empty() || totals.rows < 5 || profile_.labels.rows_of(last_label_) > 1) return;
    bool sums = true;
    bool means = totals.rows >= 10;
    bool has_nonzero = false;
    // Whole numbers would too often match a rounded mean by chance.
    bool has_fraction = false;
    for (std::size_t slot = 0; slot < last_row_.size(); ++slot) {
      const double cell = last_row_[slot];
      if (std::isnan(cell)) continue;
      const double sum = totals.sums[slot] - cell;
      const auto above = static_cast<double>(totals.rows - totals.blanks[slot] - 1);
      sums = sums && std::abs(sum - cell) <= 1e-4 * std::abs(cell);
      means = means && above > 0 && shows_as(sum / above, cell);
      has_nonzero = has_nonzero || cell != 0;
      has_fraction = has_fraction || cell != std::floor(cell);
    }
    if (!(sums && has_nonzero) && !(means && has_fraction)) return;
    throw DataError(fmt::format("this row holds the {} of those above, and a totals row is not "
                                "data; remove it, or pass --verbatim",
                                sums ? "sums" : "means"),
                    last_place_);
  }

  /// Row numbers start afresh in each file, so they are judged a file at a time.
  void end_file() {
    for (const std::size_t slot : numbered_) {
      ColumnProfile& candidate = profile_.candidates[slot];
      std::vector<double> numbers = std::move(candidate.numbers);
      if (!std::ranges::is_sorted(numbers)) std::ranges::sort(numbers);
      // With fractions, `index` or `NO` is a measurement.
      const bool may_count =
          profile_.layout.names[candidate.column].starts_with(unnamed_prefix) ||
          std::ranges::all_of(numbers, [](double x) { return x == std::floor(x); });
      candidate.all_distinct = may_count && std::ranges::adjacent_find(numbers) == numbers.end();
    }
  }

 private:
  void recode(Chunk& chunk, std::size_t row, std::size_t slot) {
    double& cell = chunk.rows.values[(row * chunk.rows.width) + slot];
    ColumnProfile& candidate = profile_.candidates[slot];
    if (!std::isnan(cell)) {
      candidate.has_numbers = true;
      candidate.all_distinct = false;
    } else if (candidate.abandoned) {
      cell = blank_cell;
    } else if (const std::uint32_t local = word_of(cell); local != no_word) {
      const std::size_t known = profile_.words.size();
      std::uint32_t& code = codes_[local];
      if (code == no_word) {
        code = profile_.words.code(static_cast<std::uint32_t>(slot),
                                   composed(chunk.words.word(local)));
      }
      cell = word_cell(code);
      if (code == known) {
        count_word(candidate, chunk.words.word(local), chunk, row, slot);
      } else {
        candidate.all_distinct = false;
      }
    }
    if (candidate.has_numbers && candidate.distinct_words > 0) {
      throw DataError(
          fmt::format("column {} holds both numbers and words, of which this is the "
                      "first; correct them, name them as blanks with --missing, or read "
                      "the column as categories with --categorical {}",
                      name_of(candidate), candidate.column + 1),
          candidate.first_word);
    }
  }

  void count_word(ColumnProfile& candidate, std::string_view word, const Chunk& chunk,
                  std::size_t row, std::size_t slot) {
    constexpr std::size_t identifier_bytes = std::size_t{8} << 20U;
    if (candidate.distinct_words++ == 0) candidate.first_word = chunk.place(row, columns_[slot]);
    candidate.word_bytes += word.size();
    const bool too_many = candidate.distinct_words > limits::categories;
    if (candidate.all_distinct) {
      candidate.abandoned = too_many || candidate.word_bytes > identifier_bytes;
    } else if (too_many) {
      throw DataError(
          fmt::format("column {} has more than {} categories, which is the limit; group "
                      "them, or leave the column out with --ignore {}",
                      name_of(candidate), grouped(limits::categories), candidate.column + 1),
          chunk.place(row, columns_[slot]));
    }
  }

  [[nodiscard]] std::string name_of(const ColumnProfile& candidate) const {
    return in_quotes(profile_.layout.names[candidate.column]);
  }

  TableProfile& profile_;
  /// Of each slot in this file, from 1.
  std::vector<std::size_t> columns_;
  std::size_t label_column_ = 0;
  std::vector<std::size_t> worded_;
  std::vector<std::size_t> numbered_;
  /// The survey's code for each of a block's.
  std::vector<std::uint32_t> codes_;
  std::vector<double> last_row_;
  std::size_t last_label_ = 0;
  Place last_place_;
};

void begin(TableProfile& profile, const RowSource& input, const ReadOptions& options) {
  const TrainingPlan& layout = profile.layout = TrainingPlan(input.sample(), options);
  profile.first_file = input.name();
  profile.dialect = input.dialect();
  note_form(profile.notes, input.sample(), layout.plan);
  for (std::size_t c = 0; c < layout.names.size(); ++c) {
    const ColumnPlan& field = layout.plan.fields[c];
    if (field.role == Role::skip) profile.notes.ignored_columns.push_back(layout.names[c]);
    if (!field.has_slot()) continue;
    const bool may_identify =
        field.role != Role::number || (layout.header && names_an_identifier(layout.names[c]));
    profile.candidates.push_back({.column = c, .all_distinct = may_identify && !layout.forced[c]});
  }
}

}  // namespace

void ColumnSums::add(const ParsedRows& from, std::size_t first, std::size_t count) {
  const std::size_t width = from.width;
  sums.resize(width);
  blanks.resize(width);
  rows += count;
  double* __restrict totals = sums.data();
  std::size_t row = first;
  // Four rows at a time, or narrow ones would wait for each sum to come back from memory.
  for (; from.plain && row + 4 <= first + count; row += 4) {
    const double* __restrict cells = from.values.data() + (row * width);
    for (std::size_t slot = 0; slot < width; ++slot) {
      totals[slot] = totals[slot] + cells[slot] + cells[width + slot] + cells[(2 * width) + slot] +
                     cells[(3 * width) + slot];
    }
  }
  for (; row < first + count; ++row) {
    const double* __restrict cells = from.values.data() + (row * width);
    for (std::size_t slot = 0; slot < width; ++slot) {
      if (!std::isnan(cells[slot])) {
        totals[slot] += cells[slot];
      } else {
        ++(word_of(cells[slot]) == no_word ? blanks[slot] : word_rows[word_of(cells[slot])]);
      }
    }
  }
}

void TableProfile::read(const Files& files, const ReadOptions& options, Observer* observer,
                        const std::function<void(const Chunk&)>& take,
                        const std::function<void()>& chore) {
  verbatim = options.verbatim;
  missing = options.missing;
  SnifferHints hints;
  for_each_input(files, options, hints, observer, [&](RowSource& input) {
    const ParsePlan plan = in_file(input.name(), [&] {
      if (first_file.empty()) begin(*this, input, options);
      return layout.for_file(input.sample());
    });
    // For the files that follow. Options hold for all files, so they need no remembering.
    hints.dialect.decimal_comma = dialect.decimal_comma;
    hints.by_position = !layout.header;
    Absorber absorber(*this, plan);
    const auto absorb = [&](Chunk& chunk) {
      absorber.absorb(chunk);
      take(chunk);
    };
    input.parse(plan, absorb, chore);
    absorber.end_file();
    if (!verbatim) absorber.refuse_summary_row();
  });
  require_rows(notes, first_file);
  classes = labels.classes(options);
}

}  // namespace rosenblatt
