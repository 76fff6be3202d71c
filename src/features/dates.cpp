// Reads dates and times by a table of patterns.

#include "features/dates.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <span>

#include "text/words.hpp"

namespace rosenblatt {
namespace {

using namespace std::string_view_literals;

/// Y: four digits of a year, C: the same from 1800 to 2199, y: two digits of a year.
/// m, d: a month's or day's number, N, D: the same in two digits, M: a month's name.
/// a, b: a day and a month in either order. T: a time. A space also stands for a comma.
/// A weekday may come before any of them, and a time after.
constexpr std::array patterns{
    "Y-m-d"sv, "Y/m/d"sv, "Y.m.d"sv, "a/b/Y"sv,     "a-b-Y"sv,  "d.m.Y"sv,  "a/b/y"sv,
    "D.N.y"sv, "d M Y"sv, "d-M-Y"sv, "d/M/Y"sv,     "d-M-y"sv,  "d M y"sv,  "dMY"sv,
    "M d Y"sv, "M-d-Y"sv, "Y-M-d"sv, "M d T Y"sv,   "M C"sv,    "M-C"sv,    "M-y"sv,
    "C-N"sv,   "C/N"sv,   "N/C"sv,   "Y年m月d日"sv, "Y年m月"sv, "m月d日"sv, "T"sv};

constexpr std::array months{"january"sv,   "february"sv, "march"sv,    "april"sv,
                            "may"sv,       "june"sv,     "july"sv,     "august"sv,
                            "september"sv, "october"sv,  "november"sv, "december"sv};
constexpr std::array weekdays{"monday"sv, "tuesday"sv,  "wednesday"sv, "thursday"sv,
                              "friday"sv, "saturday"sv, "sunday"sv};

/// One attempt to match a text. Each method consumes what it matches.
class Matcher {
 public:
  explicit Matcher(std::string_view text) : rest_(text) {
    int weekday = 0;
    if (name(weekdays, weekday)) gap();
  }

  std::optional<Date> match(std::string_view pattern) {
    if (!std::ranges::all_of(pattern, [this](char c) { return field(c); })) return std::nullopt;
    if (!rest_.empty() && !time_after_date()) return std::nullopt;
    // A day without a year falls in a leap year, and a time without a day on the first of all.
    if (year_ < 0) year_ = pattern == "T" ? 1970 : 2000;
    const std::optional<std::int64_t> as_written = seconds(month_, day_);
    if (!either_order_ || month_ == day_) {
      return as_written ? std::optional(Date{*as_written}) : std::nullopt;
    }
    const std::optional<std::int64_t> swapped = seconds(day_, month_);
    if (as_written && swapped) return Date{*as_written, DayOrder::either, *swapped};
    if (as_written) return Date{*as_written, DayOrder::month_first};
    return swapped ? std::optional(Date{*swapped, DayOrder::day_first}) : std::nullopt;
  }

 private:
  bool field(char code) {
    switch (code) {
      case 'Y':
        return number(4, 4, year_);
      case 'C':
        return number(4, 4, year_) && year_ >= 1800 && year_ < 2200;
      case 'y':
        // The pivot is POSIX's.
        return number(2, 2, year_) && (year_ += year_ < 69 ? 2000 : 1900) != 0;
      case 'a':
        either_order_ = true;
        return number(1, 2, month_);
      case 'm':
        return number(1, 2, month_);
      case 'N':
        return number(2, 2, month_);
      case 'M':
        return name(months, month_);
      case 'b':
      case 'd':
        return number(1, 2, day_) && optional({"st", "nd", "rd", "th"});
      case 'D':
        return number(2, 2, day_);
      case 'T':
        return time();
      case ' ':
        return gap();
      default:
        return skip({&code, 1});
    }
  }

  bool time_after_date() {
    if (!skip("T") && !skip(":")) gap();
    optional({"at "});
    return time() && rest_.empty();
  }

  bool time() {
    int hour = 0;
    int minute = 0;
    int second = 0;
    if (!number(1, 2, hour) || !skip(":") || !number(2, 2, minute)) return false;
    if (skip(":") && !number(2, 2, second)) return false;
    if (skip(".")) rest_.remove_prefix(digits());
    const bool afternoon = word({"PM", "pm", "p.m."});
    if (afternoon || word({"AM", "am", "a.m."})) {
      if (hour > 12) return false;
      hour = (hour % 12) + (afternoon ? 12 : 0);
    }
    time_ = (3600 * hour) + (60 * minute) + second;
    return minute < 60 && second <= 60 && time_ <= seconds_per_day && zone();
  }

  bool zone() {
    word({"Z", "UTC", "GMT"});
    const bool ahead = word({"+"});
    if (!ahead && !word({"-"})) return true;
    int hours = 0;
    int minutes = 0;
    if (digits() == 4) {
      number(4, 4, minutes);
      hours = minutes / 100;
      minutes %= 100;
    } else if (!number(1, 2, hours) || (skip(":") && !number(2, 2, minutes))) {
      return false;
    }
    time_ -= (ahead ? 60 : -60) * ((60 * hours) + minutes);
    // After a time alone, `-10:30` is rather the end of an interval.
    return hours <= 14 && minutes < 60 && (ahead || month_ != 1 || day_ != 1 || year_ >= 0);
  }

  [[nodiscard]] std::optional<std::int64_t> seconds(int month, int day) const {
    const auto date = std::chrono::year(year_) / month / day;
    if (!date.ok()) return std::nullopt;
    return (std::chrono::sys_days(date).time_since_epoch().count() * seconds_per_day) + time_;
  }

  [[nodiscard]] std::size_t digits() const {
    return static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_digit) - rest_.begin());
  }

  bool number(std::size_t least, std::size_t most, int& value) {
    const std::size_t count = digits();
    if (count < least || count > most) return false;
    value = 0;
    for (const char c : rest_.substr(0, count)) value = (10 * value) + (c - '0');
    rest_.remove_prefix(count);
    return true;
  }

  /// Three or more letters of one of the names, whose number from 1 is put in `value`.
  bool name(std::span<const std::string_view> names, int& value) {
    const std::string_view letters(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
    if (letters.size() < 3) return false;
    const auto found = std::ranges::find_if(names, [letters](std::string_view whole) {
      return std::ranges::equal(letters, whole.substr(0, letters.size()),
                                [](char a, char b) { return (a | ' ') == b; });
    });
    if (found == names.end()) return false;
    value = static_cast<int>(found - names.begin()) + 1;
    rest_.remove_prefix(letters.size());
    return optional({"."});
  }

  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  bool optional(std::initializer_list<std::string_view> texts) {
    for (const std::string_view text : texts) {
      if (skip(text)) break;
    }
    return true;
  }

  /// One of the texts, with or without a space before it.
  bool word(std::initializer_list<std::string_view> texts) {
    const std::string_view before = rest_;
    skip(" ");
    if (std::ranges::any_of(texts, [this](std::string_view text) { return skip(text); })) {
      return true;
    }
    rest_ = before;
    return false;
  }

  bool gap() {
    const std::size_t size = std::min(rest_.find_first_not_of(", "), rest_.size());
    rest_.remove_prefix(size);
    return size > 0;
  }

  std::string_view rest_;
  int year_ = -1;
  int month_ = 1;
  int day_ = 1;
  int time_ = 0;
  bool either_order_ = false;
};

}  // namespace

std::optional<Date> read_date(std::string_view text) {
  constexpr std::size_t longest = 64;
  if (text.size() > longest || std::ranges::none_of(text, is_digit)) return std::nullopt;
  const Matcher start(text);
  for (const std::string_view pattern : patterns) {
    if (const std::optional<Date> date = Matcher(start).match(pattern)) return date;
  }
  return std::nullopt;
}

}  // namespace rosenblatt
