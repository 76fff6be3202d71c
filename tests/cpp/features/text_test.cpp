// Tokens, terms and TF-IDF features, and which columns count as prose.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "features/text/prose.hpp"
#include "features/text/term_counter.hpp"
#include "features/text/text_encoder.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> tokens_of(std::string_view text) {
  Tokenizer tokenizer;
  std::vector<std::string> tokens;
  for (const Token& token : tokenizer.split(text)) tokens.emplace_back(token.text);
  return tokens;
}

Terms terms_of(const std::vector<std::string>& texts, const Terms& known = {},
               std::size_t most = limits::terms) {
  TermCounter counter(known, most);
  for (const std::string& text : texts) counter.add(text);
  return counter.terms();
}

std::map<std::string, double> features_of(const Terms& terms, std::string_view text) {
  const auto [positions, values] = TextEncoder(terms).encode(text);
  EXPECT_EQ(std::ranges::adjacent_find(positions, std::greater_equal{}), positions.end());
  std::map<std::string, double> named;
  for (std::size_t i = 0; i < positions.size(); ++i) named.emplace(terms[positions[i]], values[i]);
  return named;
}

TEST(Tokenizer, SplitsAnyScript) {
  EXPECT_THAT(tokens_of("Don\u2019t  STOP_me, 2day!"),
              ElementsAre("don", "'", "t", "stop", "me", ",", "2day", "!"));
  EXPECT_THAT(tokens_of("ＮＢＡ火箭の勝ち。"),
              ElementsAre("nba", "火", "箭", "の", "勝", "ち", "。"));
  EXPECT_THAT(tokens_of("Straße ПРИВЕТ cafe\u0301 हिन्दी"),
              ElementsAre("strasse", "привет", "caf\u00e9", "हिन्दी"));
  EXPECT_THAT(tokens_of("a\xff"
                        "b"),
              ElementsAre("a", "b"));
}

TEST(TextFeatures, FollowTheFormula) {
  const Terms terms = terms_of({"a a", "a b", "", "b"});
  const auto rarity = [](double texts) { return 0.5 + std::log(4 / (1 + texts)); };
  const double twice = 1 + std::log(2.0);
  // `a_` came in the first text alone, and `a_z`, `z` and `z_` in none.
  const double word = twice * rarity(2);
  const double start = 0.8 * rarity(2);
  const double pair = 0.8 * rarity(1);
  const double factor = std::sqrt(0.5 / ((word * word) + (start * start) + (pair * pair)));
  const double run = std::sqrt(0.5 / 4);
  const std::map<std::string, double> expected{
      {"a", word * factor}, {"_a", start * factor}, {"a_a", pair * factor}, {"~a", run},
      {"~_a", run},         {"~a_", run},           {"~_a_", run}};
  const std::map<std::string, double> found = features_of(terms, "A a z");
  ASSERT_EQ(found.size(), expected.size());
  for (const auto& [term, value] : expected) EXPECT_NEAR(found.at(term), value, 1e-14) << term;
  EXPECT_TRUE(features_of(terms, "zzz").empty());
}

TEST(TextFeatures, FindTheRunsOfAnUnknownWord) {
  const auto found = features_of(terms_of({"walking"}), "talking");
  EXPECT_TRUE(found.contains("~lking") && found.contains("~king_"));
  EXPECT_FALSE(found.contains("~_walk") || found.contains("walking"));
}

TEST(TextFeatures, StayWithinTheirRoomAndHaveLengthOne) {
  const std::vector<std::string> pieces{"a", "q",      "7",  " ",      ".",
                                        "é", "\u0301", "火", "\uFDFA", "\xe4"};
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    std::string text = "x";
    const std::size_t choices = 1 + random.below(pieces.size());
    for (auto left = random.below(300); left > 0; --left) text += pieces[random.below(choices)];
    const Terms terms = terms_of({text});
    const auto found = features_of(terms, text);
    EXPECT_EQ(found.size(), terms.size());
    EXPECT_LE(found.size(), 8 * (text.size() + Tokenizer::most_added + 1));
    double squares = 0;
    for (const auto& [term, value] : found) squares += value * value;
    EXPECT_NEAR(squares, 1, 1e-12);
  }
}

TEST(TermCounter, KeepsKnownTermsInPlaceAndCountsOn) {
  const Terms old = terms_of({"red fox", "red hen"});
  const Terms more = terms_of({"blue hen", "blue owl", "blue jay"}, old);
  EXPECT_TRUE(more.spellings().starts_with(old.spellings()));
  EXPECT_EQ(features_of(more, "blue red hen").size(),
            features_of(terms_of({"red fox", "red hen", "blue hen", "blue owl", "blue jay"}),
                        "blue red hen")
                .size());
  EXPECT_EQ(more.texts(), 5);
  for (std::size_t j = 0; j < more.size(); ++j) {
    if (more[j] == "hen") {
      EXPECT_EQ(more.counts()[j], 2);
    }
  }
}

TEST(TermCounter, ForgetsTheRarestPastItsLimit) {
  std::vector<std::string> texts;
  texts.reserve(texts.size() + 2000);
  for (int i = 0; i < 2000; ++i) texts.push_back("common w" + std::to_string(i * 7919));
  const Terms terms = terms_of(texts, {}, 200);
  EXPECT_EQ(terms.size(), 200);
  EXPECT_EQ(terms.counts()[0], 2000);
  EXPECT_TRUE(features_of(terms, "common").contains("common"));
}

TEST(Terms, MustMatchTheirCounts) {
  EXPECT_THROW(Terms("a b ", {1}, 1), DataError);
  EXPECT_THROW(Terms("a b", {1, 1}, 1), DataError);
  EXPECT_THROW(Terms("a ", {2}, 1), DataError);
}

/// Twelve cells, in each of which the `*` of the pattern is another letter.
bool counts_as_prose(std::string_view pattern, bool alone = false, std::string_view name = "x1") {
  std::vector<std::string> cells(12, std::string(pattern));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    std::ranges::replace(cells[i], '*', static_cast<char>('a' + i));
  }
  return is_prose(name, std::vector<std::string_view>(cells.begin(), cells.end()), alone);
}

TEST(Prose, IsToldFromNamesAddressesAndIdentifiers) {
  for (const char* prose : {"Where is my new c*rd?", "Red Sox Win Big G*me In Boston",
                            "商品价格震荡盘整*", "где моя новая карта *"}) {
    EXPECT_TRUE(counts_as_prose(prose)) << prose;
  }
  for (const char* other :
       {"Cumings, Mrs. J*hn Bradley (Florence Thayer)", "Maria de la Cr*z",
        "12 M*in Street, Springfield, IL 62704", "j*hn@example.org", "https://example.org/a/*",
        "f3*9-77ab-41c0", "always the very same words"}) {
    EXPECT_FALSE(counts_as_prose(other)) << other;
    EXPECT_FALSE(counts_as_prose(other, true)) << other;
  }
  EXPECT_FALSE(counts_as_prose("troligen f*nns"));
  EXPECT_TRUE(counts_as_prose("troligen f*nns", true));
  EXPECT_FALSE(counts_as_prose("john henry sm*th", true, "Full Name"));
  EXPECT_FALSE(counts_as_prose("flat on the old h*gh street", false, "address_line_1"));
}

}  // namespace
}  // namespace rosenblatt::test
