// Numbers as text, escaping, text tables and the JSON writer.
#include "rosenblatt/text.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "model/json_field.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/json_writer.hpp"
#include "rosenblatt/text_table.hpp"
#include "text/format_double.hpp"

namespace rosenblatt {
namespace {

TEST(Text, CannotActOnATerminal) {
  EXPECT_EQ(terminal_safe("a\x1b[2J\n\u009b\u202e\xff 好"), "a\\x1b[2J\\n\\u009b\\u202e\\xff 好");
}

TEST(Text, CellsAreNoFormulasAndNumbersStay) {
  for (const char* same : {"-1", "+1", "-2.5e-3", "a-b", "<=50K", "好", "+", "-"})
    EXPECT_EQ(csv_cell(same), same);
  EXPECT_EQ(csv_cell("=1+1"), "'=1+1");
  EXPECT_EQ(csv_cell("-1+2"), "'-1+2");
  EXPECT_EQ(csv_cell(" @x"), "' @x");
  EXPECT_EQ(csv_cell("a;=b"), "\"a;=b\"");
  EXPECT_EQ(csv_cell("say \"a,b\""), "\"say \"\"a,b\"\"\"");
  EXPECT_EQ(csv_cell(""), "\"\"");
}

TEST(Text, NumbersReadWell) {
  EXPECT_EQ(short_number(-0.0), "0");
  EXPECT_EQ(short_number(1234567), "1234567");
  EXPECT_EQ(short_number(1.0 / 3), "0.333333");
  EXPECT_EQ(counted(1234567, "row"), "1,234,567 rows");
  EXPECT_EQ(percent(0.999999), "99.99%");
  EXPECT_EQ(shorten("西瓜数据集", 6), "西瓜…");
}

TEST(ExactPrinter, WritesWhatFmtDoesOnEachInstructionSet) {
  std::mt19937_64 random(1);
  std::vector<double> values{0, -0.0, NAN, INFINITY};
  const auto add = [&values](double value) {
    values.insert(values.end(), {value, -std::nextafter(value, 0), std::nextafter(value, 1e300)});
  };
  for (int exponent = -20; exponent < 25; ++exponent) {
    add(std::pow(10, exponent));
    add(std::ldexp(1, exponent));
    for (int i = 0; i < 400; ++i) {
      // Any bits, few bits, which make ties, and few digits.
      const auto bits = static_cast<int>(1 + (random() % 53));
      const auto whole = static_cast<double>(random() >> (64 - bits));
      add(std::ldexp(static_cast<double>(random() >> 11U), exponent - 53));
      add(std::ldexp(whole, exponent - bits));
      add(whole / std::pow(10, i % 20));
    }
  }
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    ExactPrinter printer(values);
    for (const double value : values) {
      std::array<char, exact_room> text{};
      ASSERT_EQ(std::string(text.data(), printer.write_next(text.data())), fmt::format("{}", value))
          << hwy::TargetName(target);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(NumberLists, ComeBackWhateverTheirLengthAndLayout) {
  std::mt19937_64 random(2);
  for (const std::size_t count : {1U, 4096U, 70'001U}) {
    std::vector<double> values(count);
    for (double& value : values)
      value = std::ldexp(static_cast<double>(random() % 2'000'001) - 1e6,
                         static_cast<int>(random() % 120) - 70);
    const std::string text = JsonWriter(nullptr, 1, 2).value(values).take_text();
    EXPECT_EQ(text, JsonWriter().value(values).take_text());
    for (const std::string& list : {text, nlohmann::json::parse(text).dump(1)}) {
      EXPECT_EQ(JsonDocument(list).root("list").as<std::vector<double>>(), values);
      for (const char* tail : {",]", ",null]", ",1e999]", " 1]"}) {
        const std::string unsound = list.substr(0, list.size() - 1) + tail;
        EXPECT_THROW((void)JsonDocument(unsound).root("list").as<std::vector<double>>(), DataError);
      }
    }
  }
}

TEST(NumberCells, HoldEachRowWithItsCommas) {
  NumberCells cells;
  cells.assign(std::vector{0.5, -3.0, 1e300, 0.1}, 2);
  EXPECT_EQ(cells.row(0), ",0.5,-3");
  EXPECT_EQ(cells.row(1), ",1e+300,0.1");
}

TEST(TextTable, LinesUpWideCharacters) {
  TextTable table("lr");
  table.add({"色泽", "1"});
  table.add({"e\u0301", "100"});
  EXPECT_EQ(table.take_text(), "色泽    1\ne\u0301     100\n");
}

TEST(JsonWriter, IsReadBackByAnotherParser) {
  const std::string text = "</script>\"\\\x1b好";
  const std::vector<double> values{0.1, -3, 1e300, 5e-324};
  JsonWriter json;
  json.begin_object().member("text", text).member("none", std::optional<int>()).member("yes", true);
  const std::string written = json.key("rows").matrix(values, 2).end_object().finish();
  EXPECT_EQ(written.find('<'), std::string::npos);
  const nlohmann::json expected{
      {"text", text}, {"none", nullptr}, {"yes", true}, {"rows", {{0.1, -3}, {1e300, 5e-324}}}};
  EXPECT_EQ(nlohmann::json::parse(written), expected);
}

}  // namespace
}  // namespace rosenblatt
