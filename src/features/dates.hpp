// Reads dates and times in their usual spellings.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace rosenblatt {

inline constexpr std::int64_t seconds_per_day = 86'400;

/// What a date such as 3/4/2020 shows of the order of its day and month.
enum class DayOrder : std::uint8_t {
  /// The order does not matter, as in 2020-03-04 or 3/3/2020.
  plain,
  /// It could be read both ways, and was read month first.
  either,
  day_first,
  month_first
};

struct Date {
  /// Since 1970, in UTC if it names an offset. A time without a date falls on 1970-01-01.
  std::int64_t seconds = 0;
  DayOrder order = DayOrder::plain;
  /// `seconds` if an order that is `either` is taken as day first.
  std::int64_t day_first_seconds = seconds;
};

/// Reads all of trimmed text. Fractions of a second are dropped.
[[nodiscard]] std::optional<Date> read_date(std::string_view text);

}  // namespace rosenblatt
