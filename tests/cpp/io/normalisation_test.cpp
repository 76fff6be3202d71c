// Text of any length is normalised, to what utf8proc's own one-call function gives.
#include <gtest/gtest.h>
#include <utf8proc.h>

#include <array>
#include <cstdlib>
#include <string>

#include "base/random.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

TEST(Normalisation, AgreesWithUtf8procAtAnyLength) {
  constexpr std::array parts{"e",      "A",      " ",      "\u0301", "\u0323", "\u0327", "\u00E9",
                             "\u212B", "\u1100", "\u1161", "\u11A8", "\u0344", "\u897F", "\uFDFA"};
  Random random(1);
  for (const int length : {1, 2, 3, 5, 8, 13, 100, 5000}) {
    for (int trial = 0; trial < 20; ++trial) {
      std::string text;
      for (int i = 0; i < length; ++i) text += parts[random.below(parts.size())];
      auto* expected = utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str()));
      EXPECT_EQ(composed(text), reinterpret_cast<const char*>(expected));
      std::free(expected);
    }
  }
}

TEST(Normalisation, LongTextIsFoldedAndALongRunOfAccentsIsOrdered) {
  const std::string tail(5000, 'x');
  EXPECT_EQ(folded("\uFF21E\u0301" + tail), "a\u00E9" + tail);
  std::string mixed = "q";
  std::string below;
  std::string above;
  for (int i = 0; i < 100'000; ++i) {
    mixed += "\u0301\u0323";
    below += "\u0323";
    above += "\u0301";
  }
  EXPECT_TRUE(composed(mixed) == "q" + below + above);
}

}  // namespace
}  // namespace rosenblatt
