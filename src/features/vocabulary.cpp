// Decides when two spellings are one class, category or column name.

#include "features/vocabulary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "read/row_source.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"
#include "text/parse_number.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

constexpr std::uint32_t by_value = 0;
constexpr std::uint32_t by_likeness = 1;

std::optional<std::string> number_key(std::string_view word) {
  const Number number = read_number(word);
  // Whole numbers this large may differ and yet round to one double.
  if (!number.finite() || std::abs(number.value) >= 0x1p53) return std::nullopt;
  // No word holds a NUL.
  return '\0' + exact_number(number.value + 0.0);
}

/// Whether two plain decimals of one value differ in their leading zeros or their decimal places.
bool differ_in_zeros(std::string_view a, std::string_view b) {
  const auto is_plain = [](std::string_view word) {
    return word.find_first_not_of("0123456789.") == word.npos;
  };
  if (!is_plain(a) || !is_plain(b)) return false;
  const std::size_t a_point = std::min(a.find('.'), a.size());
  const std::size_t b_point = std::min(b.find('.'), b.size());
  if (std::max<std::size_t>(a_point, 1) != std::max<std::size_t>(b_point, 1)) return true;
  return a_point < a.size() && b_point < b.size() && a.size() - a_point != b.size() - b_point;
}

/// Whether a word's case may carry meaning: it is very short, has a capital inside, or is made of
/// pairs of letters, as a genotype is.
bool is_cased_code(std::string_view word) {
  if (word.size() <= 2) return true;
  bool pairs = word.size() % 2 == 0;
  bool has_small = false;
  bool inner_capital = false;
  for (std::size_t i = 0; i < word.size(); ++i) {
    const bool letter = is_letter(word[i]);
    pairs = pairs && letter && (word[i] | ' ') == (word[i - (i % 2)] | ' ');
    has_small = has_small || (letter && word[i] >= 'a');
    inner_capital = inner_capital || (letter && word[i] < 'a' && i > 0 && is_letter(word[i - 1]));
  }
  return pairs || (has_small && inner_capital && word.size() <= 8);
}

}  // namespace

bool may_be_different_codes(std::span<const std::string_view> spellings) {
  // A few spellings are enough to judge by, and very many would take quadratic time.
  spellings = spellings.first(std::min<std::size_t>(spellings.size(), 16));
  for (std::size_t i = 0; i < spellings.size(); ++i) {
    for (const std::string_view other : spellings.first(i)) {
      const std::string_view word = spellings[i];
      const bool differ =
          value_key(word, false) == value_key(other, false)
              ? differ_in_zeros(word, other)
              : word.size() == other.size() && (is_cased_code(word) || is_cased_code(other));
      if (differ) return true;
    }
  }
  return false;
}

std::uint64_t least_category_rows(std::span<const std::uint64_t> rows) {
  constexpr std::ptrdiff_t few = 10;
  const std::uint64_t total = std::accumulate(rows.begin(), rows.end(), std::uint64_t{0});
  const std::uint64_t least = std::clamp<std::uint64_t>(total / 2000, 2, 5);
  const auto seen = std::ranges::count_if(rows, [](std::uint64_t n) { return n > 0; });
  const auto rare =
      std::ranges::count_if(rows, [=](std::uint64_t n) { return n > 0 && n < least; });
  return seen > few && rare > 1 ? least : 1;
}

std::string value_key(std::string_view word, bool verbatim) {
  if (verbatim) return composed(word);
  if (auto key = number_key(word)) return *std::move(key);
  if (word.size() <= std::string_view("false").size() && std::ranges::all_of(word, is_letter)) {
    std::string lower = folded(word);
    if (lower == "true" || lower == "false") return lower;
  }
  return composed(word);
}

std::string likeness_key(std::string_view word, bool verbatim) {
  if (verbatim) return composed(word);
  if (auto key = number_key(word)) return *std::move(key);
  std::string plain = folded(word);
  return number_key(plain).value_or(std::move(plain));
}

Vocabulary::Vocabulary(std::span<const std::string> words, bool verbatim) : verbatim_(verbatim) {
  for (const std::string& word : words) add(word);
}

void Vocabulary::add(std::string_view word) {
  const auto position = [this](std::uint32_t kind, std::string_view key) -> std::int32_t& {
    const std::uint32_t code = keys_.code(kind, key);
    position_of_key_.resize(keys_.size(), size_);
    return position_of_key_[code];
  };
  // A model made elsewhere may have both `1` and `1.0`, so the spelling itself comes first.
  position(by_value, word) = size_;
  position(by_value, value_key(word, verbatim_));
  if (std::int32_t& like = position(by_likeness, likeness_key(word, verbatim_)); like != size_)
    like = absent;
  ++size_;
}

Vocabulary::Match Vocabulary::find(std::string_view word) const {
  auto same = keys_.find(by_value, word);
  if (!same) same = keys_.find(by_value, value_key(word, verbatim_));
  if (same) return {position_of_key_[*same], false};
  const auto like = keys_.find(by_likeness, likeness_key(word, verbatim_));
  if (!like) return {};
  return {position_of_key_[*like], position_of_key_[*like] != absent};
}

std::vector<std::int32_t> Vocabulary::find_exact(std::span<const std::string_view> words) const {
  std::vector<Dictionary::Pair> pairs(words.size());
  for (std::size_t w = 0; w < words.size(); ++w) pairs[w] = {by_value, words[w]};
  const std::vector<std::uint32_t> codes = keys_.find_all(pairs);
  std::vector<std::int32_t> positions(words.size());
  std::ranges::transform(codes, positions.begin(), [this](std::uint32_t code) {
    return code == Dictionary::absent ? absent : position_of_key_[code];
  });
  return positions;
}

std::size_t find_column(std::span<const std::string> names, std::string_view wanted,
                        std::string_view option) {
  wanted = trim(wanted);
  const auto exact = std::ranges::find(names, wanted);
  const bool is_number = std::ranges::all_of(wanted, is_digit);
  std::size_t number = 0;
  if (is_number) std::from_chars(wanted.data(), wanted.data() + wanted.size(), number);
  const bool is_position = number >= 1 && number <= names.size();
  // Under the header `Letter,1,2,3`, label 1 is the letter.
  const bool means_position = is_position && option == "label" &&
                              !read_number(names[number - 1]).finite() &&
                              !names[number - 1].starts_with(unnamed_prefix);
  if (exact != names.end() && !means_position)
    return static_cast<std::size_t>(exact - names.begin());
  if (is_position) return number - 1;
  if (is_number) {
    throw DataError(fmt::format("{} {}: there is no such column; they are numbered from 1 to {}",
                                option_name(option), in_quotes(wanted), names.size()));
  }
  const std::int32_t like = Vocabulary(names, false).find(wanted).position;
  if (like != Vocabulary::absent) return static_cast<std::size_t>(like);
  throw DataError(fmt::format("{} {}: there is no such column; give a number from 1, or one of {}",
                              option_name(option), in_quotes(wanted), quoted_list(names)));
}

std::vector<std::size_t> find_columns(std::span<const std::string> names, std::string_view wanted,
                                      std::string_view option) {
  wanted = trim(wanted);
  const std::size_t dash = wanted.find('-');
  const bool is_range = dash != wanted.npos && dash > 0 && dash + 1 < wanted.size() &&
                        std::ranges::count_if(wanted, is_digit) + 1 == std::ssize(wanted) &&
                        std::ranges::find(names, wanted) == names.end();
  if (!is_range) return {find_column(names, wanted, option)};
  const std::size_t first = find_column(names, wanted.substr(0, dash), option);
  const std::size_t last = find_column(names, wanted.substr(dash + 1), option);
  if (last < first) {
    throw OptionError(fmt::format("{} {}: a range runs from left to right", option_name(option),
                                  in_quotes(wanted)));
  }
  std::vector<std::size_t> columns(last + 1 - first);
  std::iota(columns.begin(), columns.end(), first);
  return columns;
}

std::string quoted_list(std::span<const std::string> words) {
  constexpr std::size_t most = 8;
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words.first(std::min(most + 1, words.size())), quoted.begin(), in_quotes);
  return listed(quoted, most);
}

}  // namespace rosenblatt
