// Applying a model's schema to new data.

#include <limits>

#include "model/json_field.hpp"
#include "model/schema_json.hpp"
#include "read/support.hpp"
#include "rosenblatt/json_writer.hpp"

namespace rosenblatt {
namespace {

using testing::ElementsAre;

const std::string training = "id,size,kind,label\n1,2,tea,no\n2,4,milk,yes\n3,6,tea,no\n";

Dataset applied(const Model& model, std::string_view text, LabelUse use = LabelUse::ignore,
                const ReadOptions& options = {}) {
  return read_dataset_for_model(model, {TemporaryFile(text).path}, options, use);
}

Schema reloaded(const Schema& schema, std::size_t features) {
  JsonWriter json;
  write_schema(json, schema);
  return read_schema(JsonDocument(json.finish()).root("schema"), features);
}

TEST(ForModel, ColumnsAreFoundByNameOrPosition) {
  const Model model = model_of(read_text(training));
  for (const char* text :
       {"size,kind\n7,milk\n", "KIND;extra;Size \nmilk;x;7\n", "label,kind,size\n,Milk,7\n",
        "9,7,milk,yes\n", "7,milk,no\n", "9,7,milk\n", "7,milk\n"}) {
    EXPECT_EQ(rows_of(applied(model, text).features), (Rows{{7, 1, 0}})) << text;
  }
  EXPECT_THAT(fault_of([&] { applied(model, "size,sort\n7,milk\n"); }),
              is_fault("0:0", "missing column 'kind'"));
  EXPECT_THAT(fault_of([&] { applied(model, "1,2,3,milk,5\n"); }), is_fault("0:0", "5 columns"));
  EXPECT_THAT(fault_of([&] { applied(model, "size,kind\nbig,milk\n"); }),
              is_fault("2:1", "not a number"));
  EXPECT_EQ(applied(model, "size,kind\n").notes.rows, 0U);
}

TEST(Dialect, APointAfterDecimalCommasIsNotTakenOnTrust) {
  const Model model =
      model_of(read_text("a;b;y\n1,5;1.234;no\n2,5;7;yes\n", {.decimal = Decimal::comma}));
  EXPECT_THAT(fault_of([&] { applied(model, "a;b\n1.234;2.345\n"); }),
              is_fault("2:1", "ambiguous"));
  EXPECT_THAT(fault_of([&] { applied(model, "a,b\n1.234,2\n"); }), is_fault("2:1", "ambiguous"));
  EXPECT_EQ(rows_of(applied(model, "a\tb\n1,234\t2\n").features), (Rows{{1.234, 2}}));
  EXPECT_EQ(rows_of(applied(model, "a;b\n0,5;1.234\n").features), (Rows{{0.5, 1234}}));
  EXPECT_EQ(rows_of(applied(model, "a,b\n0.5,1.234\n").features), (Rows{{0.5, 1.234}}));
}

TEST(Dialect, TheFirstOfSeveralFilesSetsThem) {
  const auto fault = [](std::string_view first, std::string_view second) {
    return fault_of(
        [&] { (void)read_dataset({TemporaryFile(first).path, TemporaryFile(second).path}); });
  };
  EXPECT_THAT(fault("a;y\n1,5;p\n2,5;q\n", "a;y\n1.234;p\n"), is_fault("2:1", "ambiguous"));
  EXPECT_THAT(fault("0.5,1,2\n1.5,1,3\n", "0,1,2\n2.5,1,3\n"), is_fault("1:0", "--no-header"));
}

TEST(Dialect, OneColumnWithDecimalCommasIsOneColumn) {
  const Model model = model_of(read_text("a;y\n1,5;0\n2,5;1\n"));
  EXPECT_THAT(fault_of([&] { applied(model, "1.234\n"); }), is_fault("1:1", "ambiguous"));
  EXPECT_EQ(rows_of(applied(model, "3,1\n2,0\n").features), (Rows{{3.1}, {2}}));
  EXPECT_EQ(rows_of(applied(model, "a\n3,1\n\n1,5\nNA\n").features),
            (Rows{{3.1}, {2}, {1.5}, {2}}));
  EXPECT_EQ(rows_of(applied(model, "a,y\n3,1\n").features), (Rows{{3}}));
  EXPECT_EQ(rows_of(applied(model, "3.5,1\n2,0\n").features), (Rows{{3.5}, {2}}));
}

TEST(Dialect, SkippedLinesAreFoundByTheHeaderOrAskedAbout) {
  const std::string bare = "9,9,9\n1,2,0\n3,4,1\n";
  const Model unnamed = model_of(read_text(bare, {.skip_lines = 1}));
  EXPECT_THAT(fault_of([&] { applied(unnamed, bare); }), is_fault("0:0", "--skip-lines 1 or"));
  EXPECT_EQ(applied(unnamed, bare, LabelUse::ignore, {.skip_lines = 1}).notes.rows, 2U);

  const Model named = model_of(read_text("9,9,9\na,b,y\n1,2,0\n3,4,1\n", {.skip_lines = 1}));
  for (const char* text : {"9,9,9\na,b,y\n5,6,0\n", "b,a\n6,5\n"}) {
    EXPECT_EQ(rows_of(applied(named, text).features), (Rows{{5, 6}})) << text;
  }
  // A title is skipped by default, so the option leaves no trace.
  EXPECT_EQ(read_text("Title\n1,2,0\n3,4,1\n", {.skip_lines = 1}).schema.dialect, Dialect{});
}

TEST(Dialect, ARowOfNumbersIsNeverLostAsAHeader) {
  const std::string text = "0,1,2\n0.5,1,3\n1.5,2,4\n";
  const Model told =
      model_of(read_text(text + "1,1,3\n1,1,4\n", {.header = false, .verbatim = true}));
  EXPECT_EQ(applied(told, text).notes.rows, 3U);
  EXPECT_THAT(fault_of([&] { applied(told, "a,b,y\n1,2,3\n"); }), is_fault("1:0", "--header"));

  const Model untold = model_of(read_text("0.5,1,1,a\n1.5,2,1,b\n2,2,2,a\n"));
  EXPECT_THAT(fault_of([&] { applied(untold, text); }), is_fault("1:0", "--header or --no-header"));
  EXPECT_EQ(applied(untold, text, LabelUse::ignore, {.header = true}).notes.rows, 2U);
}

TEST(Dialect, AHeaderOfNumbersIsNeverTakenForARow) {
  const Model told = model_of(read_text("7,3,1\n1,2,0\n3,4,1\n", {.header = true}));
  EXPECT_EQ(rows_of(applied(told, "3,7\n6,5\n").features), (Rows{{5, 6}}));
  const Model years = model_of(read_text("2019,2020,y\n1,2,0\n3,4,1\n"));
  EXPECT_EQ(rows_of(applied(years, "2019,2020\n5,6\n").features), (Rows{{5, 6}}));
}

TEST(Dialect, AnUnusualSeparatorIsRememberedButNotImposed) {
  const Model model = model_of(read_text("a^b^y\n1^2^0\n3^4^1\n", {.separator = "^"}));
  for (const char* text : {"a^b\n5^6\n", "a,b\n5,6\n"}) {
    EXPECT_EQ(rows_of(applied(model, text).features), (Rows{{5, 6}})) << text;
  }
  EXPECT_EQ(reloaded(model.schema, 2), model.schema);
}

TEST(ForModel, ARowThatIsCommentedOutGetsNoPrediction) {
  const std::string text = training + "# 4,8,tea,no\n";
  EXPECT_EQ(applied(model_of(read_text(text)), text).notes.rows, 3U);
}

TEST(ForModel, ALoneRowOfWordsIsData) {
  const Model model = model_of(read_text("red,round,a\nred,flat,b\nblue,round,a\n"));
  EXPECT_EQ(rows_of(applied(model, "blue,flat\n").features), (Rows{{1, 0, 1, 0}}));
}

TEST(ForModel, FilesOfOneColumn) {
  const Model model = model_of(read_text("home town,y\nNew York,a\nSan Jose,b\nNew York,a\n"));
  EXPECT_EQ(rows_of(applied(model, "home town\n\"\"\nSan Jose\n\n").features),
            (Rows{{0, 0}, {0, 1}}));
  EXPECT_EQ(rows_of(applied(model, "New York\nSan Jose\n").features), (Rows{{1, 0}, {0, 1}}));
}

TEST(ForModel, EveryRowIsKeptUnlessLabelsAreNeeded) {
  const Model model = model_of(read_text(training));
  const std::string text = "size,kind,label\n,juice,YES.\n1,tea,\n2,?,maybe\n";
  const Dataset all = applied(model, text);
  EXPECT_EQ(rows_of(all.features), (Rows{{4, 0, 0}, {1, 0, 1}, {2, 0, 0}}));
  EXPECT_THAT(remarks(all.notes), ElementsAre("2 missing values imputed: size (1), kind (1)",
                                              "1 cell with an unseen category: kind"));
  const Dataset labelled = applied(model, text, LabelUse::require);
  EXPECT_THAT(labelled.labels.ids, ElementsAre(1, 2));
  EXPECT_THAT(labelled.labels.classes, ElementsAre("no", "yes", "maybe"));
  EXPECT_THAT(applied(model, "size,kind\n1,tea\n", LabelUse::if_present).labels.ids, ElementsAre());
  EXPECT_THAT(fault_of([&] { applied(model, "size,kind\n1,tea\n", LabelUse::require); }),
              is_fault("0:0", "'label' is missing"));
  EXPECT_THAT(
      applied(model, "y,size,kind\nyes,1,tea\n", LabelUse::require, {.label = "y"}).labels.ids,
      ElementsAre(1));
}

TEST(ForModel, WeightsAndExtraColumns) {
  const Model model = model_of(read_text(training));
  EXPECT_THAT(applied(model, training).notes.ignored_columns, ElementsAre());
  const Dataset data =
      applied(model, "size,kind,label,w,more\n1,tea,no,3,x\n", LabelUse::require, {.weight = "w"});
  EXPECT_THAT(data.weights, ElementsAre(3));
  EXPECT_THAT(data.notes.ignored_columns, ElementsAre("more"));
  EXPECT_THAT(fault_of([&] { applied(model, training, LabelUse::require, {.weight = "size"}); }),
              is_fault("0:0", "uses that column"));
}

TEST(ForModel, PositiveIsRemembered) {
  const Model model = model_of(read_text("0,a\n1,b\n2,c\n", {.positive = "b"}));
  EXPECT_THAT(applied(model, "0,c\n1,b\n2,d\n", LabelUse::require).labels.ids,
              ElementsAre(0, 1, 0));
}

TEST(ForModel, BatchesComeInOrder) {
  const Model model = model_of(read_text("0,a\n1,b\n"));
  std::string text;
  Rows expected;
  for (int row = 0; row < 500; ++row) {
    text += std::to_string(row) + "\n";
    expected.push_back({static_cast<double>(row)});
  }
  Rows seen;
  read_for_model(model, {TemporaryFile(text).path}, {.threads = 3, .chunk_bytes = 50},
                 LabelUse::ignore, [&](const Encoded& batch) {
                   std::ranges::copy(rows_of(batch.features), std::back_inserter(seen));
                 });
  EXPECT_EQ(seen, expected);
}

TEST(ForModel, WiderSparseFiles) {
  const Dataset wider = applied(model_of(read_text("1 1:1\n0 2:1\n")), "1 0:9 2:5 7:9\n1:4\n0\n");
  EXPECT_EQ(rows_of(wider.features), (Rows{{0, 5}, {4, 0}, {0, 0}}));
  EXPECT_EQ(wider.notes.unseen_indices, 2U);
  const Model mapped = model_of(read_text("1 3:1\n0 2000000000:1\n"));
  EXPECT_EQ(rows_of(applied(mapped, "1 2:9 2000000000:5\n").features), (Rows{{0, 5}}));
  const Matrix columns = Matrix::csr({9, 4, 5}, {0, 2, 1'999'999'999}, {0, 3}, 2'000'000'000);
  EXPECT_EQ(rows_of(encode_indices(mapped, columns.view())), (Rows{{4, 5}}));
}

TEST(ForModel, ABareModelTakesFeaturesByPosition) {
  const Model model{.classes = {"0", "1"}, .features = 2};
  for (const char* text :
       {"3,4\n", "3 4 1.0\n", "p,q\n3,4\n", ",p,q\n0,3,4\n", "1 1:3 2:4\n", "1 0:3 1:4\n"}) {
    EXPECT_EQ(rows_of(applied(model, text).features), (Rows{{3, 4}})) << text;
  }
  EXPECT_THAT(fault_of([&] { applied(model, "17,3,4\n"); }), is_fault("0:0", "3 columns"));
  EXPECT_THAT(fault_of([&] { applied(model, "3,4\nNA,5\n"); }), is_fault("2:1", "missing"));
}

TEST(ForModel, FramesAreEncodedAsFilesAre) {
  const Model model = model_of(read_text(training));
  const std::vector<double> sizes{7, std::numeric_limits<double>::quiet_NaN(), 1};
  const std::vector<std::int32_t> codes{1, -1, 0};
  const std::vector<std::string_view> kinds{"juice", " Milk"};
  const auto encoded = [](const Model& by, const Frame& frame) {
    return rows_of(read_dataset_for_model(by, frame, {}, LabelUse::ignore).features);
  };
  Frame frame{{{"Kind", CodedStrings{codes, kinds}}, {"other", sizes}, {"size", sizes}}};
  EXPECT_EQ(encoded(model, frame), (Rows{{7, 1, 0}, {4, 0, 0}, {1, 0, 0}}));
  frame.columns[2].values = CodedStrings{codes, kinds};
  EXPECT_THAT(fault_of([&] { encoded(model, frame); }), is_fault("1:3", "not a number"));

  const Model coded = model_of(read_text("zip,y\n7.0,a\n1,b\n", {.categorical = {"zip"}}));
  EXPECT_EQ(encoded(coded, {{{"", sizes}}}), (Rows{{0, 1}, {0, 0}, {1, 0}}));
}

TEST(SchemaJson, ReadsBack) {
  for (const Dataset& data :
       {read_text(training, {.verbatim = true}),
        read_text("0.1,1\n0.7,2\n9,3\n", {.positive = "2"}),
        read_text("a;b;y\n25/3/2020;1,5 kg;p\n1/4/2020;2 kg;q\n", {.keep_blanks = true}),
        read_text("1 0:1\n0 2000000000:1\n")}) {
    EXPECT_EQ(reloaded(data.schema, data.notes.features), data.schema);
  }
}

TEST(SchemaJson, RefusesWhatIsUnsound) {
  for (const char* text :
       {"[]", R"({"label": 1})", R"({"separator": "7"})", R"({"skip_lines": 4294967296})",
        R"({"label_type": "date"})", R"({"columns": [1, 2]})", R"({"columns": [{"name": "a"}]})",
        R"({"columns": [{"name": "a", "categories": ["u", "u"]}]})",
        R"({"columns": [{"name": "a"}, {"name": "b"}], "layout": "fl"})", R"({"first_index": 2})",
        R"({"first_index": 1, "indices": [5, 5]})", R"({"first_index": 1, "indices": [-1, 5]})"}) {
    EXPECT_THROW((void)read_schema(JsonDocument(text).root("schema"), 2), Error) << text;
  }
}

}  // namespace
}  // namespace rosenblatt
