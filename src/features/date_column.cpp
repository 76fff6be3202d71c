// A column of dates or times: a trend, and one-hot features for the month, weekday and hour.
//
//     trend = (time - the middle of the training dates) / 365.25 days
//
// Whether 3/4/2020 is in March may show only in a later row. So a parsed cell is whole seconds
// since 1970 plus a fraction that holds its DayOrder and, if that is `either`, the other reading.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <limits>
#include <unordered_set>

#include "features/column_kind.hpp"
#include "features/dates.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using Order = Column::DateOrder;

/// The fraction counts steps: a DayOrder, or `no_shift` plus the days to the other reading.
constexpr double fraction_steps = 1024;
constexpr std::int64_t no_shift = 512;

double cell_of(const Date& date) {
  const std::int64_t steps =
      date.order == DayOrder::either
          ? no_shift + ((date.day_first_seconds - date.seconds) / seconds_per_day)
          : static_cast<std::int64_t>(date.order);
  return static_cast<double>(date.seconds) + (static_cast<double>(steps) / fraction_steps);
}

Date date_of(double cell) {
  const double whole = std::floor(cell);
  const auto seconds = static_cast<std::int64_t>(whole);
  const auto steps = static_cast<std::int64_t>((cell - whole) * fraction_steps);
  if (steps <= static_cast<int>(DayOrder::month_first)) {
    return {seconds, static_cast<DayOrder>(steps)};
  }
  return {seconds, DayOrder::either, seconds + ((steps - no_shift) * seconds_per_day)};
}

/// The one-hot features that a column may have: 12 months, 7 weekdays and 24 hours.
constexpr std::array<std::size_t, 4> part_starts{0, 12, 19, 43};

std::array<std::size_t, 3> parts_of(std::int64_t seconds) {
  namespace chrono = std::chrono;
  const chrono::sys_seconds time{chrono::seconds(seconds)};
  const chrono::sys_days day = chrono::floor<chrono::days>(time);
  return {unsigned{chrono::year_month_day(day).month()} - 1,
          part_starts[1] + chrono::weekday(day).iso_encoding() - 1,
          part_starts[2] + static_cast<std::size_t>((time - day) / chrono::hours(1))};
}

const std::vector<std::string>& part_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    all.reserve(part_starts.back());
    for (int month = 1; month <= 12; ++month) all.push_back(fmt::format("month={}", month));
    for (const char* day : {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}) {
      all.push_back(fmt::format("weekday={}", day));
    }
    for (int hour = 0; hour < 24; ++hour) all.push_back(fmt::format("hour={}", hour));
    return all;
  }();
  return names;
}

class DateFitter final : public ColumnFitter {
 public:
  /// Which features exist is a matter of the column's form, so held-out rows count too.
  void add(const Cells& cells, std::span<const RowIndex> /*training*/,
           unsigned /*threads*/) override {
    for (std::size_t row = 0; row < cells.size; ++row) {
      if (std::isnan(cells[row])) continue;
      const Date date = date_of(cells[row]);
      orders_ |= 1U << static_cast<unsigned>(date.order);
      month_first_.add(date.seconds);
      day_first_.add(date.day_first_seconds);
    }
  }

  void fit(Column& column, Notes& notes) override {
    if (column.date_order == Order::unknown) choose_order(column, notes);
    const Seen& seen = column.date_order == Order::day_first ? day_first_ : month_first_;
    std::vector<std::string>& features = column.categories;
    if (features.empty()) {
      features.emplace_back("trend");
      column.fill =
          std::floor((static_cast<double>(seen.first) + static_cast<double>(seen.last)) / 2);
    }
    std::uint64_t had = 0;
    for (std::size_t part = 0; part < part_starts.back(); ++part) {
      if (std::ranges::count(features, part_names()[part]) > 0) had |= std::uint64_t{1} << part;
    }
    for (std::size_t group = 0; group + 1 < part_starts.size(); ++group) {
      const std::uint64_t mask =
          (std::uint64_t{1} << part_starts[group + 1]) - (std::uint64_t{1} << part_starts[group]);
      // A part that never varies says nothing.
      if (std::popcount((seen.parts | had) & mask) < 2) continue;
      for (std::uint64_t fresh = seen.parts & ~had & mask; fresh != 0; fresh &= fresh - 1) {
        features.push_back(part_names()[static_cast<std::size_t>(std::countr_zero(fresh))]);
      }
    }
  }

 private:
  struct Seen {
    std::int64_t first = std::numeric_limits<std::int64_t>::max();
    std::int64_t last = std::numeric_limits<std::int64_t>::min();
    std::uint64_t parts = 0;

    void add(std::int64_t seconds) {
      first = std::min(first, seconds);
      last = std::max(last, seconds);
      for (const std::size_t part : parts_of(seconds)) parts |= std::uint64_t{1} << part;
    }
  };

  [[nodiscard]] bool has(DayOrder order) const {
    return ((orders_ >> static_cast<unsigned>(order)) & 1U) != 0;
  }

  void choose_order(Column& column, Notes& notes) const {
    if (has(DayOrder::day_first) && has(DayOrder::month_first)) {
      throw DataError(
          fmt::format("column {} has some dates with the day first and some with the "
                      "month first; write them alike, best as 2020-03-25",
                      in_quotes(column.name)));
    }
    if (has(DayOrder::day_first)) {
      column.date_order = Order::day_first;
    } else if (has(DayOrder::month_first)) {
      column.date_order = Order::month_first;
    } else if (has(DayOrder::either)) {
      column.date_order = Order::assumed_month_first;
      notes.ambiguous_dates.push_back(column.name);
    }
  }

  Seen month_first_;
  Seen day_first_;
  /// A bit for each DayOrder that has come.
  unsigned orders_ = 0;
};

class DateEncoder final : public ColumnEncoder {
 public:
  DateEncoder(const Column& column, bool keep_blanks)
      : middle_(column.fill.value_or(0)),
        blank_(keep_blanks ? blank_cell : 0),
        day_first_(column.date_order == Order::day_first) {
    const std::vector<std::string>& features = column.categories;
    for (std::size_t part = 0; part < feature_of_.size(); ++part) {
      const auto found = std::ranges::find(features, part_names()[part]);
      if (found != features.end()) {
        feature_of_[part] = static_cast<std::uint32_t>(found - features.begin());
      }
    }
  }

  [[nodiscard]] Room room() const override { return {4}; }

  void encode(const Cells& cells, FeatureWriter out) override {
    constexpr double year = 365.25 * seconds_per_day;
    for (std::size_t row = 0; row < cells.size; ++row) {
      if (std::isnan(cells[row])) {
        out.put(row, 0, blank_);
        continue;
      }
      const Date date = date_of(cells[row]);
      const std::int64_t seconds = day_first_ ? date.day_first_seconds : date.seconds;
      out.put(row, 0, (static_cast<double>(seconds) - middle_) / year);
      const auto [month, weekday, hour] = parts_of(seconds);
      std::array features{feature_of_[month], feature_of_[weekday], feature_of_[hour]};
      std::ranges::sort(features);
      for (const std::uint32_t feature : features) {
        if (feature != 0) out.put(row, feature, 1);
      }
    }
  }

 private:
  double middle_;
  double blank_;
  bool day_first_;
  /// 0 for a part that has no feature.
  std::array<std::uint32_t, part_starts.back()> feature_of_{};
};

/// The order that an option gives, or else the input's first rows.
std::optional<DayOrder> shown_order(const Column& column, const SampleColumn& sample) {
  if (const std::optional<bool> day_first = sample.options.day_first) {
    return *day_first ? DayOrder::day_first : DayOrder::month_first;
  }
  // If that assumption was wrong, the model learnt from the wrong dates, and must not be used.
  if (column.date_order == Order::assumed_month_first) return DayOrder::month_first;
  for (const std::string_view word : sample.words) {
    const DayOrder shown = read_date(word).value_or(Date{}).order;
    if (shown == DayOrder::day_first || shown == DayOrder::month_first) return shown;
  }
  return std::nullopt;
}

DayOrder remembered_order(const Column& column) {
  if (column.date_order == Order::unknown) return DayOrder::either;
  return column.date_order == Order::day_first ? DayOrder::day_first : DayOrder::month_first;
}

double read_cell(std::string_view text, const Column& column, DayOrder order) {
  const std::optional<Date> date = read_date(text);
  const bool fitted = !column.categories.empty();
  const auto refuse = [&](std::string_view fault) {
    return DataError(fmt::format("{} in {} {}", in_quotes(text), in_quotes(column.name), fault));
  };
  if (!date) {
    throw refuse(
        fmt::format("is not a date, but the column holds dates; correct it, or name it as "
                    "a blank with {}",
                    option_name("missing")));
  }
  if (date->order == DayOrder::plain || date->order == order || order == DayOrder::either) {
    if (date->order != DayOrder::either || !fitted) return cell_of(*date);
    throw refuse(fmt::format("may have the day or the month first; say which with {} or {}",
                             option_on("day_first"), option_off("day_first")));
  }
  if (date->order == DayOrder::either) {
    return cell_of({order == DayOrder::day_first ? date->day_first_seconds : date->seconds, order});
  }
  if (column.date_order == Order::assumed_month_first) {
    throw refuse(
        fmt::format("has the day first, but the model's training dates were taken to have "
                    "the month first; train again with {}",
                    option_on("day_first")));
  }
  throw refuse(
      fmt::format("has the {} first, unlike the column's other dates; write them alike, "
                  "best as 2020-03-25",
                  order == DayOrder::day_first ? "month" : "day"));
}

class DateKind final : public ColumnKind {
 public:
  /// A few stray words do not stop a column from being dates: they are refused one by one.
  [[nodiscard]] bool detect(const SampleColumn& sample, Column& /*column*/) const override {
    const std::unordered_set<std::string_view> words(sample.words.begin(), sample.words.end());
    std::size_t others = 0;
    std::size_t dates = 0;
    for (const std::string_view word : words) {
      ++(read_date(word) ? dates : others);
      if (10 * others > sample.words.size() + 10) return false;
    }
    return sample.words.size() > sample.numbers.size() && dates > others &&
           others <= 1 + (dates / 10);
  }

  [[nodiscard]] ColumnPlan::Role role(const Column& /*column*/) const override {
    return ColumnPlan::Role::word;
  }

  [[nodiscard]] CellReader reader(const Column& column, const SampleColumn& sample) const override {
    const std::optional<DayOrder> shown = shown_order(column, sample);
    return [&column, order = shown.value_or(remembered_order(column)),
            is_open = !shown && sample.partial](std::string_view text) mutable {
      // A pipe's later dates may show the order, until one has been read in the model's.
      if (const DayOrder own = is_open ? read_date(text).value_or(Date{}).order : DayOrder::plain;
          own != DayOrder::plain) {
        if (own != DayOrder::either) order = own;
        is_open = order == DayOrder::either;
      }
      return read_cell(text, column, order);
    };
  }

  [[nodiscard]] std::unique_ptr<ColumnFitter> fitter(const Column& /*column*/) const override {
    return std::make_unique<DateFitter>();
  }

  [[nodiscard]] std::unique_ptr<ColumnEncoder> encoder(const Column& column,
                                                       bool keep_blanks) const override {
    return std::make_unique<DateEncoder>(column, keep_blanks);
  }
};

}  // namespace

const ColumnKind& date_kind() {
  static const DateKind kind;
  return kind;
}

}  // namespace rosenblatt
