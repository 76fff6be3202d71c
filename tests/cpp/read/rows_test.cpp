// No row vanishes, moves or changes its label: headers, titles, blank rows and quotes.

#include "read/support.hpp"

namespace rosenblatt {
namespace {

using testing::ElementsAre;

/// The rows that `predict` would see, which must be the same however the text is cut up.
Rows predicted_rows(std::string_view training, std::string_view text, ReadOptions options = {}) {
  const Model model = model_of(read_text(training));
  const TemporaryFile file(text);
  const auto read = [&] {
    return rows_of(read_dataset_for_model(model, {file.path}, options, LabelUse::ignore).features);
  };
  const Rows whole = read();
  for (const std::size_t bytes : {1U, 5U, 11U}) {
    options.chunk_bytes = bytes;
    EXPECT_EQ(read(), whole) << bytes;
  }
  return whole;
}

std::string prediction_fault(std::string_view training, std::string_view text) {
  return fault_of([&] { predicted_rows(training, text); });
}

const char* const mixed = "oak,1,tall\nfir,2,low\nfir,3,low\noak,6,tall\n";
const char* const worded = "oak,wet,tall\nfir,dry,low\nfir,wet,low\noak,dry,tall\n";
const char* const numeric = "a,b,y\n1,0,p\n3,4,q\n";

TEST(FirstRow, IsDataIfItCouldBe) {
  EXPECT_EQ(predicted_rows(mixed, "elm,NA\nfir,2\n"), (Rows{{0, 0, 3}, {1, 0, 2}}));
  EXPECT_EQ(predicted_rows(mixed, "elm,\nfir,2\noak,1\n"), (Rows{{0, 0, 3}, {1, 0, 2}, {0, 1, 1}}));
  EXPECT_EQ(predicted_rows(mixed, "oak,\nfir,\nfir,2\n").size(), 3U);
  EXPECT_EQ(predicted_rows(worded, "elm,wet\nfir,dry\n"), (Rows{{0, 0, 0, 1}, {1, 0, 1, 0}}));
  EXPECT_EQ(predicted_rows(mixed, "elm,\n,4\n"), (Rows{{0, 0, 3}, {0, 0, 4}}));
  EXPECT_EQ(predicted_rows(std::string("tree,age,y\n") + mixed, "elm,?\nfir,2\n").size(), 2U);
  EXPECT_EQ(predicted_rows(numeric, "NA,\n5,6\n"), (Rows{{2, 2}, {5, 6}}));
  EXPECT_EQ(predicted_rows(numeric, "NA 1\n5 6\n"), (Rows{{2, 1}, {5, 6}}));
  EXPECT_EQ(predicted_rows("k1,oak,tall\nk2,fir,low\nk3,fir,low\nk4,oak,tall\n",
                           "m7,oak\nm8,fir\nm9,fir\n"),
            (Rows{{0, 1}, {1, 0}, {1, 0}}));
}

TEST(FirstRow, IsAHeaderIfItCannotBeData) {
  EXPECT_EQ(predicted_rows(mixed, "tree,age\nfir,2\n"), (Rows{{1, 0, 2}}));
  EXPECT_EQ(predicted_rows(worded, "tree,soil,class\nfir,dry,low\n"), (Rows{{1, 0, 1, 0}}));
}

TEST(FirstRow, IsRefusedIfItCouldBeEither) {
  const std::string text = "elm,icy\nfir,dry\nfir,dry\n";
  EXPECT_THAT(prediction_fault(worded, text), is_fault("1:0", "may as well be data"));
  EXPECT_EQ(predicted_rows(worded, text, {.header = false}).size(), 3U);
  EXPECT_EQ(predicted_rows(worded, text, {.header = true}).size(), 2U);
  EXPECT_THAT(prediction_fault(mixed, "oak,old\nfir,2\n"), is_fault("1:2", "not a number"));
  EXPECT_THAT(prediction_fault(mixed, "oak\nfir,2\nfir,3\n"), is_fault("0:0", "1 column"));
}

TEST(FirstRow, OfNumberedColumnsIsAHeader) {
  const std::string rows = "u,7,0,4\nv,3,7,7\n";
  const Dataset data = read_text("kind,1,2,3\n" + repeated(rows, 10), {.label = "kind"});
  EXPECT_EQ(data.notes.rows, 20U);
  EXPECT_THAT(data.labels.classes, ElementsAre("u", "v"));
  EXPECT_THAT(fault_in("kind,1,2,3\n" + repeated(rows, 4)), is_fault("1:0", "may as well be data"));
  EXPECT_FALSE(read_text("u,1,2,3\n" + repeated(rows, 10), {.label = "1"}).notes.header);
  EXPECT_TRUE(read_text("1,2,3,4,5\n.5,1,1,1,0\n.1,2,2,2,1\n").notes.header);
}

TEST(FirstRow, ThatLooksLikeACommentOrATitleIsKept) {
  EXPECT_EQ(read_text("#f00,1,a\nred,2,b\nred,3,a\n#f00,4,b\n").notes.rows, 4U);
  EXPECT_EQ(read_text("oak,,\nfir,2,b\noak,3,a\nfir,3,a\n").notes.unlabelled_rows, 1U);
}

TEST(BlankRows, BetweenOthersKeepTheirPlace) {
  const Rows three{{5, 6}, {2, 2}, {7, 8}};
  for (const char* text : {"a,b\n5,6\n,\n7,8\n", "5;6\r\n ; \r\n7;8\r\n;\r\n;\r\n",
                           "5\t6\n\t\n7\t8", "a,b\n5,6\n\n\"\",\"\"\n\n7,8\n\"\",\"\"\n"}) {
    EXPECT_EQ(predicted_rows(numeric, text), three) << text;
  }
  EXPECT_EQ(predicted_rows(numeric, ",\n5,6\n"), (Rows{{2, 2}, {5, 6}}));
  EXPECT_EQ(predicted_rows(numeric, "a,b\n,\n5,6\n"), (Rows{{2, 2}, {5, 6}}));
  EXPECT_EQ(predicted_rows("a,y\n1,p\n3,q\n", "a\n5\n\n7\n\n"), (Rows{{5}, {2}, {7}}));
  EXPECT_EQ(predicted_rows("a,y\n1,p\n3,q\n", "5\n\n6\n\n7\n\n8\n\n"), (Rows{{5}, {6}, {7}, {8}}));
  EXPECT_EQ(predicted_rows("1 1:1\n0 2:1\n", "1:4\n\n2:5\n\n"), (Rows{{4, 0}, {0, 0}, {0, 5}}));
  EXPECT_THAT(read_text("a,y\n1,p\n,\n3,q\n,\n").skipped_rows, ElementsAre(1));
}

TEST(Separators, AChangeIsRefusedAtItsLine) {
  const std::string semicolons = "1.5;2;0\n2.5;3;1\n";
  const std::string commas = "1.5,2,0\n2.5,3,1\n";
  EXPECT_THAT(fault_in("a;b;y\n" + semicolons + repeated(commas, 9)),
              is_fault("4:0", "changes here from ';' to ','"));
  EXPECT_THAT(fault_in(repeated(commas, 9) + semicolons), is_fault("19:2", "from ',' to ';'"));
  EXPECT_THAT(fault_in("u\tv\tp\n" + repeated("u,v,p\nv,u,q\n", 5)), is_fault("2:0", "from tabs"));
}

TEST(Separators, DoubledTabsCountOnce) {
  const Dataset data =
      read_text("1\t\t2\tp\n" + repeated("3\t4\tq\n", 3) + "5\t\t\t6\t\tp\n4\t\tq\n");
  EXPECT_EQ(rows_of(data.features), (Rows{{1, 2}, {3, 4}, {3, 4}, {3, 4}, {5, 6}, {4, 4}}));
}

TEST(Comments, MayBeMany) {
  for (const char* comment : {"# a note, with a comma\n", "#note\n", "% note\n"}) {
    const Dataset data = read_text(repeated(comment, 5000) + "a\tb\ty\n1\t2\tp\n3\t4\tq\n");
    EXPECT_EQ(rows_of(data.features), (Rows{{1, 2}, {3, 4}})) << comment;
    EXPECT_THAT(names_of(data), ElementsAre("a", "b"));
  }
}

TEST(Headers, MayLeaveTheLabelUnnamed) {
  const Dataset data = read_text("tree age\noak 1 p\nfir 2 q\noak 3 p\n");
  EXPECT_THAT(names_of(data), ElementsAre("tree=fir", "tree=oak", "age"));
  EXPECT_THAT(data.labels.classes, ElementsAre("p", "q"));
  EXPECT_THAT(names_of(read_text("\"age\" \"y\"\n\"9\" 1.5 p\n\"4\" 2.5 q\n")), ElementsAre("age"));
}

TEST(Quotes, SingleOnesEncloseCells) {
  const Dataset data = read_text("'1.5','it\\'s, dry','no'\n'2','wet','yes'\n'3','wet','no'\n");
  EXPECT_EQ(rows_of(data.features), (Rows{{1.5, 1, 0}, {2, 0, 1}, {3, 0, 1}}));
  EXPECT_THAT(names_of(data), ElementsAre("x1", "x2=it's, dry", "x2=wet"));
  EXPECT_THAT(data.labels.classes, ElementsAre("no", "yes"));
  EXPECT_THAT(read_text("x,y\n1,'tis\n2,dogs'\n3,'tis\n").labels.classes,
              ElementsAre("'tis", "dogs'"));
}

TEST(Quotes, StrayOnesBetweenTabsAreText) {
  const Words labels{"\"well\" said", "\"opens", "plain", "closes\"", "\"never"};
  std::string text = repeated("0\tplain\n", 3000);
  for (const std::string& label : labels) text += "1\t" + label + "\n";
  for (const std::size_t bytes : {7U, 1U << 18U}) {
    const Dataset data = read_text(text + "2\tplain\n", {.verbatim = true, .chunk_bytes = bytes});
    EXPECT_EQ(data.notes.rows, 3006U);
    EXPECT_THAT(data.labels.classes, testing::UnorderedElementsAreArray(labels));
  }
  EXPECT_THAT(read_text("1\t\"two\nlines\"\n2\t\"a\tb\"\n").labels.classes,
              ElementsAre("a\tb", "two\nlines"));
}

TEST(Quotes, StrayOnesNeverSwallowRows) {
  const std::string rows = repeated("1,2,p\n3,4,q\n", 5);
  EXPECT_THAT(fault_in(rows + "5,6,\"p\n7,8,a \"q\"\n"), is_fault("11:3", "rows below"));
  EXPECT_THAT(fault_in(rows + "5,6,\"p\n" + rows + "7,8,q\"\n"), is_fault("11:3", "rows below"));
}

TEST(Quotes, MakeNaAClass) {
  const Dataset data = read_text("x,zone\n1,\"EU\"\n2,\"NA\"\n3,NA\n4,\"AS\"\n");
  EXPECT_THAT(data.labels.classes, ElementsAre("AS", "EU", "NA"));
  EXPECT_THAT(data.skipped_rows, ElementsAre(2));
  // Unless numbers are quoted too.
  EXPECT_THAT(
      read_text("\"1\",\"5\",\"EU\"\n\"1\",\"6\",\"NA\"\n\"2\",\"7\",\"AS\"\n").skipped_rows,
      ElementsAre(1));
}

TEST(Blanks, ACodeMatchesByValue) {
  for (const char* text : {"z,y\n1,a\n-999.0,b\n3,b\n", "z;y\n1,0;a\n-999,00;b\n3;b\n"}) {
    EXPECT_EQ(rows_of(read_text(text, {.missing = {"-999"}}).features), (Rows{{1}, {2}, {3}}));
  }
}

TEST(Libsvm, WordsAreNoValues) {
  EXPECT_THAT(fault_in("1 0:oak 1:wet\n2 0:fir 1:dry\n"), is_fault("1:3", "as LIBSVM values are"));
}

}  // namespace
}  // namespace rosenblatt
