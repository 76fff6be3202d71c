#include "read/csv/type_detection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "read/csv/dialect_detection.hpp"
#include "rosenblatt/error.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using namespace std::string_view_literals;

/// `9` for each digit and `m` for a month's name, as in `99 m 9999`.
std::string shape_of(std::string_view word) {
  constexpr std::array months{"january"sv,   "february"sv, "march"sv,    "april"sv,
                              "may"sv,       "june"sv,     "july"sv,     "august"sv,
                              "september"sv, "october"sv,  "november"sv, "december"sv};
  std::string shape;
  while (!word.empty()) {
    const std::string_view letters(word.begin(), std::ranges::find_if_not(word, is_letter));
    const auto begins = [lower = folded(letters)](std::string_view month) {
      return lower.size() >= 3 && month.starts_with(lower);
    };
    if (letters.empty()) {
      shape += is_digit(word.front()) ? '9' : word.front();
    } else {
      shape += std::ranges::any_of(months, begins) ? 'm' : 'a';
    }
    word.remove_prefix(std::max<std::size_t>(letters.size(), 1));
  }
  return shape;
}

/// In a pattern, `d` is one or two digits.
bool starts_like(std::string_view shape, std::string_view pattern) {
  for (const char c : pattern) {
    if (shape.empty() || shape.front() != (c == 'd' ? '9' : c)) return false;
    shape.remove_prefix(c == 'd' && shape.starts_with("99") ? 2 : 1);
  }
  return shape.empty() || (shape.front() != '9' && shape.front() != '-');
}

bool is_date_or_time(std::string_view word) {
  constexpr std::array patterns{
      "9999-d-d"sv, "9999/d/d"sv,  "9999.d.d"sv,     "d/d/9999"sv,    "d.d.9999"sv,
      "d-d-9999"sv, "d/d/99"sv,    "99.99.99"sv,     "d m 9999"sv,    "d-m-9999"sv,
      "d-m-99"sv,   "m d, 9999"sv, "m d 9999"sv,     "d:99:99"sv,     "99:99"sv,
      "9999-99"sv,  "9999年d月"sv, "9999年d月d日"sv, "d月d日"sv,      "m 9999"sv,
      "m-9999"sv,   "m-99"sv,      "d/m/9999"sv,     "a, d m 9999"sv, "a, m d, 9999"sv};
  constexpr std::size_t longest = 40;
  if (word.size() > longest) return false;
  const std::string shape = shape_of(word);
  return std::ranges::any_of(patterns, [&](auto pattern) { return starts_like(shape, pattern); });
}

/// As in `3/4`, `-1 1/2` or `2½`.
bool is_fraction(std::string_view word) {
  if (word.starts_with('-')) word.remove_prefix(1);
  const std::size_t digits = word.find_first_not_of("0123456789");
  if (digits == word.npos) return false;
  const std::string_view rest = trim(word.substr(digits));
  constexpr std::array signs{"¼"sv, "½"sv, "¾"sv, "⅓"sv, "⅔"sv, "⅛"sv};
  if (std::ranges::find(signs, rest) != signs.end()) return true;
  const std::size_t slash = rest.find('/');
  return digits > 0 && slash != rest.npos && slash + 1 < rest.size() &&
         std::ranges::count_if(rest, is_digit) + 1 == std::ssize(rest);
}

/// As in `$12`, `3.5 kg`, `40%`, `(7.5)` or `7-`.
struct Amounts {
  std::size_t count = 0;
  bool has_fractions_or_signs = false;
  std::set<std::string_view> units;

  void add(std::string_view word) {
    constexpr std::size_t longest_unit = 8;
    const std::size_t first = word.find_first_of("0123456789");
    if (first == std::string_view::npos) return;
    const std::size_t end = word.find_last_of("0123456789") + 1;
    std::string_view before = word.substr(0, first);
    if (before.starts_with('-')) before.remove_prefix(1);
    if (before.ends_with('-')) before.remove_suffix(1);
    const std::string_view after = trim(word.substr(end));
    constexpr std::array signs{"$"sv, "€"sv, "£"sv, "¥"sv, "￥"sv, "("sv};
    const bool has_sign = std::ranges::find(signs, trim(before)) != signs.end();
    std::string digits(word.substr(first, end - first));
    const bool is_spaced = std::erase(digits, ' ') > 0;
    if ((!before.empty() && !has_sign) || after.size() > longest_unit || !looks_numeric(digits)) {
      return;
    }
    ++count;
    units.insert(after);
    has_fractions_or_signs = has_fractions_or_signs || has_sign || is_spaced || after == "%" ||
                             after == "-" || digits.find_first_of(".,") != std::string::npos;
  }
};

void refuse_dates_and_amounts(const FileSample& sample, std::size_t column,
                              const std::set<std::string_view>& words, const Record& example) {
  const auto refuse = [&](std::string_view what, std::string_view remedy) {
    throw DataError(
        fmt::format("column {} holds {}, such as {}; {}, leave it out with --ignore {}, or read it "
                    "as categories with --categorical {}",
                    in_quotes(sample.names[column]), what, in_quotes(example.cells[column]), remedy,
                    column + 1, column + 1),
        {"", example.line, column + 1});
  };
  const auto dates = static_cast<std::size_t>(std::ranges::count_if(words, is_date_or_time));
  if (2 * dates > words.size()) refuse("dates or times", "turn them into numbers");
  if (2 * static_cast<std::size_t>(std::ranges::count_if(words, is_fraction)) > words.size()) {
    refuse("fractions or pairs of numbers", "write them as plain numbers");
  }
  Amounts amounts;
  for (const std::string_view word : words) amounts.add(word);
  // A few values, such as `36 months` and `60 months`, do well as categories.
  constexpr std::size_t few = 8;
  const bool many =
      words.size() > few || (2 * words.size() > sample.rows.size() && amounts.units.size() == 1);
  if (2 * amounts.count > words.size() && amounts.units.size() <= 2 &&
      (amounts.has_fractions_or_signs || many)) {
    refuse("numbers with units or other marks", "write them as plain numbers");
  }
}

}  // namespace

ColumnPlan::Role guess_role(const FileSample& sample, std::size_t column,
                            std::span<const std::string> missing) {
  if (holds_numbers(sample, column, missing)) return ColumnPlan::Role::number;
  std::set<std::string_view> words;
  const Record* example = nullptr;
  for (const Record& row : sample.rows) {
    const std::string& cell = row.cells[column];
    if (looks_numeric(cell) || is_blank_number(cell, missing)) continue;
    words.insert(cell);
    if (example == nullptr) example = &row;
  }
  if (example == nullptr) return ColumnPlan::Role::undecided;
  refuse_dates_and_amounts(sample, column, words, *example);
  return ColumnPlan::Role::word;
}

bool names_an_identifier(std::string_view name) {
  constexpr std::array whole{
      "id"sv,           "index"sv,    "idx"sv,        "row"sv,    "rowid"sv, "rownum"sv,
      "rownumber"sv,    "rownames"sv, "no"sv,         "nr"sv,     "#"sv,     "key"sv,
      "serial"sv,       "serialno"sv, "identifier"sv, "userid"sv, "uid"sv,   "serialnumber"sv,
      "samplenumber"sv, "...1"sv,     "编号"sv,       "序号"sv};
  if (name.starts_with(unnamed_prefix) || std::ranges::find(whole, folded(name)) != whole.end()) {
    return true;
  }
  if (name.ends_with('.')) name.remove_suffix(1);
  if (name.size() < 3) return false;
  const std::string_view tail = name.substr(name.size() - 2);
  const char before = name[name.size() - 3];
  // `id` or `no` must be a word of its own, as it is not in `acid`, `HUMID` or `piano`.
  const bool ends_in_id = tail == "Id" || (tail == "ID" && before >= 'a') ||
                          ((folded(tail) == "id" || folded(tail) == "no") && !is_letter(before));
  return ends_in_id || (folded(name.substr(0, 2)) == "id" && (name[2] == '_' || name[2] == ' '));
}

}  // namespace rosenblatt
