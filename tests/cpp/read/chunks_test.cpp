// Neither threads, nor where the text is cut, nor streaming may change a result.

#include <cstring>
#include <random>

#include "features/scanner.hpp"
#include "read/support.hpp"
#include "rosenblatt/scan.hpp"

namespace rosenblatt {
namespace {

struct Outcome {
  Rows rows;
  std::vector<ClassId> labels;
  Words classes;
  Schema schema;
  Words remarks;
  std::string fault;

  bool operator==(const Outcome&) const = default;
};

Outcome in_memory(const std::string& path, const ReadOptions& options) {
  Outcome outcome;
  const std::string fault = fault_of([&] {
    const Dataset data = read_dataset({path}, options);
    outcome = {rows_of(data.features), data.labels.ids, data.labels.classes, data.schema,
               remarks(data.notes)};
  });
  outcome.fault = fault;
  return outcome;
}

Outcome through_a_cache(const std::string& path, const ReadOptions& options) {
  Outcome outcome;
  const std::string fault = fault_of([&] {
    std::vector<std::byte> cache;
    const Scan scan({path}, options, [&](const Batch& batch) {
      batch.save([&](auto bytes) { cache.insert(cache.end(), bytes.begin(), bytes.end()); });
    });
    outcome = {{}, {}, scan.classes(), scan.schema(), remarks(scan.notes())};
    for (std::size_t at = 0; at < cache.size();) {
      const Encoded batch = scan.encode(Batch::load([&](std::span<std::byte> bytes) {
        std::memcpy(bytes.data(), &cache[at], bytes.size());
        at += bytes.size();
      }));
      std::ranges::copy(rows_of(batch.features), std::back_inserter(outcome.rows));
      std::ranges::copy(batch.labels, std::back_inserter(outcome.labels));
    }
  });
  outcome.fault = fault;
  return outcome;
}

class Writer {
 public:
  explicit Writer(std::uint64_t seed) : random_(seed) {}

  std::string table() {
    const std::string separator = pick({",", ";", "\t", " "});
    const std::string blank = separator == " " ? "?" : "";
    std::string text = "a" + separator + "b" + separator + "c" + separator + "y\n";
    for (int row = 0; row < 40; ++row) {
      text += number() + separator;
      text += pick({"red", "\"dark\nred\"", "\"say \"\"hi\"\"\"", "5'10\"", " \"x,;\ty\" ",
                    "\"\r\n1,2,3,p\r\n\"", blank});
      text += separator + number();
      text += separator + pick({"p", "q", "\"q\"", "p", "q", blank});
      text += line_end();
    }
    return text;
  }

  std::string sparse() {
    std::string text;
    for (int row = 0; row < 40; ++row) {
      text += pick({"1", "+1", "-1"});
      for (int index = 0; index < 12; ++index) {
        if (random_() % 3 == 0)
          text +=
              pick({" ", " ", " ", "\t "}) + std::to_string(index) + pick({":1", ":-0.25", ":3e2"});
      }
      text += pick({"", "", " ", " # \"note"}) + line_end();
    }
    return text;
  }

  std::string damaged(std::string text) {
    for (int i = 0; i < 2; ++i)
      text.insert(random_() % text.size(), pick({"\"", ",", "x", "\n", ":", "\xFF"}));
    return text;
  }

 private:
  std::string pick(const Words& choices) { return choices[random_() % choices.size()]; }
  std::string line_end() { return pick({"\n", "\n", "\r\n", "\r", "\n\n"}); }
  std::string number() {
    const std::string digits = std::to_string(static_cast<double>(random_() % 100'000) / 7);
    return pick({digits, "-" + digits, '"' + digits + '"', " " + digits, digits + "e-03", "NA"});
  }

  std::mt19937_64 random_;
};

TEST(Chunks, MakeNoDifference) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Writer writer(seed);
    const std::string text = seed % 3 == 0 ? writer.sparse() : writer.table();
    const bool damaged = seed % 2 == 0;
    const TemporaryFile file(damaged ? writer.damaged(text) : text);
    const Outcome whole = in_memory(file.path, {.threads = 1});
    if (!damaged) {
      ASSERT_EQ(whole.fault, "no fault") << text;
    }
    for (const std::size_t bytes : {1U, 23U, 64U, 331U}) {
      const ReadOptions options{.threads = 1 + static_cast<unsigned>(bytes % 3),
                                .chunk_bytes = bytes};
      ASSERT_EQ(in_memory(file.path, options), whole) << seed << ", " << bytes;
      ASSERT_EQ(through_a_cache(file.path, options), whole) << seed << ", " << bytes;
    }
  }
}

TEST(Chunks, LinesAreCountedAcrossThem) {
  const std::string text =
      "a,b,y\r\n" + repeated("1,\"two\r\nlines\",p\r\n\r\n", 20'000) + "oops,u,q\r\n";
  for (const std::size_t bytes : {1000U, 1U << 18U}) {
    EXPECT_THAT(fault_in(text, {.threads = 3, .chunk_bytes = bytes}), is_fault("60002:1", "oops"));
  }
}

TEST(Chunks, ARepeatedHeaderIsSeenAfterAClassOfItsName) {
  for (const std::size_t bytes : {4U, 1U << 18U}) {
    EXPECT_THAT(fault_in("k,y\nu,y\nu,n\nk,y\n", {.header = true, .chunk_bytes = bytes}),
                is_fault("4:2", "header is repeated"));
  }
}

TEST(Chunks, ALargeMatrixSurvivesGrowing) {
  std::string text;
  for (int row = 0; row < 150'000; ++row)
    text += std::to_string(row) + ",1,2,3," + (row % 3 == 0 ? "u,a\n" : "v,b\n");
  const Dataset data = read_text(text, {.numeric = {"1"}});
  const auto& view = std::get<DenseView<double>>(data.features.view());
  for (std::size_t row = 0; row < 150'000; ++row) {
    ASSERT_EQ(view.values[row * 6], static_cast<double>(row));
    ASSERT_EQ(view.values[(row * 6) + 4], row % 3 == 0 ? 1 : 0);
  }
}

TEST(Chunks, CancellingEndsTheRead) {
  struct Impatient : Observer {
    int polls = 0;
    bool cancelled() override { return ++polls > 3; }
  } observer;
  const TemporaryFile file(repeated("1,p\n2,q\n", 1000));
  // With a second thread, the caller may be left without a turn, and so never be asked.
  EXPECT_THROW((void)read_dataset({file.path}, {.threads = 1, .chunk_bytes = 64}, &observer),
               Interrupted);
}

TEST(Scanner, OffersPlainRowsAtOnce) {
  Rows seen;
  Words labels;
  const auto take = [&](const ParsedBatch& batch) {
    const std::optional<Provisional> rows = batch.provisional();
    if (!rows) return;
    std::ranges::copy(rows_of(Matrix(rows->view, nullptr)), std::back_inserter(seen));
    for (const ClassId code : rows->labels)
      labels.push_back(rows->spellings[static_cast<std::size_t>(code)]);
  };
  const Scanner scan({TemporaryFile("1,2,+1\n3,4,-1\n5,6,1\n").path}, {.chunk_bytes = 8}, take);
  EXPECT_EQ(seen, (Rows{{1, 2}, {3, 4}, {5, 6}}));
  EXPECT_EQ(labels, (Words{"+1", "-1", "1"}));
  EXPECT_THAT(scan.class_of_spelling(), testing::ElementsAre(1, 0, 1));
  EXPECT_TRUE(scan.encodes_as_parsed());
  for (const char* text : {"1,2,a\n,4,b\n", "id,x,y\n1,2,a\n2,4,b\n", "1 900000000:1\n0 1:1\n"}) {
    EXPECT_FALSE(Scanner({TemporaryFile(text).path}, {}, take).encodes_as_parsed()) << text;
  }
}

}  // namespace
}  // namespace rosenblatt
