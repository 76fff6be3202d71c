// Finds the words and pairs of a model's text columns that add most to each class's score: those
// with the largest weight times rarity, since a rare term has a larger value in a text.
#include <algorithm>
#include <functional>
#include <utility>
#include <variant>

#include "model/term_rarity.hpp"
#include "rosenblatt/explain.hpp"
#include "rosenblatt/predict.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

/// Runs of characters, pairs with an edge, and anything with punctuation tell a reader little.
bool is_telling(std::string_view term) {
  const auto in_words = [](char c) {
    return is_letter(c) || is_digit(c) || c == Terms::edge || static_cast<signed char>(c) < 0;
  };
  return !term.starts_with(Terms::edge) && !term.ends_with(Terms::edge) &&
         std::ranges::all_of(term, in_words);
}

/// Keeps the `most` heaviest, heaviest first.
void offer(std::vector<ClassWord>& best, std::size_t most, const Column& column, std::size_t term,
           double weight) {
  if (weight <= 0 || most == 0 || (best.size() == most && weight <= best.back().weight)) return;
  if (best.size() == most) best.pop_back();
  std::string word(column.terms[term]);
  std::ranges::replace(word, Terms::edge, ' ');
  best.insert(std::ranges::upper_bound(best, weight, std::greater{}, &ClassWord::weight),
              {column.name, std::move(word), weight});
}

}  // namespace

std::vector<std::vector<ClassWord>> class_words(const Model& model, std::size_t most) {
  const std::vector<Column>& columns = model.schema.columns;
  if (std::ranges::count(columns, Column::Kind::text, &Column::kind) == 0) return {};
  const auto* rule = std::get_if<SparseRule>(&model.rule);
  SparseRule converted;
  if (rule == nullptr) {
    const std::optional<LinearRule> linear = linear_form(model);
    if (!linear) return {};
    rule = &(converted = SparseRule(*linear));
  }
  std::vector<std::vector<ClassWord>> words(model.classes.size());
  std::size_t first = 0;
  for (const Column& column : columns) {
    for (std::size_t term = 0; term < column.terms.size(); ++term) {
      if (!is_telling(column.terms[term])) continue;
      const double rarity = rarity_of(column.terms, term);
      rule->for_each(first + term, [&](std::size_t k, double per_unit) {
        const double weight = per_unit * rarity;
        offer(words[positive_class(k, rule->bias.size())], most, column, term, weight);
        if (words.size() == 2) offer(words[0], most, column, term, -weight);
      });
    }
    first += feature_count(column);
  }
  return words;
}

}  // namespace rosenblatt
