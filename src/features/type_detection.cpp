// The rules that tell numbers, amounts and categories apart in a column that holds words.

#include "features/type_detection.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "read/csv/dialect_detection.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view all_digits = "0123456789";
/// The units that may stand before a number.
constexpr std::array currencies{"$"sv,   "€"sv,   "£"sv,   "¥"sv,   "￥"sv,  "₹"sv,   "₩"sv,
                                "₽"sv,   "R$"sv,  "US$"sv, "A$"sv,  "C$"sv,  "HK$"sv, "Rs"sv,
                                "Rs."sv, "USD"sv, "EUR"sv, "GBP"sv, "CHF"sv, "CNY"sv, "RMB"sv};
constexpr std::size_t most_levels = 12;

bool remove_minus(std::string_view& text) {
  for (const std::string_view minus : {"-"sv, typographic_minus}) {
    if (text.starts_with(minus)) {
      text.remove_prefix(minus.size());
      return true;
    }
    if (text.ends_with(minus)) {
      text.remove_suffix(minus.size());
      return true;
    }
  }
  if (text.starts_with('+')) text.remove_prefix(1);
  return false;
}

bool is_unit(std::string_view text) {
  constexpr std::size_t longest = 12;
  return text.size() <= longest && (is_letter(text[0]) || text == "%" || text == "$" ||
                                    static_cast<signed char>(text[0]) < 0);
}

std::vector<WordCount> distinct(std::span<const std::string_view> cells) {
  std::unordered_map<std::string_view, std::uint64_t> counts;
  for (const std::string_view cell : cells) ++counts[cell];
  std::vector<WordCount> found;
  found.reserve(counts.size());
  for (const auto& [word, rows] : counts) found.push_back({word, rows});
  std::ranges::sort(found, {}, &WordCount::word);
  return found;
}

/// As in `3/4`, `-1 1/2` or `2½`.
bool is_fraction(std::string_view word) {
  if (word.starts_with('-')) word.remove_prefix(1);
  const std::size_t digits = word.find_first_not_of(all_digits);
  if (digits == word.npos) return false;
  const std::string_view rest = trim(word.substr(digits));
  constexpr std::array signs{"¼"sv, "½"sv, "¾"sv, "⅓"sv, "⅔"sv, "⅛"sv};
  if (std::ranges::find(signs, rest) != signs.end()) return true;
  const std::size_t slash = rest.find('/');
  return digits > 0 && slash != rest.npos && slash + 1 < rest.size() &&
         std::ranges::count_if(rest, is_digit) + 1 == std::ssize(rest);
}

/// Whether a few values recur, among them one that fails `is_number`.
template <class IsNumber>
bool are_levels(std::span<const WordCount> cells, IsNumber is_number) {
  std::uint64_t rows = 0;
  for (const WordCount& cell : cells) rows += cell.rows;
  return cells.size() <= most_levels && rows >= 2 * cells.size() &&
         std::ranges::any_of(cells, [&](auto& c) { return c.rows > 1 && !is_number(c.word); });
}

/// The amounts among a column's distinct words.
struct Amounts {
  explicit Amounts(const SampleColumn& sample) : words(distinct(sample.words)) {
    for (const WordCount& cell : words) {
      const std::optional<Amount> amount = split_amount(cell.word);
      if (!amount) continue;
      ++count;
      ++units[amount->unit];
      marked = marked || amount->marked;
      spaced = spaced || cell.word.find(' ') != std::string_view::npos;
    }
    // A few values, such as `36 months` and `60 months`, do well as categories.
    constexpr std::size_t few = 8;
    const bool varied =
        words.size() > few ||
        (2 * words.size() > sample.words.size() + sample.numbers.size() && units.size() == 1);
    const auto is_amount = [](std::string_view word) { return split_amount(word).has_value(); };
    are_quantities = 2 * count > words.size() &&
                     (sample.settled || ((marked || varied) && !are_levels(words, is_amount)));
  }

  std::vector<WordCount> words;
  std::size_t count = 0;
  std::map<std::string_view, std::size_t> units;
  bool marked = false;
  bool spaced = false;
  bool are_quantities = false;
};

}  // namespace

std::optional<Amount> split_amount(std::string_view text) {
  Amount amount;
  if (text.starts_with('(') && text.ends_with(')')) {
    amount.negative = amount.marked = true;
    text = text.substr(1, text.size() - 2);
  }
  std::size_t first = text.find_first_of(all_digits);
  if (first == text.npos) {
    // A spreadsheet's accounting format shows zero as a dash beside the currency.
    if (!remove_minus(text) || std::ranges::count(currencies, trim(text)) == 0) return std::nullopt;
    amount.digits += '0';
    amount.unit = trim(text);
    amount.marked = true;
    return amount;
  }
  if (first > 0 && text[first - 1] == '.' && (first == 1 || !is_letter(text[first - 2]))) --first;
  const std::size_t end = std::min(text.find_first_not_of("0123456789.,' ", first), text.size());
  std::string_view before = text.substr(0, first);
  std::string_view after = text.substr(end);
  amount.negative = remove_minus(before) || amount.negative;
  if (after == "-") {
    amount.negative = amount.marked = true;
    after = {};
  }
  before = trim(before);
  after = trim(after);
  if (before.empty() ? !after.empty() && !is_unit(after)
                     : !after.empty() || std::ranges::count(currencies, before) == 0) {
    return std::nullopt;
  }
  // `m2` is a unit, but `5x10` and `2 of 12` are not amounts.
  if (after.size() > 1 && (after.find_first_of(all_digits) < after.size() - 1 ||
                           (is_digit(after.back()) && after[after.size() - 2] != 'm'))) {
    return std::nullopt;
  }
  amount.digits = trim(text.substr(first, end - first));
  // A space can only group thousands, as the apostrophe does.
  std::ranges::replace(amount.digits, ' ', '\'');
  if (!looks_numeric(amount.digits)) return std::nullopt;
  amount.unit = before.empty() ? after : before;
  if (amount.unit.size() > 3 && amount.unit.ends_with('s')) amount.unit.remove_suffix(1);
  amount.marked = amount.marked || amount.unit == "%" ||
                  std::ranges::count(currencies, amount.unit) > 0 ||
                  amount.digits.find_first_of(".,'") != std::string::npos;
  return amount;
}

std::optional<std::string_view> common_unit(const SampleColumn& sample) {
  const Amounts amounts(sample);
  if (!amounts.are_quantities || amounts.units.size() != 1) return std::nullopt;
  const std::string_view unit = amounts.units.begin()->first;
  const auto bare = std::ranges::count_if(
      sample.numbers, [](std::string_view number) { return read_number(number).value != 0; });
  // A few units among plain numbers are mistakes. Marks without a unit must at least recur.
  const bool agrees = unit.empty() ? amounts.count > 1 : bare < std::ssize(sample.words);
  return agrees ? std::optional(unit) : std::nullopt;
}

bool is_numbers_with_strays(const SampleColumn& sample) {
  if (sample.numbers.empty()) return false;
  std::vector<WordCount> cells = distinct(sample.numbers);
  const std::vector<WordCount> words = distinct(sample.words);
  if (sample.numbers.size() < sample.words.size() && cells.size() <= words.size()) return false;
  cells.insert(cells.end(), words.begin(), words.end());
  return !are_levels_or_codes(cells);
}

bool are_levels_or_codes(std::span<const WordCount> cells) {
  if (are_levels(cells, looks_numeric)) return true;
  std::size_t letter_first = 0;
  std::size_t digit_first = 0;
  std::size_t long_wholes = 0;
  for (const WordCount& cell : cells) {
    const std::string_view word = cell.word;
    if (looks_numeric(word)) {
      // Codes such as 250.01 may have a point, but a sign or an exponent marks a measurement.
      if (word.find_first_not_of("0123456789.") != word.npos) return false;
      long_wholes += static_cast<std::size_t>(word.size() >= 5 && word.find('.') == word.npos);
    } else if (is_letter(word[0]) && std::ranges::any_of(word, is_digit)) {
      ++letter_first;
    } else if (word.size() > 5 && std::ranges::count_if(word, is_digit) + 1 == std::ssize(word) &&
               word.back() >= 'A' && word.back() <= 'Z') {
      ++digit_first;
    }
  }
  // Among long whole numbers, a few such as `C536379` or `85123A` are enough.
  if (letter_first + digit_first >= 3 && 2 * long_wholes > cells.size()) return true;
  return letter_first >= 3 && 20 * letter_first >= cells.size();
}

std::optional<std::string_view> unreadable_numbers(const SampleColumn& sample) {
  const Amounts amounts(sample);
  const auto fractions = std::ranges::count_if(amounts.words, is_fraction, &WordCount::word);
  if (2 * fractions > std::ssize(amounts.words)) return "fractions or pairs of numbers";
  const bool many = amounts.words.size() > most_levels;
  if (amounts.are_quantities && amounts.units.size() > 1 && (amounts.marked || amounts.spaced) &&
      (amounts.units.size() == 2 || (many && 4 * amounts.units.size() <= amounts.count))) {
    return "numbers in different units";
  }
  return std::nullopt;
}

}  // namespace rosenblatt
