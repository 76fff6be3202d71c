// Counts terms, remembering each word's runs of characters so that they are looked up only once.
#include "features/text/term_counter.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace rosenblatt {

TermCounter::TermCounter(const Terms& known, std::size_t most_terms)
    : most_terms_(std::max(most_terms, known.size())),
      known_(known.size()),
      texts_(known.texts()),
      table_(known.size()),
      spellings_(known.spellings()),
      runs_of_(known.size()) {
  for (std::uint32_t j = 0; j < known.size(); ++j) {
    table_.insert(key_of_term(known[j]), j);
    starts_.push_back(starts_.back() + static_cast<std::uint32_t>(known[j].size() + 1));
    counts_.push_back({known.counts()[j]});
  }
}

template <class Spell>
std::uint32_t TermCounter::term_of(TermKey key, Spell spell) {
  const auto next = static_cast<std::uint32_t>(counts_.size());
  const std::uint32_t term = table_.insert(key, next);
  if (term != next) return term;
  spell();
  spellings_ += ' ';
  starts_.push_back(static_cast<std::uint32_t>(spellings_.size()));
  counts_.emplace_back();
  runs_of_.push_back(0);
  return term;
}

bool TermCounter::count(std::uint32_t term) {
  Count& count = counts_[term];
  const bool first = std::exchange(count.last_text, present_text_) != present_text_;
  count.texts += static_cast<std::uint32_t>(first && count.texts + 1 != 0);
  return first;
}

void TermCounter::count_runs(std::uint32_t word, std::string_view text) {
  if (runs_of_[word] == 0) {
    const auto start = static_cast<std::uint32_t>(runs_.size());
    runs_.push_back(0);
    for_each_run(text, [this](TermKey key, std::string_view /*run*/) { table_.prefetch(key); });
    for_each_run(text, [this](TermKey key, std::string_view run) {
      runs_.push_back(term_of(key, [&] { (spellings_ += Terms::run_mark) += run; }));
    });
    runs_[start] = static_cast<std::uint32_t>(runs_.size() - start - 1);
    runs_of_[word] = start;
  }
  const std::uint32_t* runs = &runs_[runs_of_[word]];
  for (const std::uint32_t run : std::span(runs + 1, *runs)) count(run);
}

void TermCounter::count_pair(TermKey key, std::string_view first, std::string_view second) {
  count(term_of(key, [&] { ((spellings_ += first) += Terms::edge) += second; }));
}

void TermCounter::add(std::string_view text) {
  const std::span<const Token> tokens = tokenizer_.split(text);
  if (tokens.empty()) return;
  ++texts_;
  if (++present_text_ == 0) ++present_text_;
  list_keys(tokens, table_, keys_);
  std::string_view previous;
  const TermKey* key = keys_.data();
  for (const Token& token : tokens) {
    count_pair(*key++, previous, token.text);
    const std::uint32_t word = term_of(*key++, [&] { spellings_ += token.text; });
    if (count(word) && token.kind == Token::Kind::word) count_runs(word, token.text);
    previous = token.text;
  }
  count_pair(*key, previous, {});
  forget_rarest();
}

void TermCounter::forget_rarest() {
  // The runs of words are only a cache, which long words could fill without adding many terms.
  if (runs_.size() > 16 * most_terms_) {
    runs_.assign(1, 0);
    std::ranges::fill(runs_of_, 0);
  }
  if (counts_.size() <= 2 * most_terms_) return;
  const Terms kept = select(false);
  const std::size_t known = known_;
  *this = TermCounter(kept, most_terms_);
  known_ = known;
}

Terms TermCounter::select(bool sorted) const {
  // Most terms are rare, so those are ordered by counting, and only the rest by comparison.
  constexpr std::uint32_t common = 256;
  const auto rank_of = [&](std::size_t j) { return common - std::min(counts_[j].texts, common); };
  std::vector<std::size_t> places(common + 2, 0);
  places[0] = known_;
  for (std::size_t j = known_; j < counts_.size(); ++j) ++places[rank_of(j) + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  std::vector<std::uint32_t> order(counts_.size());
  std::iota(order.begin(), order.end(), 0);
  for (auto j = static_cast<std::uint32_t>(known_); j < counts_.size(); ++j) {
    order[places[rank_of(j)]++] = j;
  }
  std::ranges::stable_sort(std::span(order).subspan(known_, places[0] - known_), std::greater{},
                           [this](std::uint32_t j) { return counts_[j].texts; });
  order.resize(std::min(order.size(), most_terms_));
  if (!sorted) std::ranges::sort(order);

  std::string spellings;
  std::vector<std::uint32_t> counts;
  spellings.reserve(spellings_.size());
  counts.reserve(order.size());
  for (const std::uint32_t j : order) {
    spellings.append(spellings_, starts_[j], starts_[j + 1] - starts_[j]);
    counts.push_back(counts_[j].texts);
  }
  return {std::move(spellings), std::move(counts), texts_};
}

}  // namespace rosenblatt
