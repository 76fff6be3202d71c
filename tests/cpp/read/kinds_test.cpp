// Dates, amounts, levels, codes, rare categories and identifiers, each from text to features.

#include <fmt/format.h>

#include <cmath>
#include <functional>

#include "features/dates.hpp"
#include "support.hpp"

namespace rosenblatt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A column `c` of these cells, in quotes, and alternating labels.
std::string column_of(const Words& cells) {
  std::string text = "c,y\n";
  for (std::size_t i = 0; i < cells.size(); ++i)
    text += fmt::format("\"{}\",{}\n", cells[i], i % 2);
  return text;
}

std::vector<double> first_feature(const Dataset& data) {
  std::vector<double> values;
  for (const auto& row : rows_of(data.features)) values.push_back(row[0]);
  return values;
}

/// The names of the features that are 1 in a row.
Words ones_in(const Dataset& data, std::size_t row) {
  const Words names = names_of(data);
  const Rows rows = rows_of(data.features);
  Words ones;
  for (std::size_t j = 0; j < names.size(); ++j) {
    if (rows[row][j] == 1) ones.push_back(names[j]);
  }
  return ones;
}

Dataset for_model(const Dataset& trained, std::string_view text, const ReadOptions& options = {}) {
  return read_dataset_for_model(model_of(trained), {TemporaryFile(text).path}, options,
                                LabelUse::ignore);
}

std::string table_of(std::string text, int rows, const std::function<std::string(int)>& cells) {
  for (int i = 0; i < rows; ++i) text += fmt::format("{},{}\n", cells(i), i % 2 == 0 ? 'p' : 'q');
  return text;
}

TEST(Dates, AreReadInTheUsualSpellings) {
  // From `date -u -d 2020-03-25 +%s`.
  constexpr std::int64_t day = 1'585'094'400;
  for (const char* text :
       {"2020-03-25", "2020/3/25", "25/3/2020", "3/25/20", "25.3.2020", "25 March 2020",
        "25-Mar-20", "25MAR2020", "Mar 25th, 2020", "Wed, 25 Mar 2020", "2020年3月25日"}) {
    EXPECT_EQ(read_date(text).value_or(Date{}).seconds, day) << text;
  }
  for (const char* text : {"2020-03-25 14:30", "2020-03-25T14:30:00.250Z", "3/25/2020 2:30 PM",
                           "2020-03-25 16:30:00+02:00", "Wed Mar 25 09:30:00 -0500 2020"}) {
    EXPECT_EQ(read_date(text).value_or(Date{}).seconds, day + 52'200) << text;
  }
  EXPECT_EQ(read_date("12:05 am").value_or(Date{}).seconds, 300);
  EXPECT_EQ(read_date("1969-12-31").value_or(Date{}).seconds, -86'400);
  EXPECT_EQ(read_date("2020-03").value_or(Date{}).seconds, day - (24 * std::int64_t{86'400}));
  for (const char* text :
       {"2021-02-29", "13/13/2020", "1.2.3", "40-49", "45:10", "7590-11", "may", "09:00-10:30"}) {
    EXPECT_FALSE(read_date(text)) << text;
  }
}

TEST(Dates, BecomeATrendAndTheirParts) {
  const Dataset data =
      read_text(column_of({"2019-01-01 06:00", "2020-01-01 12:00", "", "2020-12-31 18:00"}));
  EXPECT_THAT(first_feature(data), ElementsAre(-1, 0, 0, 1));
  EXPECT_THAT(ones_in(data, 0), ElementsAre("c:month=1", "c:weekday=Tue", "c:hour=6"));
  EXPECT_THAT(ones_in(data, 2), IsEmpty());
  EXPECT_THAT(names_of(read_text(column_of({"2020-03-02", "2020-03-09"}))), ElementsAre("c:trend"));
}

TEST(Dates, TheWholeColumnSettlesTheOrder) {
  const std::string start = "c,y\n" + repeated("3/4/2020,p\n5/6/2020,q\n", 800);
  const std::string iso = "c,y\n" + repeated("2020-04-03,p\n2020-06-05,q\n", 800);
  const Dataset late = read_text(start + "25/6/2020,p\n", {.chunk_bytes = 512});
  EXPECT_EQ(rows_of(late.features), rows_of(read_text(iso + "2020-06-25,p\n").features));
  EXPECT_THAT(late.notes.ambiguous_dates, IsEmpty());
  EXPECT_EQ(rows_of(for_model(late, "c\n3/4/2020\n").features)[0], rows_of(late.features)[0]);
  EXPECT_EQ(rows_of(for_model(late, "c\n4/3/2020\n6/25/2020\n").features)[0],
            rows_of(late.features)[0]);

  const Dataset unsure = read_text(start);
  EXPECT_THAT(remarks(unsure.notes), ElementsAre(HasSubstr("day and month cannot be told apart")));
  EXPECT_THAT(ones_in(unsure, 0), ElementsAre("c:month=3"));
  EXPECT_THAT(fault_of([&] { for_model(unsure, "c\n25/6/2020\n"); }),
              is_fault("2:1", "--day-first"));
  EXPECT_EQ(rows_of(read_text(start, {.day_first = true}).features),
            rows_of(read_text(iso).features));
  EXPECT_THAT(fault_of([&] { for_model(read_text(iso), "c\n3/4/2020\n"); }),
              is_fault("2:1", "--day-first"));
  EXPECT_THAT(fault_in(column_of({"25/6/2020", "6/25/2020"})), is_fault("3:1", "month first"));
  EXPECT_THAT(fault_in(start + "25/6/2020,p\n6/25/2020,p\n"), is_fault("0:1", "day first"));
  EXPECT_THAT(fault_in(start + "soon,p\n"), is_fault("1602:1", "'soon' in 'c' is not a date"));
}

TEST(Amounts, AreNumbersWhenTheColumnAgrees) {
  const std::vector<std::pair<Words, std::vector<double>>> cases{
      {{"87%", "5.5 %", "0", "-2%"}, {87, 5.5, 0, -2}},
      {{"$1,200", "$15", "-$3", "($7)", "$-1"}, {1200, 15, -3, -7, -1}},
      {{"7.5 kg", "8kg", "", "1,000.5 kg"}, {7.5, 8, 1016.0 / 3, 1000.5}},
      {{"1.200,50 €", "3 €", "2.000 €"}, {1200.5, 3, 2000}},
      {{"7,5 kg", "1,25 kg"}, {7.5, 1.25}},
      {{"1 year", "2 years", "7 years"}, {1, 2, 7}},
      {{"(7.5)", "12", "3-", "1 200"}, {-7.5, 12, -3, 1200}}};
  for (const auto& [cells, values] : cases) {
    EXPECT_EQ(first_feature(read_text(column_of(cells))), values) << cells[0];
  }
  const Dataset prices = read_text(column_of({"$1,200", "$15"}));
  EXPECT_THAT(first_feature(for_model(prices, column_of({"$2,500", "40"}))), ElementsAre(2500, 40));
  EXPECT_THAT(fault_of([&] { for_model(prices, column_of({"€5"})); }),
              is_fault("2:1", "amount in '$'"));
  EXPECT_THAT(fault_in(column_of({"7.5 kg", "300 g", "2 kg"})), is_fault("2:1", "different units"));
  EXPECT_THAT(fault_in(column_of({"87%", "0.5", "12%"})), is_fault("3:1", "amount in '%'"));
  EXPECT_THAT(fault_in(column_of({"7.5", "3", "2.5 kg", "4"})), is_fault("4:1", "not a number"));
  EXPECT_EQ(read_text("c,y\n" + repeated("36 months,p\n60 months,q\n", 5)).notes.features, 2U);
}

TEST(Categories, LevelsAndCodesMayLookLikeNumbers) {
  EXPECT_THAT(names_of(read_text("c,y\n" + repeated("2,p\n4,q\nmore,q\n", 2))),
              ElementsAre("c=2", "c=4", "c=more"));
  EXPECT_THAT(fault_in("c,y\n" + repeated("2,p\n4,q\n", 5) + "more,q\n"),
              is_fault("12:1", "not a number"));
  const Dataset tickets = read_text(table_of("c,y\n", 60, [](int i) {
    return fmt::format("{}{}", i % 20 < 4 ? "PC " : "", 5000 + (i % 20));
  }));
  EXPECT_EQ(tickets.notes.features, 20U);
  const Dataset stock = read_text(table_of("c,y\n", 200, [](int i) {
    return fmt::format("{}{}", 85'000 + (i % 100), i % 100 < 3 ? "A" : "");
  }));
  EXPECT_EQ(stock.notes.features, 100U);
}

TEST(Categories, CodesStayApart) {
  const auto names = [](const Words& cells) {
    return names_of(read_text(column_of(cells), {.categorical = {"c"}}));
  };
  EXPECT_THAT(names({"3.1", "3.10"}), ElementsAre("c=3.1", "c=3.10"));
  EXPECT_THAT(names({"7", "007"}), ElementsAre("c=007", "c=7"));
  EXPECT_THAT(names({"Aa", "AA"}), ElementsAre("c=AA", "c=Aa"));
  EXPECT_THAT(names({"aabb", "AABB"}), ElementsAre("c=AABB", "c=aabb"));
  EXPECT_THAT(names({"1", "1.0", "YES", "yes"}), ElementsAre("c=1", "c=YES"));
  const Dataset versions = read_text(column_of({"3.1", "3.10"}), {.categorical = {"c"}});
  EXPECT_EQ(rows_of(for_model(versions, "c\n3.10\n3.1\n").features), (Rows{{0, 1}, {1, 0}}));
}

TEST(Categories, VeryRareOnesShareAFeature) {
  const std::string text = table_of("c,y\n", 40, [](int i) {
    return i < 30 ? fmt::format("k{}", i % 3) : fmt::format("private{}", i);
  });
  const Dataset data = read_text(text);
  EXPECT_THAT(names_of(data), ElementsAre("c=k0", "c=k1", "c=k2", "c=(rare)"));
  EXPECT_THAT(ones_in(data, 35), ElementsAre("c=(rare)"));
  EXPECT_EQ(rows_of(for_model(data, "c,y\nnew,p\n,p\n").features),
            (Rows{{0, 0, 0, 1}, {0, 0, 0, 0}}));
  EXPECT_EQ(read_text(text, {.categorical = {"c"}}).notes.features, 13U);
}

TEST(Identifiers, AreWhatAPersonSees) {
  const auto left_out = [](const std::string& name, const std::function<std::string(int)>& cell) {
    const auto row = [&](int i) { return fmt::format("{},{}.5", cell(i), i % 7); };
    return !read_text(table_of(name + ",x,y\n", 40, row)).notes.identifiers.empty();
  };
  const auto from = [](int first, int step = 1) {
    return [=](int i) { return std::to_string(first + (step * i)); };
  };
  const auto shuffled = [](int scale) {
    return [=](int i) { return std::to_string(3 + (scale * (i * 17 % 40))); };
  };
  EXPECT_TRUE(left_out("obs", from(1)));
  EXPECT_TRUE(left_out("obs", from(1001)));
  EXPECT_TRUE(left_out("obs", shuffled(1)));
  EXPECT_TRUE(left_out("customerid", shuffled(311)));
  EXPECT_TRUE(left_out("No", from(1)));
  EXPECT_TRUE(left_out("who", [](int i) { return fmt::format("person{}", i % 39); }));
  EXPECT_FALSE(left_out("NO", shuffled(7)));
  EXPECT_FALSE(left_out("acid", shuffled(7)));
  EXPECT_FALSE(left_out("when", from(1980)));
  EXPECT_FALSE(left_out("age", from(1)));
  EXPECT_FALSE(left_out("size", from(0, 5)));
  EXPECT_THAT(names_of(read_text(table_of("x,y\n", 40, from(0)))), ElementsAre("x"));
  EXPECT_THAT(names_of(read_text("name,c,y\nann,u,p\nbo,v,q\n", {.first_batch = true})),
              ElementsAre("c=u", "c=v"));
}

TEST(Labels, AreFoundAndNamedAsMeant) {
  EXPECT_THAT(read_text("1,+\n2,-\n").labels.classes, ElementsAre("-", "+"));
  EXPECT_THAT(read_text("1,1.000000000000000000e+00\n2,-1.000000000000000000e+00\n").labels.classes,
              ElementsAre("-1", "1"));
  EXPECT_THAT(fault_in("1,250.0\n2,250.00\n3,401.9\n"), is_fault("1:2", "--verbatim"));
  EXPECT_EQ(read_text("label,a,b\n0,1,0\n1,5,0\n").notes.label_column, 1U);
  EXPECT_EQ(read_text("label,a,b\n0,1,0\n1,5,1\n").notes.label_column, 3U);
  EXPECT_EQ(
      read_text("kind,1,2\nu,1,0\nv,5,1\n", {.label = "1", .header = true}).notes.label_column, 1U);
}

TEST(Refusals, OfAllColumnsComeAtOnce) {
  const std::string text = "a,b,c,d,y\n" +
                           repeated("1.5,3/4,2020-01-02,7,p\n2.5,1/2,2020-01-03,8,q\n", 600) +
                           "oops,3/4,2020-01-02,7,p\n1,3/4,later,7,p\n1,3/4,2020-01-02,x,p\n";
  for (const std::size_t bytes : {64U, 1U << 18U}) {
    EXPECT_THAT(
        fault_in(text, {.chunk_bytes = bytes}),
        testing::AllOf(is_fault("2:2", "fractions"), HasSubstr("line 1202, column 1: 'oops'"),
                       HasSubstr("line 1203, column 3: 'later'"),
                       HasSubstr("line 1204, column 4: 'x'")));
  }
}

TEST(Notes, NameAnOutlier) {
  const std::string text = table_of("a,b,y\n", 500, [](int i) {
    return fmt::format("{},{}", i == 321 ? -99'999 : 20 + (i % 50), i == 7 ? 255 : 0);
  });
  for (const std::size_t bytes : {64U, 1U << 18U}) {
    EXPECT_THAT(remarks(read_text(text, {.chunk_bytes = bytes}).notes),
                ElementsAre(HasSubstr("a is -99999 in line 323")));
  }
}

TEST(Blanks, MayStayNaN) {
  const Dataset data = read_text("a,y\n1,p\n,q\n3,p\n", {.keep_blanks = true});
  EXPECT_TRUE(std::isnan(first_feature(data)[1]));
  EXPECT_TRUE(std::isnan(first_feature(for_model(data, "a\nNA\n"))[0]));
}

}  // namespace
}  // namespace rosenblatt
