// The quick test for overlap agrees with the certified verdict.
#include "hulls/search.hpp"

#include <gtest/gtest.h>

#include "rosenblatt/generate.hpp"
#include "rosenblatt/separability.hpp"

namespace rosenblatt::hulls {
namespace {

TEST(HullsMeet, WhereTheCheckedVerdictSaysSo) {
  int meetings = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const Synthetic made =
        generate({.rows = 40, .features = 1 + (seed % 12), .seed = seed, .spreads = {2}});
    const bool meet = hulls_meet(std::get<DenseView<double>>(made.data.view()), made.labels.ids);
    EXPECT_EQ(meet,
              separability({made.data.view(), made.labels.ids}).verdict == Verdict::not_separable);
    meetings += meet ? 1 : 0;
  }
  EXPECT_GT(meetings, 10);
  EXPECT_LT(meetings, 50);
}

TEST(HullsMeet, InAPointButNotWithOneSideEmpty) {
  const std::vector<double> values{3, 3};
  EXPECT_TRUE(hulls_meet({values.data(), 2, 1}, std::vector<ClassId>{0, 1}));
  EXPECT_FALSE(hulls_meet({values.data(), 2, 1}, std::vector<ClassId>{1, 1}));
}

}  // namespace
}  // namespace rosenblatt::hulls
