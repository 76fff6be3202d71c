// Numbers in text are read to the nearest double, in every notation.

#include <hwy/targets.h>

#include <bit>
#include <cmath>
#include <cstdlib>
#include <random>

#include "read/support.hpp"
#include "read/tokens.hpp"
#include "read/tokens_simd.hpp"
#include "text/parse_number.hpp"

namespace rosenblatt {
namespace {

std::string random_decimal(std::mt19937_64& random, std::size_t most_digits) {
  std::string text;
  for (std::size_t digits = 1 + (random() % most_digits); digits > 0; --digits) {
    text += static_cast<char>('0' + (random() % 10));
  }
  if (random() % 4 != 0) text.insert(random() % (text.size() + 1), 1, '.');
  if (random() % 2 == 0) text.insert(0, 1, random() % 8 == 0 ? '+' : '-');
  return text;
}

/// Checks on each instruction set that whatever is read agrees with strtod, and that at least
/// `least_share` is read on the best one.
void expect_agreement(const Words& words, double least_share) {
  const std::string padding(simd::token_padding, '7');
  std::string text = padding;
  for (const std::string& word : words) text += word + '\n';
  const std::size_t size = text.size() - padding.size();
  text += padding;
  std::size_t most_read = 0;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Tokens tokens;
    tokens.cut({text.data() + padding.size(), size}, {{',', ',', ','}}, {'.', true});
    ASSERT_EQ(tokens.size(), words.size());
    std::size_t read = 0;
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (std::isnan(tokens.numbers()[i])) continue;
      ++read;
      char* end = nullptr;
      const double expected = std::strtod(words[i].c_str(), &end);
      ASSERT_TRUE(*end == '\0' && !words[i].empty()) << words[i];
      ASSERT_EQ(std::bit_cast<std::uint64_t>(tokens.numbers()[i]),
                std::bit_cast<std::uint64_t>(expected))
          << words[i] << " on " << hwy::TargetName(target);
    }
    most_read = std::max(most_read, read);
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_GE(static_cast<double>(most_read), least_share * static_cast<double>(words.size()));
}

TEST(VectorDecimals, RoundAsStrtodDoes) {
  std::mt19937_64 random(1);
  for (const auto& [digits, share] : {std::pair(7, 0.99), {14, 0.99}, {19, 0.7}, {26, 0.5}}) {
    Words words(20'000);
    for (std::string& word : words) word = random_decimal(random, digits);
    expect_agreement(words, share);
  }
}

TEST(VectorDecimals, TakeExponents) {
  std::mt19937_64 random(2);
  const Words exponents{"e0",   "e+00", "e-01", "E-3",   "e+2", "e5",
                        "e-17", "e+25", "e-99", "e-100", "e10", "e-"};
  Words words(40'000);
  for (std::string& word : words) {
    word = random_decimal(random, 20) + exponents[random() % exponents.size()];
  }
  expect_agreement(words, 0.25);
}

TEST(VectorDecimals, TakeQuotesAndLeadingSpaces) {
  const std::string padding(simd::token_padding, '"');
  const std::string line = R"("1.5",  -2,"3e-1"," 4",",5","6,"",7 )"
                           "\n";
  const std::string text = padding + line + padding;
  Tokens tokens;
  tokens.cut({text.data() + padding.size(), line.size()}, {{',', ',', ','}}, {'.', true});
  EXPECT_THAT(std::span(tokens.numbers(), 4), testing::ElementsAre(1.5, -2, 0.3, 4));
  EXPECT_THAT(std::span(tokens.unread(), 6), testing::ElementsAre(4, 5, 6, 7, 8, ~0U));
}

TEST(VectorDecimals, DoNotMisroundNearTies) {
  std::mt19937_64 random(3);
  Words words;
  for (int i = 0; i < 4000; ++i) {
    // Exactly between two doubles, and a hair to either side.
    const std::uint64_t whole = (std::uint64_t{1} << 52U) + (random() >> 13U);
    for (const char* tail : {".5", ".500001", ".499999"})
      words.push_back(std::to_string(whole) + tail);
    words.push_back(std::to_string((2 * whole) + 1));
  }
  expect_agreement(words, 0);
}

TEST(VectorDecimals, ReadNothingThatIsNoNumber) {
  std::mt19937_64 random(4);
  constexpr std::string_view alphabet = "0123456789012345..--+eE/: \xB0\x1E";
  for (const std::size_t longest : {4U, 9U, 26U}) {
    Words words(20'000);
    for (std::string& word : words) {
      for (std::size_t n = random() % longest; n > 0; --n)
        word += alphabet[random() % alphabet.size()];
    }
    expect_agreement(words, 0.01);
  }
}

TEST(ReadNumber, TakesTheFormsThatPeopleWrite) {
  for (const auto& [text, value] :
       std::vector<std::pair<std::string, double>>{{"+1", 1},
                                                   {".28", 0.28},
                                                   {"5.", 5},
                                                   {"-1.5D+01", -15},
                                                   {"1e-400", 0},
                                                   {"4.9e-324", 4.9e-324},
                                                   {"\u22122.5", -2.5},
                                                   {"1,234.5", 1234.5},
                                                   {"1,234,567", 1234567},
                                                   {"1\u00A0234", 1234}}) {
    EXPECT_TRUE(read_number(text).finite()) << text;
    EXPECT_EQ(read_number(text).value, value) << text;
  }
  EXPECT_EQ(read_number("-1.234,5", {','}).value, -1234.5);
  EXPECT_EQ(read_number("1,234", {'.', true}).value, 1234);
}

TEST(ReadNumber, TellsWordsFromInfinityAndDoubt) {
  for (const char* text :
       {"", "-", ".", "+-1", "--1", "1e", "0x10", "1,23", "12,34.5", "nan", "1 2", "3D2", "1D-4"}) {
    EXPECT_EQ(read_number(text).kind, Number::Kind::word) << text;
  }
  EXPECT_EQ(read_number("1e999").kind, Number::Kind::infinite);
  EXPECT_EQ(read_number("-Infinity").kind, Number::Kind::infinite);
  EXPECT_EQ(read_number("1,234").kind, Number::Kind::ambiguous);
}

}  // namespace
}  // namespace rosenblatt
