// A frame gives what its CSV file gives, and later rows extend a schema.

#include <fmt/format.h>

#include <limits>

#include "support.hpp"

namespace rosenblatt {
namespace {

using testing::ElementsAre;

/// One table, both as columns and as text.
struct TwoForms {
  explicit TwoForms(std::size_t rows) {
    for (std::size_t i = 0; i < rows; ++i) {
      const std::size_t mixed = (i * 2'654'435'761U) % 1'000'003;
      sizes.push_back(i % 11 == 3 ? std::numeric_limits<double>::quiet_NaN()
                                  : static_cast<double>(mixed) / 7);
      counts.push_back(i % 13 == 0 ? -999 : static_cast<std::int64_t>(mixed % 50));
      flags.push_back(static_cast<std::uint8_t>(mixed % 2));
      codes.push_back(static_cast<std::int32_t>(mixed % 4) - 1);
      const std::size_t day = 1 + (mixed % 28);
      const std::size_t hour = mixed % 24;
      // 2021-01-01 is 1,609,459,200.
      millis.push_back(
          static_cast<std::int64_t>(1000 * (1'609'459'200 + (86'400 * (day - 1)) + (3600 * hour))) +
          250);
      const std::string price = fmt::format("${}.50", mixed % 90);
      offsets.push_back(static_cast<std::int32_t>((prices += price).size()));
      text += fmt::format("{},{},{},{},{}/1/2021 {}:00,{},{}\n",
                          i % 11 == 3 ? "" : fmt::format("{}", sizes[i]), counts[i],
                          flags[i] != 0 ? "True" : "False", codes[i] < 0 ? "" : words[codes[i]],
                          day, hour, price, i % 2);
    }
  }

  [[nodiscard]] Frame frame() const {
    return {{{"size", sizes},
             {"count", counts},
             {"flag", Booleans{flags}},
             {"colour", CodedStrings{codes, words}},
             {"when", Timestamps{millis, 1000}},
             {"price", PackedStrings<std::int32_t>{offsets, prices}}}};
  }

  std::string text = "size,count,flag,colour,when,price,y\n";
  std::vector<double> sizes;
  std::vector<std::int64_t> counts;
  std::vector<std::uint8_t> flags;
  std::vector<std::int32_t> codes;
  std::vector<std::string_view> words{"red", "green", "blue"};
  std::vector<std::int64_t> millis;
  std::vector<std::int32_t> offsets{0};
  std::string prices;
};

TEST(Frames, GiveTheBitsOfTheirFile) {
  const TwoForms table(30'000);
  const Dataset file = read_text(table.text, {.missing = {"-999"}, .threads = 1});
  const Rows expected = rows_of(file.features);
  for (const unsigned threads : {1U, 3U}) {
    const ReadOptions options{.missing = {"-999"}, .threads = threads, .chunk_bytes = 10'000};
    const Dataset frame = read_dataset(table.frame(), options);
    EXPECT_EQ(names_of(frame), names_of(file));
    EXPECT_TRUE(rows_of(frame.features) == expected);
    EXPECT_EQ(remarks(frame.notes), remarks(file.notes));
    const Dataset applied = read_dataset_for_model(model_of(file), table.frame(),
                                                   {.threads = threads}, LabelUse::ignore);
    EXPECT_TRUE(rows_of(applied.features) == expected);
  }
}

TEST(Frames, KeepLongCodesAndArrowsBlanks) {
  const Dataset file =
      read_text("z,y\n1234567890123456789,a\n1234567890123456788,b\n", {.categorical = {"z"}});
  const std::vector<std::int64_t> codes{1234567890123456789, 1234567890123456788,
                                        1234567890123456789, 5};
  const std::uint8_t valid = 0b10110;
  const Dataset applied = read_dataset_for_model(model_of(file), Frame{{{"z", codes, &valid, 1}}},
                                                 {}, LabelUse::ignore);
  EXPECT_EQ(rows_of(applied.features), (Rows{{0, 1}, {1, 0}, {0, 0}, {0, 0}}));
  EXPECT_EQ(applied.notes.unseen_categories.at(0).cells, 1U);
}

TEST(Frames, NameTheirFaults) {
  const std::vector<double> two{1, std::numeric_limits<double>::infinity()};
  const std::vector<double> one{1};
  const auto fault = [](const Frame& frame) {
    return fault_of([&] { (void)read_dataset(frame); });
  };
  EXPECT_THAT(fault({{{"a", two}}}), is_fault("2:1", "infinite"));
  EXPECT_THAT(fault({{{"a", two}, {"b", one}}}), is_fault("0:0", "differ in length"));
  EXPECT_THAT(fault({{{"a", one}, {"a", one}}}), is_fault("0:0", "two columns are called 'a'"));
}

Dataset extended(std::string_view first, std::string_view more) {
  return read_dataset_extending(model_of(read_text(first)), {TemporaryFile(more).path},
                                {.chunk_bytes = 16}, LabelUse::require);
}

TEST(Extending, TakesInCategoriesAndClasses) {
  const Dataset data =
      extended("c,x,d,y\nu,1,k,p\nv,3,k,q\nu,2,k,p\n", "d,c,x,y\nm,red,,r\nk,v,5,p\nk,Red,6,q\n");
  EXPECT_THAT(names_of(data), ElementsAre("c=u", "c=v", "c=red", "x", "d=k", "d=m"));
  EXPECT_EQ(rows_of(data.features),
            (Rows{{0, 0, 1, 2, 0, 1}, {0, 1, 0, 5, 1, 0}, {0, 0, 1, 6, 1, 0}}));
  EXPECT_THAT(data.labels.classes, ElementsAre("p", "q", "r"));
  EXPECT_THAT(data.labels.ids, ElementsAre(2, 0, 1));
}

TEST(Extending, LeavesOutWhatIsVeryRare) {
  std::string more = "c,y\nw,p\nw,q\n";
  for (int i = 0; i < 20; ++i) more += fmt::format("person{},p\n", i);
  const Dataset data = extended("c,y\nu,p\nu,q\n", more);
  EXPECT_THAT(names_of(data), ElementsAre("c=u", "c=w"));
  EXPECT_EQ(rows_of(data.features).back(), (std::vector<double>{0, 0}));
}

TEST(Extending, TakesInMonthsAndIndices) {
  EXPECT_THAT(names_of(extended("c,y\n2020-03-02,p\n2020-04-06,q\n", "c,y\n2020-01-06,p\n")),
              ElementsAre("c:trend", "c:month=3", "c:month=4", "c:month=1"));
  EXPECT_EQ(rows_of(extended("1 1:1\n0 2:1\n", "1 1:5 4:7\n").features), (Rows{{5, 0, 0, 7}}));
  const Dataset huge = extended("1 1:1\n0 2:1\n", "1 2:5 3000000000:7\n");
  EXPECT_THAT(names_of(huge), ElementsAre("1", "2", "3000000000"));
  EXPECT_EQ(rows_of(huge.features), (Rows{{0, 5, 7}}));
}

}  // namespace
}  // namespace rosenblatt
