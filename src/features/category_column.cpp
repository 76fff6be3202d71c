// A column of categories: one 0/1 feature for each, and one shared by those that are very rare.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "features/column_kind.hpp"
#include "features/reading.hpp"
#include "features/type_detection.hpp"
#include "features/vocabulary.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

/// The ways in which one category is written.
using Spellings = std::vector<WordCount*>;

/// In the order of their keys, which does not depend on the order of the rows.
std::vector<Spellings> group_spellings(std::span<WordCount> words, bool verbatim) {
  std::vector<std::pair<std::string, WordCount*>> keyed;
  for (WordCount& word : words) keyed.emplace_back(likeness_key(word.word, verbatim), &word);
  std::ranges::sort(keyed);
  std::vector<Spellings> groups;
  for (auto next = keyed.begin(); next != keyed.end();) {
    Spellings alike;
    for (const std::string& key = next->first; next != keyed.end() && next->first == key; ++next) {
      alike.push_back(next->second);
    }
    std::vector<std::string_view> texts(alike.size());
    std::ranges::transform(alike, texts.begin(), &WordCount::word);
    if (!may_be_different_codes(texts)) {
      groups.push_back(std::move(alike));
      continue;
    }
    std::ranges::sort(alike, {}, &WordCount::word);
    for (WordCount* code : alike) groups.push_back({code});
  }
  return groups;
}

std::uint64_t sum(const Spellings& group, std::uint64_t WordCount::* rows) {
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
    const std::vector<Spellings> groups = group_spellings(facts.words, facts.verbatim);
    std::vector<std::uint64_t> rows(groups.size());
    std::ranges::transform(groups, rows.begin(),
                           [](auto& group) { return sum(group, &WordCount::training_rows); });
    const std::uint64_t least = facts.forced || facts.verbatim ? 1 : least_category_rows(rows);
    std::uint64_t respelt = 0;
    Spellings rare;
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
