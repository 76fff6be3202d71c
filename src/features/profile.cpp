// Reads training data once, and gathers its TableProfile.

#include "features/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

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

/// Adds the chunks of one file to a profile.
class FileProfiler {
 public:
  FileProfiler(TableProfile& profile, const FileSample& sample, const ParsePlan& plan,
               const ReadOptions& options)
      : profile_(profile),
        converter_(
            sample, plan, options,
            [&](std::size_t slot) -> const Column& { return profile.layout.columns[slot].draft; }),
        threads_(options.threads),
        columns_(plan.slots) {
    for (std::size_t c = 0; c < plan.fields.size(); ++c) {
      const ColumnPlan& field = plan.fields[c];
      if (field.role == Role::label) label_column_ = c + 1;
      if (!field.has_slot()) continue;
      columns_[field.slot] = c + 1;
      if (field.role == Role::undecided || field.kind == Column::Kind::category) {
        worded_.push_back(field.slot);
      } else if (field.role == Role::number) {
        numbered_.push_back(field.slot);
      }
    }
  }

  void add(Chunk& chunk) {
    ParsedRows& rows = chunk.rows;
    note_rows(profile_.notes, chunk);
    for (const DataError& fault : chunk.refusals) {
      const Place& place = fault.place();
      profile_.refusals.add(DataError(
          fault.cause(), {chunk.start.file, chunk.start.line + place.line, place.column}));
    }
    if (profile_.layout.plan.reads_labels) profile_.labels.absorb(chunk, label_column_);
    if (rows.sparse) {
      profile_.indices.add(rows.indices.span(), rows.width);
      profile_.index_bound = std::max(profile_.index_bound, rows.width);
      profile_.has_wrapped_index = profile_.has_wrapped_index || !rows.plain;
      return;
    }
    codes_ = profile_.words.find_all(chunk.words.pairs());
    for (std::size_t row = 0; row < rows.count && !worded_.empty(); ++row) {
      for (const std::size_t slot : worded_) recode(chunk, row, slot);
    }
    converter_.convert(chunk, [this](const DataError& fault) { profile_.refusals.add(fault); });
    std::erase_if(numbered_, [&](std::size_t slot) {
      RowNumbers& numbers = profile_.columns[slot].row_numbers;
      if (numbers.verdict() == RowNumbers::Verdict::feature) return true;
      numbers.add({rows, slot});
      return false;
    });
    for (const auto& [slot, fitter] : profile_.fitters) fitter->add({rows, slot}, {}, threads_);
    profile_.totals.word_rows.resize(profile_.words.size());
    profile_.totals.add(rows, 0, rows.count);
    note_extremes(chunk);
    if (rows.count == 0 || !profile_.layout.plan.reads_labels) return;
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
                                "data; remove it, or pass {}",
                                sums ? "sums" : "means", option_on("verbatim")),
                    last_place_);
  }

 private:
  void note_extremes(const Chunk& chunk) {
    for (std::size_t slot = 0; slot < profile_.extremes.size(); ++slot) {
      auto& cells = profile_.extremes[slot].cells;
      if (profile_.totals.peaks[slot] <= std::abs(cells.back().value)) continue;
      const Cells column{chunk.rows, slot};
      for (std::size_t row = 0; row < column.size; ++row) {
        if (!(std::abs(column[row]) > std::abs(cells.back().value))) continue;
        cells.back() = {column[row], profile_.files.size() - 1,
                        chunk.start.line + chunk.row_lines[row], columns_[slot]};
        for (std::size_t k = cells.size() - 1;
             k > 0 && std::abs(cells[k].value) > std::abs(cells[k - 1].value); --k) {
          std::swap(cells[k], cells[k - 1]);
        }
      }
    }
  }

  void recode(Chunk& chunk, std::size_t row, std::size_t slot) {
    double& cell = chunk.rows.values[(row * chunk.rows.width) + slot];
    ColumnProfile& column = profile_.columns[slot];
    if (!std::isnan(cell)) {
      column.has_numbers = true;
    } else if (column.abandoned) {
      cell = blank_cell;
    } else if (const std::uint32_t local = word_of(cell); local != no_word) {
      ++column.word_cells;
      std::uint32_t& code = codes_[local];
      if (code == Dictionary::absent) {
        const std::size_t known = profile_.words.size();
        const std::string_view word = chunk.words.word(local);
        code = profile_.words.code(static_cast<std::uint32_t>(slot), composed(word));
        if (code == known) count_word(word, chunk, row, slot);
      }
      cell = word_cell(code);
    }
  }

  void count_word(std::string_view word, const Chunk& chunk, std::size_t row, std::size_t slot) {
    constexpr std::size_t identifier_bytes = std::size_t{8} << 20U;
    ColumnProfile& column = profile_.columns[slot];
    const PlannedColumn& planned = profile_.layout.columns[slot];
    if (column.distinct_words++ == 0) column.first_word = chunk.place(row, columns_[slot]);
    column.word_bytes += word.size();
    const bool too_many = column.distinct_words > limits::categories;
    if (!planned.forced && are_nearly_unique(column.distinct_words, column.word_cells)) {
      column.abandoned = too_many || column.word_bytes > identifier_bytes;
    } else if (too_many) {
      column.abandoned = true;
      profile_.refusals.add(DataError(
          fmt::format("column {} has more than {} categories, which is the limit; group them, or "
                      "leave the column out with {}",
                      in_quotes(planned.draft.name), grouped(limits::categories),
                      option_with("ignore", planned.position + 1)),
          chunk.place(row, columns_[slot])));
    }
  }

  TableProfile& profile_;
  CellConverter converter_;
  unsigned threads_;
  /// Of each slot in this file, from 1.
  std::vector<std::size_t> columns_;
  std::size_t label_column_ = 0;
  std::vector<std::size_t> worded_;
  std::vector<std::size_t> numbered_;
  /// The profile's code for each of a chunk's.
  std::vector<std::uint32_t> codes_;
  std::vector<double> last_row_;
  std::size_t last_label_ = 0;
  Place last_place_;
};

void begin(TableProfile& profile, const RowSource& source, const ReadOptions& options,
           bool labelled) {
  const TrainingPlan& layout = profile.layout =
      TrainingPlan(source, options, labelled, profile.revised, profile.refusals);
  profile.schema.dialect = source.dialect();
  note_form(profile.notes, source.sample(), layout.plan);
  for (std::size_t c = 0; c < layout.names.size(); ++c) {
    const ColumnPlan& field = layout.plan.fields[c];
    if (field.role == Role::skip) profile.notes.ignored_columns.push_back(layout.names[c]);
    if (!field.has_slot()) continue;
    ColumnProfile& column = profile.columns.emplace_back();
    if (field.role == Role::number && !layout.columns[field.slot].forced) {
      column.row_numbers = {layout.header ? layout.names[c] : std::string_view(), c == 0};
    }
  }
  constexpr std::size_t widest_with_outliers = 10'000;
  if (layout.plan.slots <= widest_with_outliers) profile.extremes.resize(layout.plan.slots);
  if (profile.feeds_fitters) profile.fitters = layout.make_fitters();
}

}  // namespace

void ColumnSums::add(const ParsedRows& from, std::size_t first, std::size_t count) {
  const std::size_t width = from.width;
  sums.resize(width);
  blanks.resize(width);
  peaks.assign(width, 0);
  rows += count;
  double* __restrict peak = peaks.data();
  double* __restrict totals = sums.data();
  const auto larger = [](double a, double b) { return a > b ? a : b; };
  std::size_t row = first;
  // Four rows at a time, or narrow ones would wait for each sum to come back from memory.
  for (; from.plain && row + 4 <= first + count; row += 4) {
    const double* __restrict cells = from.values.data() + (row * width);
    for (std::size_t slot = 0; slot < width; ++slot) {
      const double a = cells[slot];
      const double b = cells[width + slot];
      const double c = cells[(2 * width) + slot];
      const double d = cells[(3 * width) + slot];
      totals[slot] = totals[slot] + a + b + c + d;
      peak[slot] = larger(
          peak[slot], larger(larger(std::abs(a), std::abs(b)), larger(std::abs(c), std::abs(d))));
    }
  }
  for (; row < first + count; ++row) {
    const double* __restrict cells = from.values.data() + (row * width);
    for (std::size_t slot = 0; slot < width; ++slot) {
      if (!std::isnan(cells[slot])) {
        totals[slot] += cells[slot];
        peak[slot] = larger(peak[slot], std::abs(cells[slot]));
      } else {
        ++(word_of(cells[slot]) == no_word ? blanks[slot] : word_rows[word_of(cells[slot])]);
      }
    }
  }
}

void TableProfile::read(FilesOrFrame input, const ReadOptions& options, Observer* observer,
                        const std::function<void(const Chunk&)>& take,
                        const std::function<void()>& after_take) {
  try {
    add(input, options, observer, take, after_take);
    finish(options);
  } catch (const DataError& fault) {
    if (refusals.empty()) throw;
    refusals.add(fault);
    refusals.throw_if_any();
  }
}

void TableProfile::add(FilesOrFrame input, const ReadOptions& options, Observer* observer,
                       const std::function<void(const Chunk&)>& take,
                       const std::function<void()>& after_take) {
  // After a refusal, reading goes on only to find others.
  constexpr std::uint64_t rows_after_refusal = 200'000;
  std::uint64_t wasted = 0;
  SnifferHints hints;
  const bool is_file = input.files != nullptr;
  for_each_source(input, options, hints, observer, [&](RowSource& source) {
    const ParsePlan plan = in_file(source.name(), [&] {
      if (files.empty()) begin(*this, source, options, is_file);
      return layout.for_file(source.sample());
    });
    files.push_back(source.name());
    // For the files that follow. Options hold for all files, so they need no remembering.
    hints.dialect.decimal_comma = schema.dialect.decimal_comma;
    hints.numeric_columns =
        static_cast<std::size_t>(std::ranges::count(plan.fields, Role::number, &ColumnPlan::role));
    hints.by_position = !layout.header;
    FileProfiler profiler(*this, source.sample(), plan, options);
    const auto add_chunk = [&](Chunk& chunk) {
      profiler.add(chunk);
      if (!refusals.empty()) wasted += chunk.rows.count;
      if (wasted > rows_after_refusal) {
        std::exchange(refusals, {}).throw_if_any();
      }
      take(chunk);
    };
    source.parse(plan, add_chunk, after_take);
    for (ColumnProfile& column : columns) column.row_numbers.end_file();
    if (is_file && !options.verbatim && refusals.empty()) profiler.refuse_summary_row();
  });
}

void TableProfile::finish(const ReadOptions& options) {
  require_rows(notes, files[0]);
  if (layout.plan.reads_labels) classes = labels.classes(options);
  first_batch = options.first_batch;
  schema.label = notes.label_name;
  schema.label_type = classes.type;
  schema.positive = classes.positive;
  schema.verbatim = options.verbatim;
  schema.keep_blanks = options.keep_blanks;
  schema.missing = options.missing;
}

}  // namespace rosenblatt
