// The short codes of a stream's cache give back every bit, or are not used.
#include "workflow/stream/decimal_codes.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace rosenblatt {
namespace {

TEST(DecimalCodes, GiveBackWhatWasParsedInTheFewestBytes) {
  DecimalCodes codes;
  for (const auto& [exponent, step] : {std::pair{"e-3", 7}, {"", 1}, {"e-6", 70'001}}) {
    std::vector<double> values;
    for (int digits = -1500; digits < 1500; ++digits)
      values.push_back(std::stod(std::to_string(digits * step) + exponent));
    ASSERT_TRUE(codes.encode(values));
    EXPECT_EQ(codes.bytes.size(), values.size() * (step < 10 ? 2 : 4));
    std::vector<double> decoded(values.size());
    codes.decode(decoded.data());
    EXPECT_EQ(decoded, values);
  }
}

TEST(DecimalCodes, AreNotUsedIfOneValueWouldChange) {
  using Limits = std::numeric_limits<double>;
  for (const double odd : {-0.0, 0.1 + 0.2, 3e9, 1e300, 1e-300, Limits::quiet_NaN()}) {
    for (const std::size_t at : {0, 999}) {
      std::vector<double> values(1000, 0.5);
      values[at] = odd;
      DecimalCodes codes;
      EXPECT_FALSE(codes.encode(values)) << odd;
      EXPECT_TRUE(codes.bytes.empty());
    }
  }
}

}  // namespace
}  // namespace rosenblatt
