// Files as people save them give the same data as the clean file.

#include <zlib.h>
#include <zstd.h>

#include <nlohmann/json.hpp>

#include "read/csv/records.hpp"
#include "read/support.hpp"

namespace rosenblatt {
namespace {

using testing::ElementsAre;

const std::string clean = "size,kind,mass,label\n1.5,café,10,yes\n-2,tea,20.25,no\n3,café,30,no\n";

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string gzipped(std::string text) {
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string zstd_packed(std::string_view text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  return packed;
}

std::string utf16(const std::string& text) {
  std::string wide = "\xFF\xFE";
  for (const char c : replaced(text, "é", "\xE9")) wide += {c, '\0'};
  return wide;
}

void expect_clean(const std::string& text, const ReadOptions& options = {}, bool named = true) {
  SCOPED_TRACE(text);
  const Dataset data = read_text(text, options);
  EXPECT_EQ(rows_of(data.features), (Rows{{1.5, 1, 0, 10}, {-2, 0, 1, 20.25}, {3, 1, 0, 30}}));
  EXPECT_THAT(data.labels.ids, ElementsAre(1, 0, 0));
  EXPECT_THAT(data.labels.classes, ElementsAre("no", "yes"));
  if (named) {
    EXPECT_THAT(names_of(data), ElementsAre("size", "kind=café", "kind=tea", "mass"));
  }
}

TEST(Forms, SeparatorsLineEndsAndDecimalMarks) {
  for (const char* separator : {",", ";", "\t", "|", " ", "  \t ", ", ", " ; "}) {
    for (const char* line_end : {"\n", "\r\n", "\r", "\n\n", "\r\r\n"}) {
      const std::string text = replaced(replaced(clean, ",", separator), "\n", line_end);
      expect_clean(text);
      expect_clean(text.substr(0, text.find_last_not_of("\r\n") + 1));
      expect_clean(text.substr(text.find("1.5")), {}, false);
      if (*separator != ',') expect_clean(replaced(text, ".", ","));
    }
  }
}

TEST(Forms, NumbersWithSpacesInsideACellDoNotMakeSpacesTheSeparator) {
  for (const char* separator : {",", ";", "\t"}) {
    for (const auto& [top, cell] : {std::pair{"", "25 Aug 2024"},
                                    {"day,y\n", "25 Aug 2024"},
                                    {"phone,y\n", "030 123 45 67"}}) {
      const std::string rows = repeated(std::string(cell) + ",p\n" + cell + ",q\n", 3);
      const Dataset data = read_text(replaced(top + rows, ",", separator));
      EXPECT_EQ(data.notes.separator, *separator) << top << cell;
      EXPECT_EQ(data.notes.header, *top != 0) << top << cell;
    }
  }
}

TEST(Forms, Quoting) {
  const std::string quoted = '"' + replaced(replaced(clean, ",", "\",\""), "\n", "\"\n\"") + '"';
  expect_clean(quoted);
  expect_clean(replaced(quoted, ",", ", "));
  expect_clean(replaced(quoted, ".", ","));
  expect_clean(replaced(quoted, ",", " "));
  EXPECT_EQ(read_text("1,2,\"1 a, 2 b, 3 c, 4\"\n3,4,\"5 a, 6 b, 7 c, 8\"\n").notes.separator, ',');
}

TEST(Forms, WhatSurroundsTheTable) {
  for (const char* above :
       {"\xEF\xBB\xBF", "sep=,\n", "Tea report\n\n", "Tea report,,,\n,,,\n", "Report, 2024\n",
        "Report,2024,,\n", "# made today\n# by a script\n", "```csv\n"}) {
    expect_clean(above + clean);
  }
  expect_clean("# " + clean);
  expect_clean("Tea in 2024\n" + replaced(clean.substr(clean.find("1.5")), ",", " "), {}, false);
  expect_clean(" " + replaced(replaced(clean, ",", "   "), "\n", " \t\n  "));
  expect_clean("Tea report\n" + clean.substr(clean.find("1.5")), {}, false);
  expect_clean(clean + ",,,\n , ,,\n   \n# the end\n");
  expect_clean(replaced(clean, "\n", ",\n"));
  expect_clean(replaced(clean, "\n", ",,\r\n"));
  expect_clean("a,b,c,d\n" + clean, {.skip_lines = 1});
}

TEST(Forms, IndexColumnsOfPandasAndR) {
  const std::string rows = "1,1.5,café,10,yes\n2,-2,tea,20.25,no\n3,3,café,30,no\n";
  for (const char* start :
       {",", "\"\",", "Unnamed: 0,", "ID,", "PassengerId,", "Case No.,", "...1,", ""}) {
    expect_clean(start + clean.substr(0, clean.find("1.5")) + rows);
  }
}

TEST(Forms, Encodings) {
  expect_clean(utf16(replaced(clean, ",", "\t")));
  expect_clean(replaced(clean, "é", "\xE9"), {.encoding = "cp1252"});
  expect_clean(replaced(clean, "é,30", "e\u0301,30"));
  expect_clean(replaced(clean, "é", "e\u0301"));
  EXPECT_THAT(fault_in(replaced(clean, "é", "\xE9")), is_fault("2:2", "the file's encoding"));
  EXPECT_THAT(fault_in(replaced(clean, "tea", "\x81"), {.encoding = "cp1252"}),
              is_fault("3:2", "the file's encoding"));
  EXPECT_THAT(fault_in(utf16(clean).substr(2)), is_fault("0:0", "utf-16le"));
  EXPECT_THROW((void)read_text(clean, {.encoding = "runes"}), OptionError);
}

TEST(Forms, Compression) {
  expect_clean(gzipped(clean));
  expect_clean(gzipped(utf16(clean)));
  expect_clean(gzipped(clean.substr(0, 30)) + gzipped(clean.substr(30)));
  expect_clean(zstd_packed(clean.substr(0, 30)) + zstd_packed(clean.substr(30)));
  const std::string large = clean + repeated("4,tea,5,yes\n", 50'000);
  for (const std::string& packed : {gzipped(large), zstd_packed(large)}) {
    EXPECT_EQ(read_text(packed).notes.rows, 50'003U);
    for (const std::size_t kept : {packed.size() / 2, packed.size() - 1}) {
      EXPECT_THAT(fault_in(packed.substr(0, kept)), is_fault("0:0", "cut off"));
    }
  }
}

TEST(Forms, Headers) {
  for (const char* text : {"0,1,2\n.5,.25,0\n.1,.2,1\n", "2019,2020,group\n5,6,a\n7,8,b\n",
                           "colour,label\nred,a\nred,b\n", "0,1,label\n5,6,0\n7,8,1\n"}) {
    EXPECT_TRUE(read_text(text).notes.header) << text;
  }
  for (const char* text : {"0,1,2\n3,4,2\n5,5,1\n", "red,a\nred,b\nblue,a\n",
                           "1,2,rare\n3,4,b\n5,6,b\n", "?,1,a\n2,3,b\n", "3,3,y\n1,1,n\n"}) {
    EXPECT_FALSE(read_text(text).notes.header) << text;
  }
  EXPECT_EQ(read_text("1,2\n3,0\n4,1\n", {.header = true}).notes.rows, 2U);
  EXPECT_THAT(names_of(read_text("a,a,,y\n1,2,3,0\n1,2,3,1\n")),
              ElementsAre("a", "a.1", "Unnamed: 2"));
}

TEST(Forms, CsvSpectrum) {
  const std::string folder = "../shared/data/csv-spectrum/";
  if (access(folder.c_str(), R_OK) != 0) GTEST_SKIP() << "no shared data";
  for (const char* name :
       {"comma_in_quotes", "empty", "empty_crlf", "escaped_quotes", "json", "newlines",
        "newlines_crlf", "quotes_and_newlines", "simple", "simple_crlf", "utf8"}) {
    const std::string text = read_file(folder + "csvs/" + name + ".csv");
    std::string_view rest = text;
    RecordReader reader({','});
    ASSERT_TRUE(reader.read(rest, 100));
    const Words header(reader.cells().begin(), reader.cells().end());
    for (const auto& row : nlohmann::json::parse(read_file(folder + "json/" + name + ".json"))) {
      ASSERT_TRUE(reader.read(rest, 100));
      ASSERT_EQ(reader.cells().size(), header.size()) << name;
      for (std::size_t c = 0; c < header.size(); ++c) {
        EXPECT_EQ(reader.cells()[c], replaced(row.at(header[c]), "\r\n", "\n")) << name;
      }
    }
    EXPECT_EQ(rest, "") << name;
  }
}

}  // namespace
}  // namespace rosenblatt
