// From columns to features and classes, and what is refused.

#include "read/support.hpp"

namespace rosenblatt {
namespace {

using testing::ElementsAre;

std::string numbered(std::size_t rows, std::string (*row)(const std::string& number)) {
  std::string text;
  for (std::size_t i = 0; i < rows; ++i) text += row(std::to_string(i));
  return text;
}

TEST(Columns, BlanksAreImputedAndCounted) {
  const Dataset data = read_text("a,b,y\n1,u,0\nNA,?,1\n5,u,\n4,v,1\n,u,0\n");
  EXPECT_EQ(rows_of(data.features), (Rows{{1, 1, 0}, {2.5, 0, 0}, {4, 0, 1}, {2.5, 1, 0}}));
  EXPECT_THAT(remarks(data.notes), ElementsAre("1 row without a label skipped",
                                               "3 missing values imputed: a (2), b (1)"));
  EXPECT_EQ(summary(data.notes),
            "comma-separated, with a header; label: y (column 3); 1 numeric "
            "and 1 categorical column, as 3 features");
  EXPECT_EQ(data.input_row(1), 1U);
  EXPECT_EQ(data.input_row(2), 3U);
}

TEST(Columns, MissingNamesTheBlanks) {
  const Dataset data = read_text("a,y\n1,NA\n-999,EU\n3,NA\n", {.missing = {"-999"}});
  EXPECT_EQ(rows_of(data.features), (Rows{{1}, {2}, {3}}));
  EXPECT_THAT(data.labels.classes, ElementsAre("EU", "NA"));
}

TEST(Columns, OnlyIdentifiersAndEmptyColumnsAreLeftOut) {
  const std::string text =
      "id,name,none,rising,acid,same,shop_id,y\n"
      "1,ann,,1,7,5,3,a\n2,bo,,2,8,5,3,b\n3,cy,NA,3,9,5,4,a\n";
  const Dataset data = read_text(text);
  EXPECT_THAT(names_of(data), ElementsAre("rising", "acid", "same", "shop_id"));
  EXPECT_THAT(data.notes.identifiers, ElementsAre("id", "name"));
  EXPECT_THAT(data.notes.empty_columns, ElementsAre("none"));
  const ReadOptions chosen{
      .label = "shop id", .ignore = {"4", "ACID", "y"}, .categorical = {"same"}, .numeric = {"id"}};
  EXPECT_THAT(names_of(read_text(text, chosen)), ElementsAre("id", "same=5"));
}

TEST(Columns, IdentifiersPastTheLimitOnCategories) {
  const std::string rows =
      numbered(limits::categories + 5, [](const std::string& i) { return "u" + i + ",1,a\n"; });
  EXPECT_THAT(read_text("user,x,y\nw,2,b\n" + rows).notes.identifiers, ElementsAre("user"));
  EXPECT_THAT(fault_in("user,x,y\n" + repeated("u0,2,b\n", 30'000) + rows),
              is_fault("230002:1", "200,000 categories"));
}

TEST(Columns, AColumnMayStartLate) {
  const std::string start = "a,b,y\n" + repeated("1,,p\n", 3000);
  EXPECT_EQ(rows_of(read_text(start + "2,4,q\n").features)[0], (std::vector<double>{1, 4}));
  EXPECT_THAT(names_of(read_text(start + "2,u,q\n")), ElementsAre("a", "b=u"));
  EXPECT_THAT(fault_in(start + "2,u,q\n2,4,q\n"), is_fault("3002:2", "both numbers and words"));
}

TEST(Columns, ManyCategoriesMakeSparseRows) {
  const Dataset data =
      read_text("c,x,y\n" +
                repeated(numbered(40, [](const std::string& i) { return "c" + i + ",0,a\n"; }), 2) +
                "c0,7,b\n");
  ASSERT_TRUE(is_sparse(data.features.view()));
  std::vector<double> last(41);
  last[0] = 1;
  last[40] = 7;
  EXPECT_EQ(rows_of(data.features).back(), last);
}

TEST(Columns, LikeCategoriesAreMerged) {
  const std::string text = "sex,y\nMale,a\nmale,b\nmale,a\nfemale,b\n";
  EXPECT_THAT(names_of(read_text(text)), ElementsAre("sex=female", "sex=male"));
  EXPECT_EQ(read_text(text).notes.respelt.at(0).cells, 1U);
  EXPECT_EQ(read_text(text, {.verbatim = true}).notes.features, 3U);
}

TEST(Columns, PreprocessingIsFittedOnTheTrainingRows) {
  const Table table({TemporaryFile("a,b,y\n1,u,p\n3,u,q\n100,v,p\n,u,q\n").path}, {});
  const std::vector<RowIndex> training{0, 1, 3};
  EXPECT_EQ(rows_of(table.encode(training).features), (Rows{{1, 1}, {3, 1}, {100, 0}, {2, 1}}));
  EXPECT_EQ(rows_of(table.encode().features)[3], (std::vector<double>{104.0 / 3, 1, 0}));
}

TEST(Columns, OptionsTakeRanges) {
  const std::string text = "a,b,c,d,1-2,y\n1,2,3,4,5,p\n6,7,8,9,0,q\n";
  EXPECT_THAT(names_of(read_text(text, {.ignore = {"2-4"}})), ElementsAre("a", "1-2"));
  EXPECT_THAT(names_of(read_text(text, {.ignore = {"1-2", "3-3"}})), ElementsAre("a", "b", "d"));
  EXPECT_THAT(fault_in(text, {.ignore = {"2-7"}}), is_fault("0:0", "from 1 to 6"));
  EXPECT_THROW((void)read_text(text, {.ignore = {"4-2"}}), OptionError);
}

TEST(Columns, Weights) {
  const Dataset data = read_text("x,y,w\n1,a,2\n2,b,0.5\n", {.weight = "w"});
  EXPECT_THAT(data.weights, ElementsAre(2, 0.5));
  EXPECT_EQ(rows_of(data.features), (Rows{{1}, {2}}));
  EXPECT_THAT(fault_in("x,y,w\n1,a,2\n2,b,-1\n", {.weight = "w"}), is_fault("3:3", "negative"));
  EXPECT_THAT(fault_in("x,y,w\n1,a,2\n2,b,\n", {.weight = "w"}), is_fault("3:3", "missing"));
}

TEST(Columns, SeveralFilesActAsOne) {
  const TemporaryFile first(",a,b,y\n0,1,u,p\n1,2,u,q\n");
  const TemporaryFile second(";Y;b;a\n0;r;v;3,5\n1;p;u;4\n");
  const Dataset data = read_dataset({first.path, second.path});
  EXPECT_EQ(rows_of(data.features), (Rows{{1, 1, 0}, {2, 1, 0}, {3.5, 0, 1}, {4, 1, 0}}));
  EXPECT_THAT(data.labels.ids, ElementsAre(0, 1, 2, 0));
  const TemporaryFile other("a,y\n1,p\n");
  EXPECT_THAT(fault_of([&] { (void)read_dataset({first.path, other.path}); }),
              is_fault("0:0", "2 columns"));
}

TEST(Classes, SpellingsOfOneValueAreOneClass) {
  const Dataset data = read_text("0,+1\n1,10\n2,1.0\n3,1\n4,9\n5,\u22121\n");
  EXPECT_THAT(data.labels.classes, ElementsAre("-1", "1", "9", "10"));
  EXPECT_THAT(data.labels.ids, ElementsAre(1, 3, 1, 1, 2, 0));
  EXPECT_EQ(data.schema.label_type, LabelType::integer);
  EXPECT_EQ(read_text("0,TRUE\n1,false\n2,true\n").schema.label_type, LabelType::boolean);
  EXPECT_THAT(read_text("0,5;1,5\n1;2\n").labels.classes, ElementsAre("1.5", "2"));
  EXPECT_EQ(read_text("0,<=50K\n1,>50K\n2,A+\n3,A-\n4,A\n").labels.classes.size(), 5U);
}

TEST(Classes, Positive) {
  EXPECT_THAT(read_text("0,a\n1,b\n", {.positive = "a"}).labels.classes, ElementsAre("b", "a"));
  const Dataset data = read_text("0,a\n1,b\n2,c\n", {.positive = "b"});
  EXPECT_THAT(data.labels.classes, ElementsAre("not b", "b"));
  EXPECT_THAT(data.labels.ids, ElementsAre(0, 1, 0));
}

TEST(Refusals, NameThePlaceAndTheCause) {
  const std::string start = "a,b,y\n1,2.5,p\n3,4,q\n5,6,p\n";
  const std::string words = "k,b,y\nu,2.5,1\nv,4,0\nu,6,1\n";
  const std::vector<std::array<std::string, 3>> cases{
      {"", "0:0", "empty"},
      {"\n \n", "0:0", "no data rows"},
      {"a,b,y\n", "0:0", "no data rows"},
      {"1\n2\n", "0:0", "one column"},
      {"a,y\n1,\n2,\n", "0:2", "no row has a label"},
      {"a,y\n1,p\n2,p\n", "0:2", "two classes"},
      {"name,y\nann,p\nbo,q\ncy,p\n", "0:0", "--categorical"},
      {start + "7,q\n", "5:3", "2 cells"},
      {start + "7,8,q,9\n", "5:4", "4 cells"},
      {"1,p\n3,4,q\n5,6,p\n7,8,p\n", "2:3", "3 cells"},
      {start + "7,oops,q\n", "5:2", "'oops' in 'b' is not a number"},
      {"1,oops,0\n3,4,1\n5,6,0\n", "1:2", "'oops' is not a number"},
      {start + "7,\x1B[2J,q\n", "5:2", "'\\x1b[2J'"},
      {start + "inf,8,q\n", "5:1", "infinite"},
      {start + "7,1e999,q\n", "5:2", "too large"},
      {start + "\"1,234\",8,q\n", "5:1", "ambiguous"},
      {"a;y\n1.234;p\n17;q\n", "2:1", "ambiguous"},
      {"a;y\n1,5;p\n2,5;q\n3.5;q\n", "4:1", "decimal comma"},
      {start + "Total,12.5,\n", "5:1", "totals row"},
      {words + "Total,12.5,2\n", "5:1", "totals row"},
      {"a,b,y\ncm,kg,\n" + start.substr(6), "2:1", "units row"},
      {"1,.5,1\n2,.25,0\n3,1,1\n4,1,1\n10,2.75,3\n", "5:0", "totals row"},
      {"a,b,y\n" + repeated("1,2,0\n2,,1\n4,3,1\n", 4) + "2.33,2.5,0.67\n", "14:0", "the means"},
      {"{\"a\": 1, \"y\": 0}\n{\"a\": 2, \"y\": 1}\n", "0:0", "JSON"},
      {start + start, "5:1", "header is repeated"},
      {"k,y\n" + repeated("u,p\nu,q\n", 5) + "k,y\n", "12:2", "header is repeated"},
      {"k,y\n" + repeated("u,p\nu,q\n", 600) + "u,y\nk,y\n", "1203:2", "header is repeated"},
      {"1 2 p\n3 4 q\n5 q \n", "3:3", "2 cells"},
      {start + "7,8,\"q\n9,9,p\n", "5:3", "never closes"},
      {start + "7,8,P.\n", "5:3", "'P.' and 'p' differ only"},
      {words + "v,1,oops\n", "5:3", "stray word"},
      {"x,y\n1,.5\n2,.7\n3,.9\n", "2:2", "regression target"},
      {"x,y\n" + numbered(50, [](const std::string& i) { return "1," + i + "000\n"; }), "2:2",
       "regression target"},
      {"x,y\n" + numbered(10'001, [](const std::string& i) { return "1,c" + i + "\n"; }), "10002:2",
       "limit on classes"},
      {"size,y\n3/4,p\n1 1/2,q\n2½,p\n", "2:1", "fractions"},
      {"x,y\n1,1\n2,1-\n3,1-\n4,1\n", "3:2", "may be the number -1"},
      {"a,y\n" + repeated("unknown,p\n", 2000) +
           numbered(20, [](const std::string& i) { return i + ",q\n"; }),
       "2:1", "words among its numbers"},
      {"PK\3\4half", "0:0", "cut off"},
      {repeated("1,", limits::columns + 1), "1:0", "1,000,000 columns"},
  };
  for (const auto& [text, place, cause] : cases) {
    EXPECT_THAT(fault_in(text), is_fault(place, cause)) << text.substr(0, 100);
  }
}

TEST(Refusals, OfOptions) {
  const std::string text = "a,y\n1,p\n2,q\n";
  EXPECT_THAT(fault_in("a,y\n1,2,p\n1,4,q\n5,6,q\n", {.header = true}), is_fault("2:3", "3 cells"));
  EXPECT_THAT(fault_in(text, {.label = "z"}), is_fault("0:0", "one of 'a', 'y'"));
  EXPECT_THAT(fault_in(text, {.label = "3"}), is_fault("0:0", "from 1 to 2"));
  EXPECT_THAT(fault_in(text, {.positive = "r"}), is_fault("0:2", "'p', 'q'"));
  EXPECT_THROW((void)read_text(text, {.label = "y", .ignore = {"2"}}), OptionError);
  EXPECT_THROW((void)read_text(text, {.separator = "::"}), OptionError);
  EXPECT_THROW((void)read_dataset({"no such file"}), IoError);
}

TEST(Refusals, OfALineTooLong) {
  const std::string rows = repeated("1,p\n2,q\n", 20'000);
  EXPECT_THAT(fault_in(rows + std::string(limits::line_bytes + 9, '7')),
              is_fault("40001:0", "64 MB"));
}

}  // namespace
}  // namespace rosenblatt
