// Delivers a frame's columns as the chunks that a CSV file of the same values would give.

#include "read/frame_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <unordered_set>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "base/pipeline.hpp"
#include "data/checks.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using Role = ColumnPlan::Role;
using Kind = Column::Kind;

template <class Values>
concept Numbers = std::is_arithmetic_v<typename Values::value_type>;

// For each type of values: how many there are, and one as a CSV file would hold it. The text may
// lie in `scratch`.

template <class T>
std::size_t length(std::span<const T> values) {
  return values.size();
}
std::size_t length(const Booleans& column) { return column.values.size(); }
std::size_t length(const Timestamps& column) { return column.ticks.size(); }
std::size_t length(const CodedStrings& column) { return column.codes.size(); }
template <class Offset>
std::size_t length(const PackedStrings<Offset>& column) {
  return std::max<std::size_t>(column.offsets.size(), 1) - 1;
}

/// Whole seconds, or NaN.
double seconds_at(const Timestamps& column, std::size_t row) {
  const std::int64_t ticks = column.ticks[row];
  if (ticks == std::numeric_limits<std::int64_t>::min()) return blank_cell;
  const std::int64_t seconds = (ticks / column.ticks_per_second) -
                               static_cast<std::int64_t>(ticks % column.ticks_per_second < 0);
  constexpr std::int64_t ten_thousand_years = 315'569'520'000;
  if (seconds < -ten_thousand_years || seconds > ten_thousand_years) {
    throw DataError("a date lies more than 10,000 years from 1970; check the column's unit");
  }
  return static_cast<double>(seconds);
}

template <Numbers Values>
std::string_view text_at(const Values& values, std::size_t row, std::string& scratch) {
  if constexpr (std::is_integral_v<typename Values::value_type>) {
    return scratch = std::to_string(values[row]);
  } else {
    if (std::isinf(values[row])) return values[row] < 0 ? "-inf" : "inf";
    return scratch = std::isnan(values[row]) ? "" : exact_number(values[row]);
  }
}
std::string_view text_at(std::span<const std::string_view> values, std::size_t row, std::string&) {
  return values[row];
}
std::string_view text_at(const Booleans& column, std::size_t row, std::string&) {
  return column.values[row] != 0 ? "True" : "False";
}
std::string_view text_at(const Timestamps& column, std::size_t row, std::string& scratch) {
  namespace chrono = std::chrono;
  const double seconds = seconds_at(column, row);
  if (std::isnan(seconds)) return {};
  const chrono::sys_seconds time{chrono::seconds(static_cast<std::int64_t>(seconds))};
  const chrono::sys_days day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  scratch = fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()},
                        unsigned{date.day()});
  if (const auto rest = (time - day).count(); rest != 0) {
    scratch += fmt::format(" {:02}:{:02}:{:02}", rest / 3600, rest / 60 % 60, rest % 60);
  }
  return scratch;
}
std::string_view text_at(const CodedStrings& column, std::size_t row, std::string&) {
  if (column.codes[row] < 0) return {};
  const auto code = static_cast<std::size_t>(column.codes[row]);
  if (code >= column.words.size()) throw DataError("a code has no word");
  return column.words[code];
}
template <class Offset>
std::string_view text_at(const PackedStrings<Offset>& column, std::size_t row, std::string&) {
  const auto start = static_cast<std::size_t>(column.offsets[row]);
  const auto end = static_cast<std::size_t>(column.offsets[row + 1]);
  if (start > end || end > column.bytes.size()) throw DataError("a string lies outside its buffer");
  return column.bytes.substr(start, end - start);
}

bool is_valid(const FrameColumn& column, std::size_t row) {
  const std::size_t bit = column.valid_offset + row;
  return column.valid == nullptr || ((column.valid[bit / 8] >> (bit % 8)) & 1) != 0;
}

std::string_view cell_text(const FrameColumn& column, std::size_t row, std::string& scratch) {
  if (!is_valid(column, row)) return {};
  return trim(
      std::visit([&](auto& values) { return text_at(values, row, scratch); }, column.values));
}

/// Strings have none: they are what they look like.
std::optional<Kind> declared_kind(const FrameColumn& column) {
  if (column.categorical || std::holds_alternative<Booleans>(column.values)) return Kind::category;
  if (std::holds_alternative<Timestamps>(column.values)) return Kind::date;
  const auto is_numeric = []<class Values>(const Values&) { return Numbers<Values>; };
  return std::visit(is_numeric, column.values) ? std::optional(Kind::number) : std::nullopt;
}

/// Fills one chunk, a column at a time.
class ChunkFiller {
 public:
  ChunkFiller(const Frame& frame, const FileSample& sample, const ParsePlan& plan,
              const ReadOptions& options, Chunk& chunk)
      : frame_(frame), sample_(sample), plan_(plan), missing_(options.missing), chunk_(chunk) {
    for (const std::string& word : missing_) {
      if (const Number code = read_number(word); code.finite())
        missing_codes_.push_back(code.value);
    }
  }

  void fill(std::size_t first, std::size_t count) {
    first_ = first;
    chunk_.lines = count;
    try {
      choose_rows(count);
      for (column_ = 0; column_ < plan_.fields.size(); ++column_) {
        const Role role = plan_.fields[column_].role;
        if (role == Role::skip || role == Role::label || role == Role::text) continue;
        std::visit([this](const auto& values) { fill_column(values); }, column().values);
      }
      fill_texts();
    } catch (const DataError& error) {
      chunk_.rows.clear();
      chunk_.fault.emplace(error.cause(), Place{"", row_ - first_, column_ + 1});
    }
  }

 private:
  [[nodiscard]] const FrameColumn& column() const { return frame_.columns[column_]; }

  /// Lists in `row_lines` the rows that are kept, which are those with a label.
  void choose_rows(std::size_t count) {
    ParsedRows& rows = chunk_.rows;
    const auto& fields = plan_.fields;
    column_ = static_cast<std::size_t>(std::ranges::find(fields, Role::label, &ColumnPlan::role) -
                                       fields.begin());
    for (std::uint32_t i = 0; i < count; ++i) {
      if (plan_.reads_labels && column_ < fields.size()) {
        const std::string_view label = cell_text(column(), row_ = first_ + i, scratch_);
        if (is_blank(label, missing_)) {
          chunk_.skipped.push_back(i);
          continue;
        }
        check_text(label);
        rows.labels.push_back(static_cast<std::int32_t>(chunk_.labels.code(0, label)));
      }
      chunk_.row_lines.push_back(i);
    }
    rows.count = chunk_.row_lines.size();
    rows.width = plan_.slots;
    rows.values.resize(rows.count * rows.width);
  }

  /// Sets each of the column's cells to `cell(row)`.
  template <class Cell>
  void fill_cells(Cell cell) {
    ParsedRows& rows = chunk_.rows;
    const ColumnPlan& field = plan_.fields[column_];
    const bool is_weight = field.role == Role::weight;
    if (is_weight) rows.weights.resize(rows.count);
    double* out = is_weight ? rows.weights.data() : rows.values.data() + field.slot;
    const std::size_t step = is_weight ? 1 : rows.width;
    const FrameColumn& from = column();
    for (const std::uint32_t line : chunk_.row_lines.span()) {
      const std::size_t row = row_ = first_ + line;
      const double value = *out = is_valid(from, row) ? cell(row) : blank_cell;
      out += step;
      if (std::isnan(value)) {
        rows.plain = false;
        if (!field.may_be_blank) refuse("is NaN or blank; give a finite number");
      } else if (is_weight && value < 0) {
        refuse("is a negative weight; give 0 or more");
      }
    }
  }

  /// The usual column needs no look at each cell. Returns whether this is one.
  template <class Number>
  bool copy_numbers(const Number* from) {
    ParsedRows& rows = chunk_.rows;
    const ColumnPlan& field = plan_.fields[column_];
    if (field.role == Role::weight || column().valid != nullptr || !missing_codes_.empty() ||
        rows.count != chunk_.lines) {
      return false;
    }
    double* out = rows.values.data() + field.slot;
    for (std::size_t i = 0, count = rows.count, step = rows.width; i < count; ++i) {
      out[i * step] = static_cast<double>(from[i]);
    }
    if constexpr (std::is_floating_point_v<Number>) return all_finite({from, rows.count});
    return true;
  }

  template <class Values>
  void fill_column(const Values& values) {
    const ColumnPlan& field = plan_.fields[column_];
    if constexpr (Numbers<Values>) {
      if (field.kind == Kind::number) {
        if (copy_numbers(values.data() + first_)) return;
        return fill_cells(
            [&](std::size_t row) { return checked(static_cast<double>(values[row])); });
      }
    } else if constexpr (std::is_same_v<Values, Booleans>) {
      if (field.kind == Kind::number) {
        return fill_cells([&](std::size_t row) { return values.values[row] != 0 ? 1.0 : 0.0; });
      }
    } else if constexpr (std::is_same_v<Values, Timestamps>) {
      if (field.kind == Kind::date) {
        return fill_cells([&](std::size_t row) { return seconds_at(values, row); });
      }
    }
    const auto read = [&](std::size_t row) { return from_text(text_at(values, row, scratch_)); };
    if constexpr (std::is_same_v<Values, CodedStrings>) {
      if (values.words.size() <= chunk_.rows.count) {
        std::vector<std::optional<double>> known(values.words.size());
        return fill_cells([&](std::size_t row) {
          const auto code = static_cast<std::size_t>(values.codes[row]);
          if (code >= known.size()) return read(row);
          if (!known[code]) known[code] = read(row);
          return *known[code];
        });
      }
    }
    fill_cells(read);
  }

  [[nodiscard]] double checked(double number) const {
    if (std::isfinite(number) && missing_codes_.empty()) return number;
    if (std::isinf(number)) refuse("is infinite; give a finite number, or leave it blank");
    return std::isnan(number) || std::ranges::count(missing_codes_, number) > 0 ? blank_cell
                                                                                : number;
  }

  double from_text(std::string_view raw) {
    const ColumnPlan& field = plan_.fields[column_];
    const std::string_view text = trim(raw);
    if (field.role != Role::word) {
      if (is_blank_number(text, missing_)) return blank_cell;
      const Number number = read_number(text, sample_.style);
      if (number.finite()) return checked(number.value);
      if (field.role != Role::undecided) return not_a_number(text);
    }
    const std::uint32_t code = chunk_.words.code(field.slot, text);
    if (code == word_cells_.size()) {
      check_text(text);
      word_cells_.push_back(is_blank(text, missing_) ? blank_cell : word_cell(code));
    }
    return word_cells_[code];
  }

  double not_a_number(std::string_view text) {
    if (chunk_.has_refused(column_ + 1)) return blank_cell;
    const std::string cause = fmt::format(
        "{} in {} is not a number, but the column is numeric; correct it, or name it as a blank "
        "with {}",
        in_quotes(text), in_quotes(sample_.names[column_]), option_name("missing"));
    if (plan_.typed_by_model || !plan_.fields[column_].may_be_blank) throw DataError(cause);
    chunk_.refusals.emplace_back(cause, Place{"", row_ - first_, column_ + 1});
    return blank_cell;
  }

  void fill_texts() {
    std::vector<std::size_t> texts;
    for (std::size_t c = 0; c < plan_.fields.size(); ++c) {
      if (plan_.fields[c].role == Role::text) texts.push_back(c);
    }
    ParsedRows& rows = chunk_.rows;
    for (std::size_t i = 0; i < rows.count && !texts.empty(); ++i) {
      for (std::size_t k = 0; k < texts.size(); ++k) {
        column_ = texts[k];
        const auto text = cell_text(column(), row_ = first_ + chunk_.row_lines[i], scratch_);
        check_text(text);
        rows.values[(i * rows.width) + plan_.fields[column_].slot] =
            rows.add_text(is_blank(text, missing_) ? "" : text, k);
      }
    }
  }

  [[noreturn]] void refuse(std::string_view fault) const {
    throw DataError(
        fmt::format("a cell of column {} {}", in_quotes(sample_.names[column_]), fault));
  }

  const Frame& frame_;
  const FileSample& sample_;
  const ParsePlan& plan_;
  std::span<const std::string> missing_;
  std::vector<double> missing_codes_;
  Chunk& chunk_;
  /// For each code of the chunk's words.
  std::vector<double> word_cells_;
  std::string scratch_;
  std::size_t first_ = 0;
  // The cell in hand.
  std::size_t row_ = 0;
  std::size_t column_ = 0;
};

class FrameSource final : public RowSource {
 public:
  FrameSource(const Frame& frame, const ReadOptions& options, Observer* observer,
              FrameOrigin origin)
      : frame_(frame), options_(options), observer_(observer), origin_(std::move(origin)) {
    in_file(origin_.name, [this] {
      name_columns();
      take_sample();
    });
  }

  [[nodiscard]] const std::string& name() const override { return origin_.name; }
  [[nodiscard]] const FileSample& sample() const override { return sample_; }

  void parse(const ParsePlan& plan, const std::function<void(Chunk&)>& take,
             const std::function<void()>& after_take) override {
    struct alignas(cache_line) Worker {
      std::size_t first = 0;
      Chunk chunk;
    };
    // At least a cache line of each column at a time.
    const std::size_t step =
        std::max<std::size_t>(8, options_.chunk_bytes / (8 * (plan.slots + 1)));
    const auto threads = static_cast<unsigned>(std::min<std::size_t>(
        1 + (rows_ / step), threads_for(8 * rows_ * plan.slots, options_.threads)));
    std::vector<Worker> workers(threads);
    std::size_t next = 0;
    const auto read = [&](unsigned w) {
      workers[w].first = std::exchange(next, next + step);
      return workers[w].first < rows_;
    };
    const auto work = [&](unsigned w) {
      auto& [first, chunk] = workers[w];
      chunk.clear();
      chunk.start = {name(), origin_.first_line + first};
      ChunkFiller(frame_, sample_, plan, options_, chunk)
          .fill(first, std::min(step, rows_ - first));
      if (const auto& fault = chunk.fault) {
        throw DataError(fault->cause(),
                        {name(), chunk.start.line + fault->place().line, fault->place().column});
      }
    };
    const auto poll = [this] {
      if (observer_ != nullptr && observer_->cancelled()) throw Interrupted();
    };
    run_pipeline({read, work, [&](unsigned w) { take(workers[w].chunk); }, after_take, poll},
                 threads);
  }

 private:
  void name_columns() {
    if (frame_.columns.empty()) throw DataError("there are no columns");
    sample_.description = origin_.description;
    sample_.header = std::ranges::any_of(frame_.columns, [](auto& c) { return !c.name.empty(); });
    if (options_.decimal) sample_.style = {options_.decimal == Decimal::comma ? ',' : '.', true};
    std::unordered_set<std::string> taken;
    for (const FrameColumn& column : frame_.columns) {
      const std::size_t at = sample_.names.size();
      const std::size_t rows =
          std::visit([](auto& values) { return length(values); }, column.values);
      if (std::exchange(rows_, rows) != rows && at > 0)
        throw DataError("the columns differ in length");
      const auto* times = std::get_if<Timestamps>(&column.values);
      if (times != nullptr && times->ticks_per_second < 1) throw DataError("a tick has no length");
      std::string name = composed(trim(column.name));
      if (name.empty()) {
        name =
            sample_.header ? fmt::format("{}{}", unnamed_prefix, at) : fmt::format("x{}", at + 1);
      }
      if (!taken.insert(name).second) {
        throw DataError(fmt::format("two columns are called {}; rename one", in_quotes(name)));
      }
      sample_.names.push_back(std::move(name));
      sample_.declared.push_back(declared_kind(column));
    }
  }

  /// Strings show as many rows as a file does. Other values have no type to detect.
  void take_sample() {
    constexpr std::size_t string_rows = 1000;
    constexpr std::size_t typed_rows = 8;
    const auto& declared = sample_.declared;
    const bool has_strings =
        !std::ranges::all_of(declared, [](auto kind) { return kind.has_value(); });
    sample_.rows.resize(std::min(rows_, has_strings ? string_rows : typed_rows));
    std::string scratch;
    for (std::size_t row = 0; row < sample_.rows.size(); ++row) {
      Record& record = sample_.rows[row];
      record.line = origin_.first_line + row;
      record.cells.resize(declared.size());
      for (std::size_t c = 0; c < declared.size(); ++c) {
        if (row < typed_rows || !declared[c])
          record.cells[c] = cell_text(frame_.columns[c], row, scratch);
      }
    }
  }

  const Frame& frame_;
  const ReadOptions& options_;
  Observer* observer_;
  FrameOrigin origin_;
  std::size_t rows_ = 0;
  FileSample sample_;
};

}  // namespace

std::unique_ptr<RowSource> frame_source(const Frame& frame, const ReadOptions& options,
                                        Observer* observer, FrameOrigin origin) {
  return std::make_unique<FrameSource>(frame, options, observer, std::move(origin));
}

}  // namespace rosenblatt
