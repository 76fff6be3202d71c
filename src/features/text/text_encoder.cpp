// TF-IDF features. A term that comes t times in a text, and came in d of n training texts, gets
//
//   (1 + log t) (1/2 + log((1 + n) / (1 + d))),   times 0.8 or 1.2 if it is a pair.
//
// The row is then given the length 1. Runs of characters take half of its square, and words and
// pairs the other half. Chinese and Japanese characters have no runs, so the runs' half shrinks to
// the share of the tokens that do.
#include "features/text/text_encoder.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

#include "base/elementary.hpp"
#include "features/text/term_keys.hpp"
#include "features/text/tokenizer.hpp"
#include "model/term_rarity.hpp"

namespace rosenblatt {
namespace {

/// A pair of words says little that its words do not, but two ideographs usually are the word.
double weight_of_kind(std::string_view term) {
  const std::size_t joint = term.find(Terms::edge);
  if (joint == std::string_view::npos) return 1;
  return is_ideograph(term.substr(0, joint)) && is_ideograph(term.substr(joint + 1)) ? 1.2 : 0.8;
}

double weight_of_repeats(std::uint32_t times) {
  static constexpr std::array<double, 64> table = [] {
    std::array<double, 64> weights{};
    for (std::uint32_t t = 1; t < weights.size(); ++t) weights[t] = 1 + logarithm(t);
    return weights;
  }();
  return times < table.size() ? table[times] : 1 + logarithm(times);
}

/// Counts the terms of one text, and lists them in order without sorting.
class TermTally {
 public:
  void make_room(std::size_t terms) {
    used_groups_ = divide_up(terms, std::size_t{64} * 64);
    if (used_groups_ <= groups_.size()) return;
    times_.resize(used_groups_ * 64 * 64);
    present_.resize(used_groups_ * 64);
    groups_.resize(used_groups_);
  }

  void add(std::uint32_t term) {
    ++times_[term];
    present_[term / 64] |= std::uint64_t{1} << (term % 64);
    groups_[term / 64 / 64] |= std::uint64_t{1} << (term / 64 % 64);
  }

  /// Calls `visit(term, times)`, and leaves the tally empty.
  template <class Visit>
  void drain(Visit visit) {
    for (std::uint32_t group = 0; group < used_groups_; ++group) {
      for (auto words = std::exchange(groups_[group], 0); words != 0; words &= words - 1) {
        const std::uint32_t word = (64 * group) + std::countr_zero(words);
        for (auto bits = std::exchange(present_[word], 0); bits != 0; bits &= bits - 1) {
          const std::uint32_t term = (64 * word) + std::countr_zero(bits);
          visit(term, std::exchange(times_[term], 0));
        }
      }
    }
  }

 private:
  std::vector<std::uint32_t> times_;
  /// A bit for each term, and one for each 64 of those.
  std::vector<std::uint64_t> present_;
  std::vector<std::uint64_t> groups_;
  std::size_t used_groups_ = 0;
};

struct Workspace {
  Tokenizer tokenizer;
  std::vector<TermKey> keys;
  TermTally tally;
  Buffer<std::uint32_t> terms;
  Buffer<double> values;
};

}  // namespace

class TermIndex {
 public:
  [[nodiscard]] static const TermIndex* of(const Terms& terms) {
    if (terms.size() == 0) return nullptr;
    Terms::Data& data = *terms.data_;
    std::call_once(data.indexed, [&] { data.index = std::make_shared<TermIndex>(terms); });
    return data.index.get();
  }

  explicit TermIndex(const Terms& terms) : table(terms.size()), weights(terms.size()) {
    std::vector<TermKey> keys(terms.size());
    std::vector<std::uint32_t> words;
    double rarity = 0;
    for (std::uint32_t j = 0, count = 0; j < terms.size(); ++j) {
      if (std::exchange(count, terms.counts()[j]) != terms.counts()[j]) {
        rarity = rarity_of(terms, j);
      }
      const std::string_view term = terms[j];
      const bool single = term.find(Terms::edge) == std::string_view::npos;
      keys[j] = key_of_term(term);
      weights[j] = is_run(term) ? -rarity : weight_of_kind(term) * rarity;
      if (single && !is_run(term) && term.size() <= Tokenizer::longest_token) words.push_back(j);
    }
    for (std::uint32_t j = 0; j < terms.size(); ++j) {
      table.prefetch(keys[std::min<std::size_t>(j + 16, keys.size() - 1)]);
      table.insert(keys[j], j);
    }
    runs_of.assign(terms.size(), 0);
    for (const std::uint32_t word : words) {
      const auto start = runs_of[word] = static_cast<std::uint32_t>(runs.size());
      runs.push_back(0);
      for_each_known_run(terms[word], [this](std::uint32_t run) { runs.push_back(run); });
      runs[start] = static_cast<std::uint32_t>(runs.size() - start - 1);
    }
  }

  template <class Visit>
  void for_each_known_run(std::string_view word, Visit visit) const {
    for_each_run(word, [this](TermKey key, std::string_view /*run*/) { table.prefetch(key); });
    for_each_run(word, [&](TermKey key, std::string_view /*run*/) {
      if (const std::uint32_t run = table.find(key); run != TermTable::absent) visit(run);
    });
  }

  TermTable table;
  /// Negated for the runs.
  Buffer<double> weights;
  /// For each word, 0 or the place in `runs` of the number of its runs, which their terms follow.
  Buffer<std::uint32_t> runs_of;
  std::vector<std::uint32_t> runs{0};
};

TextEncoder::TextEncoder(Terms terms) : terms_(std::move(terms)), index_(TermIndex::of(terms_)) {}

TextFeatures TextEncoder::encode(std::string_view text) const {
  thread_local Workspace own;
  Workspace& space = own;
  const std::span<const Token> tokens = space.tokenizer.split(text);
  if (tokens.empty() || index_ == nullptr) return {};
  const TermIndex& index = *index_;
  list_keys(tokens, index.table, space.keys);
  // Nothing may throw while the tally holds counts.
  space.tally.make_room(terms_.size());
  space.terms.resize(std::max(space.terms.size(), terms_.size()));
  space.values.resize(space.terms.size());

  const auto add = [&space](std::uint32_t term) { space.tally.add(term); };
  double words = 0;
  double ideographs = 0;
  for (std::size_t i = 0; i < space.keys.size(); ++i) {
    const std::uint32_t term = index.table.find(space.keys[i]);
    if (term != TermTable::absent) add(term);
    if (i % 2 == 0) continue;
    const Token& token = tokens[i / 2];
    ideographs += token.kind == Token::Kind::ideograph ? 1 : 0;
    if (token.kind != Token::Kind::word) continue;
    words += 1;
    if (term == TermTable::absent || index.runs_of[term] == 0) {
      index.for_each_known_run(token.text, add);
    } else {
      const std::uint32_t* runs = &index.runs[index.runs_of[term]];
      std::ranges::for_each(std::span(runs + 1, *runs), add);
    }
  }

  std::size_t size = 0;
  space.tally.drain([&](std::uint32_t term, std::uint32_t times) {
    space.terms[size] = term;
    space.values[size++] = weight_of_repeats(times) * index.weights[term];
  });
  const std::span<double> values(space.values.data(), size);
  double of_runs = 0;
  double of_words = 0;
  for (const double value : values) {
    const double word = (value + std::abs(value)) / 2;
    of_words += word * word;
    of_runs += (value - word) * (value - word);
  }
  const double share = of_runs > 0 ? words / (words + ideographs) / 2 : 0;
  const std::array<double, 2> factors{of_words > 0 ? std::sqrt((1 - share) / of_words) : 0,
                                      of_runs > 0 ? -std::sqrt(share / of_runs) : 0};
  for (double& value : values) value *= factors[std::signbit(value) ? 1 : 0];
  return {{space.terms.data(), size}, values};
}

}  // namespace rosenblatt
