// A column of categories: one 0/1 feature for each, and one shared by those that are very rare.

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "features/column_kind.hpp"
#include "features/reading.hpp"
#include "features/type_detection.hpp"
#include "features/vocabulary.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

/// The ways in which one category is written.
using Spellings = std::span<WordCount* const>;

/// The words with their keys, in the order of those.
std::vector<std::pair<std::string, WordCount*>> sorted_by_likeness(std::span<WordCount> words,
                                                                   bool verbatim) {
  // Most comparisons end within eight bytes, which are quicker to sort as a number.
  struct Place {
    std::uint64_t start;
    std::size_t word;
  };
  std::vector<std::string> keys(words.size());
  std::vector<Place> places(words.size());
  for (std::size_t w = 0; w < words.size(); ++w) keys[w] = likeness_key(words[w].word, verbatim);
  std::string_view shared = keys.empty() ? std::string_view() : keys[0];
  for (const std::string& key : keys)
    shared = {shared.begin(), std::ranges::mismatch(shared, key).in1};
  for (std::size_t w = 0; w < words.size(); ++w) {
    places[w].word = w;
    for (std::size_t at = shared.size(); at < shared.size() + 8; ++at) {
      places[w].start = (places[w].start << 8U) |
                        (at < keys[w].size() ? static_cast<unsigned char>(keys[w][at]) : 0U);
    }
  }
  std::ranges::sort(places, [&keys](const Place& a, const Place& b) {
    return a.start != b.start ? a.start < b.start
                              : std::tie(keys[a.word], a.word) < std::tie(keys[b.word], b.word);
  });
  std::vector<std::pair<std::string, WordCount*>> keyed;
  keyed.reserve(words.size());
  for (const Place& place : places)
    keyed.emplace_back(std::move(keys[place.word]), &words[place.word]);
  return keyed;
}

/// In the order of their keys, which does not depend on the order of the rows. They lie in
/// `sorted`.
std::vector<Spellings> group_spellings(std::span<WordCount> words, bool verbatim,
                                       std::vector<WordCount*>& sorted) {
  const auto keyed = sorted_by_likeness(words, verbatim);
  sorted.resize(words.size());
  std::vector<Spellings> groups;
  std::vector<std::string_view> texts;
  for (std::size_t first = 0, end = 0; first < keyed.size(); first = end) {
    texts.clear();
    for (; end < keyed.size() && keyed[end].first == keyed[first].first; ++end) {
      sorted[end] = keyed[end].second;
      texts.push_back(sorted[end]->word);
    }
    const auto alike = std::span(sorted).subspan(first, end - first);
    if (!may_be_different_codes(texts)) {
      groups.emplace_back(alike);
      continue;
    }
    std::ranges::sort(alike, {}, &WordCount::word);
    for (WordCount*& code : alike) groups.emplace_back(&code, 1);
  }
  return groups;
}

std::uint64_t sum(Spellings group, std::uint64_t WordCount::* rows) {
  std::uint64_t total = 0;
  for (const WordCount* word : group) total += word->*rows;
  return total;
}

void refuse_words_among_numbers(const Column& column, const ColumnFacts& facts) {
  const auto is_number = [](const WordCount& cell) { return read_number(cell.word).finite(); };
  if (2 * std::ranges::count_if(facts.words, is_number) <= std::ssize(facts.words) ||
      are_levels_or_codes(facts.words)) {
    return;
  }
  throw DataError(
      fmt::format("column {} holds words among its numbers, such as {}; correct them, name them as "
                  "blanks with {}, or read it as categories with {}",
                  in_quotes(column.name), in_quotes(facts.words[0].word), option_name("missing"),
                  option_with("categorical", facts.first_word.column)),
      facts.first_word);
}

class CategoryEncoder final : public ColumnEncoder {
 public:
  void encode(const Cells& cells, FeatureWriter out) override {
    cells.for_each([out, categories = cells.category_of_code](std::size_t row, double cell) {
      std::uint32_t code = word_of(cell);
      if (code != no_word && !categories.empty()) {
        code = static_cast<std::uint32_t>(categories[code]);
      }
      if (code != no_word) out.put(row, code, 1);
    });
  }
};

class CategoryKind final : public ColumnKind {
 public:
  [[nodiscard]] bool detect(const SampleColumn& /*sample*/, Column& /*column*/) const override {
    return true;
  }

  [[nodiscard]] ColumnPlan::Role role(const Column& /*column*/) const override {
    return ColumnPlan::Role::word;
  }

  void fit(Column& column, const ColumnFacts& facts, Notes& notes) const override {
    if (!facts.settled) refuse_words_among_numbers(column, facts);
    std::vector<WordCount*> sorted;
    const std::vector<Spellings> groups = group_spellings(facts.words, facts.verbatim, sorted);
    std::vector<std::uint64_t> rows(groups.size());
    std::ranges::transform(groups, rows.begin(),
                           [](auto& group) { return sum(group, &WordCount::training_rows); });
    const std::uint64_t least = facts.forced || facts.verbatim ? 1 : least_category_rows(rows);
    std::uint64_t respelt = 0;
    std::vector<WordCount*> rare;
    for (std::size_t g = 0; g < groups.size(); ++g) {
      if (rows[g] < least) {
        rare.insert(rare.end(), groups[g].begin(), groups[g].end());
        continue;
      }
      const WordCount* usual = *std::ranges::max_element(groups[g], {}, &WordCount::training_rows);
      for (WordCount* word : groups[g]) {
        word->category = static_cast<std::int32_t>(column.categories.size());
        if (word != usual && value_key(word->word, false) != value_key(usual->word, false)) {
          respelt += word->rows;
        }
      }
      column.categories.emplace_back(usual->word);
    }
    note(notes.respelt, column.name, respelt);
    note(least > 1 ? notes.pooled : notes.unseen_categories, column.name,
         sum(rare, &WordCount::rows));
    if (least == 1) return;
    for (WordCount* word : rare)
      word->category = static_cast<std::int32_t>(column.categories.size());
    column.categories.emplace_back(Column::pooled);
  }

  [[nodiscard]] std::unique_ptr<ColumnEncoder> encoder(const Column& /*column*/,
                                                       bool /*keep_blanks*/) const override {
    return std::make_unique<CategoryEncoder>();
  }
};

}  // namespace

const ColumnKind& category_kind() {
  static const CategoryKind kind;
  return kind;
}

}  // namespace rosenblatt
