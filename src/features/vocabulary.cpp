#include "features/vocabulary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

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

}  // namespace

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

std::size_t find_column(std::span<const std::string> names, std::string_view wanted,
                        std::string_view option) {
  wanted = trim(wanted);
  const auto exact = std::ranges::find(names, wanted);
  if (exact != names.end()) return static_cast<std::size_t>(exact - names.begin());
  std::size_t number = 0;
  if (std::ranges::all_of(wanted, is_digit)) {
    std::from_chars(wanted.data(), wanted.data() + wanted.size(), number);
    if (number >= 1 && number <= names.size()) return number - 1;
    throw DataError(fmt::format("{} {}: there is no such column; they are numbered from 1 to {}",
                                option, in_quotes(wanted), names.size()));
  }
  const std::int32_t like = Vocabulary(names, false).find(wanted).position;
  if (like != Vocabulary::absent) return static_cast<std::size_t>(like);
  throw DataError(fmt::format("{} {}: there is no such column; give a number from 1, or one of {}",
                              option, in_quotes(wanted), quoted_list(names)));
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
    throw OptionError(
        fmt::format("{} {}: a range runs from left to right", option, in_quotes(wanted)));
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
