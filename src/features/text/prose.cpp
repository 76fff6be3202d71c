// Prose seldom repeats, and is mostly ordinary words: letters alone, not starting with a capital.
// Names have capitals, addresses have capitals and numbers, and identifiers are no words at all.
#include "features/text/prose.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <unordered_set>

#include "features/text/tokenizer.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

/// A column whose name ends in one of these is about a person or a place, however it is written.
constexpr std::array<std::string_view, 22> personal_names{
    "name",   "names",   "address", "addr", "street", "author", "authors", "cast",
    "person", "contact", "owner",   "nom",  "nombre", "nome",   "adresse", "dirección",
    "姓名",   "名字",    "地址",    "住址", "氏名",   "住所"};

bool names_people_or_places(std::string_view name) {
  std::string key = folded(name);
  while (!key.empty() && is_digit(key.back())) key.pop_back();
  if (key.ends_with("line")) key.resize(key.size() - 4);
  return std::ranges::any_of(personal_names, [&](auto end) { return key.ends_with(end); });
}

utf8proc_category_t category_of_first(std::string_view text) {
  std::int32_t code = 0;
  utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()),
                   static_cast<utf8proc_ssize_t>(text.size()), &code);
  return utf8proc_category(code);
}

/// Sums over the cells of what stands between spaces.
struct WordCounts {
  double all = 0;
  double ordinary = 0;
  double capitalised = 0;
  double cells_with_digits = 0;

  void add(std::string_view cell, Tokenizer& tokenizer) {
    cells_with_digits += std::ranges::any_of(cell, is_digit) ? 1 : 0;
    for (std::size_t start = 0; start < cell.size();) {
      const std::size_t end = std::min(cell.find_first_of(" \t\r\n", start), cell.size());
      if (end > start) add_word(cell.substr(start, end - start), tokenizer);
      start = end + 1;
    }
  }

  void add_word(std::string_view word, Tokenizer& tokenizer) {
    const std::span<const Token> tokens = tokenizer.split(word);
    const auto ideographs = std::ranges::count(tokens, Token::Kind::ideograph, &Token::kind);
    if (ideographs > 0) {
      // Two such characters make a typical word.
      all += static_cast<double>(ideographs) / 2;
      ordinary += static_cast<double>(ideographs) / 2;
      return;
    }
    word.remove_prefix(std::min(word.find_first_not_of("\"'(["), word.size()));
    word = word.substr(0, word.find_last_not_of("\"')].,:;!?") + 1);
    if (word.empty()) return;
    all += 1;
    if (word.find_first_of("0123456789@/\\_=.:|+,;") != std::string_view::npos) return;
    const utf8proc_category_t category = category_of_first(word);
    if (category == UTF8PROC_CATEGORY_LL) ordinary += 1;
    if (category == UTF8PROC_CATEGORY_LU) capitalised += 1;
    if (category != UTF8PROC_CATEGORY_LO) return;
    // Without capitals a name looks ordinary, so it takes more words. Thai and its neighbours put
    // spaces only between phrases, so length counts instead.
    const double words = std::max(0.7, static_cast<double>(word.size()) / 18);
    all += words - 1;
    ordinary += words;
  }
};

}  // namespace

bool is_prose(std::string_view name, std::span<const std::string_view> cells, bool alone) {
  constexpr std::size_t enough_cells = 400;
  constexpr std::size_t enough_bytes = 400;
  const std::unordered_set<std::string_view> distinct(cells.begin(), cells.end());
  const bool varied = 3 * distinct.size() > cells.size() && distinct.size() > (alone ? 1U : 5U);
  if (!varied || names_people_or_places(name)) return false;

  WordCounts words;
  Tokenizer tokenizer;
  double count = 0;
  for (std::size_t i = 0; i < cells.size(); i += 1 + (cells.size() / enough_cells), ++count) {
    words.add(cells[i].substr(0, enough_bytes), tokenizer);
  }
  const double length = words.all / count;
  const double ordinary = words.ordinary / count;
  const double of_letters = (words.ordinary + words.capitalised) / count;
  if (length >= 12) return 3 * of_letters >= length;
  const bool like_addresses = words.cells_with_digits >= 0.8 * count && ordinary < 7;
  if (alone && ordinary >= 1.2 && ordinary >= 0.6 * length) return true;
  // Headlines may be all in capitals, but are longer than names.
  return !like_addresses && ((ordinary >= 3 && 3 * ordinary >= length) || of_letters >= 6.5);
}

}  // namespace rosenblatt
