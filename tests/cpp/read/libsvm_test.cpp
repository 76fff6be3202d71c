// LIBSVM files: their forms, their indices and what is refused.

#include "read/support.hpp"

namespace rosenblatt {
namespace {

using testing::ElementsAre;

TEST(Libsvm, FormsOfOneFile) {
  for (const char* text : {"+1 1:0.5 3:2\n-1 2:-1\n", "+1 1:0.5 3:2 \r\n-1 2:-1 \r\n",
                           "# made at 0:30\n+1\t3:2   1:5e-1 # first\n\n-1 2:-1#second",
                           "+1 qid:7 1:0.5 3:2\n-1 qid:7 2:-1\n", "+1 0:0.5 2:2\n-1 1:-1\n"}) {
    const Dataset data = read_text(text);
    EXPECT_EQ(rows_of(data.features), (Rows{{0.5, 0, 2}, {0, -1, 0}})) << text;
    EXPECT_THAT(data.labels.classes, ElementsAre("-1", "+1")) << text;
  }
}

TEST(Libsvm, RowsMayLackEntriesOrALabel) {
  const Dataset data = read_text("spam 2:1\n1:9 5:9\nham\n");
  EXPECT_EQ(rows_of(data.features), (Rows{{0, 1}, {0, 0}}));
  EXPECT_THAT(data.skipped_rows, ElementsAre(1));
}

TEST(Libsvm, IndexZeroMayComeLate) {
  const std::string text = repeated("1 1:5 2:6\n", 30'000) + "0 0:7 2:8\n";
  const Dataset data = read_text(text);
  EXPECT_THAT(names_of(data), ElementsAre("0", "1", "2"));
  EXPECT_EQ(rows_of(data.features).front(), (std::vector<double>{0, 5, 6}));
  EXPECT_EQ(rows_of(data.features).back(), (std::vector<double>{7, 0, 8}));
  EXPECT_THAT(fault_in(text, {.first_index = 1}), is_fault("30001:3", "--first-index 0"));
}

TEST(Libsvm, HugeIndicesCostByTheirNumber) {
  const Dataset data = read_text("1 7:1 4294967295:2\n0 900000000:3\n");
  EXPECT_THAT(names_of(data), ElementsAre("7", "900000000", "4294967295"));
  EXPECT_EQ(rows_of(data.features), (Rows{{1, 0, 2}, {0, 3, 0}}));
  const Dataset late = read_text(repeated("1 900000000:3\n", 30'000) + "0 0:1\n");
  EXPECT_THAT(names_of(late), ElementsAre("0", "900000000"));
  EXPECT_EQ(rows_of(late.features).back(), (std::vector<double>{1, 0}));
}

TEST(Libsvm, Refusals) {
  const std::string start = "1 1:1 2:1\n0 1:1 3:1\n";
  const std::vector<std::array<std::string, 3>> cases{
      {"1 2:1 2:3\n", "3:7", "index 2 is repeated"},
      {"1,2 2:1\n", "3:1", "multi-label"},
      {"1 2:nan\n", "3:3", "finite"},
      {"1 2:\n", "3:3", "finite"},
      {"1 2:1:3\n", "3:3", "finite"},
      {"1 2 3\n", "3:3", "index:value"},
      {"1 -2:1\n", "3:3", "index:value"},
      {"1 2.5:1\n", "3:3", "index:value"},
      {"1 4294967296:1\n", "3:3", "limit"},
      {"python 2:1\n", "3:0", "stray word"},
  };
  for (const auto& [line, place, cause] : cases) {
    EXPECT_THAT(fault_in(start + line), is_fault(place, cause)) << line;
  }
}

TEST(Libsvm, DecimalCommasDoNotMakeATable) {
  EXPECT_THAT(fault_in("1 1:0,5 2:1,5\n0 1:0,5 2:2,25\n1 1:0,5 2:1,5\n"),
              is_fault("1:3", "decimal point"));
}

}  // namespace
}  // namespace rosenblatt
