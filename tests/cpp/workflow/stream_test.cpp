// Streamed training equals training in memory, and resumes from any interruption.
#include "rosenblatt/stream.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <bit>
#include <cstdio>

#include "base/random.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/output.hpp"
#include "rosenblatt/scan.hpp"

namespace rosenblatt {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

enum class Input : std::uint8_t { numbers, late_surprises, libsvm, late_index, few_huge_indices };

/// Noisy synthetic rows. The late forms bring something new in their last rows.
std::string synthetic(Input input, int rows, std::uint64_t seed = 0) {
  Random random(seed);
  const bool table = input == Input::numbers || input == Input::late_surprises;
  std::string text = !table ? "" : input == Input::numbers ? "a,b,y\n" : "a,b,colour,y\n";
  for (int row = 0; row < rows; ++row) {
    const bool late = row > rows - 20;
    const auto kind = random.below(2);
    const std::string a = std::to_string(random.uniform() + (0.6 * static_cast<double>(kind)));
    const std::string b = std::to_string(random.below(50));
    const std::string label = std::to_string(kind);
    if (input == Input::numbers) {
      text.append(a).append(",").append(b).append(",").append(label);
    } else if (input == Input::late_surprises) {
      text.append(a).append(",").append(late ? ",blue,-5"
                                             : b + (row % 3 == 0 ? ",red," : ",green,"));
      text += late ? "" : label;
    } else {
      text.append(label).append(" 1:").append(a).append(" ").append(
          std::to_string(2 + random.below(30)));
      text += !late || input == Input::libsvm ? ":1"
              : input == Input::late_index    ? ":1 90:2"
                                              : ":1 4000000000:2";
    }
    text += '\n';
  }
  return text;
}

/// Cancels at its nth poll.
struct Impatient : Observer {
  explicit Impatient(int polls) : left(polls) {}
  bool cancelled() override { return --left < 0; }
  int left;
};

class Stream : public testing::Test {
 protected:
  void TearDown() override {
    std::remove(data.c_str());
    std::remove(checkpoint.c_str());
  }

  std::string stem = testing::TempDir() + "stream-" + std::to_string(getpid());
  std::string data = stem + ".txt";
  std::string checkpoint = stem + ".state";
  ReadOptions reading{.chunk_bytes = 2048};
  StreamOptions stream{.segment_bytes = 16384};
};

TEST_F(Stream, InCyclicOrderEqualsTrainingInMemory) {
  for (const Input input : {Input::numbers, Input::late_surprises, Input::libsvm, Input::late_index,
                            Input::few_huge_indices}) {
    write_file(data, synthetic(input, 4000));
    const Dataset whole = read_dataset({data});
    std::vector<Options> cases;
    for (const Algorithm algorithm : {Algorithm::plain, Algorithm::averaged}) {
      Options options = Options::defaults(algorithm);
      options.order = Order::cyclic;
      cases.emplace_back(options).epochs = 1;
      cases.emplace_back(options).max_epochs = 30;
      cases.emplace_back(options).max_updates = 77;
      options.epochs = 3;
      cases.emplace_back(options).balanced = true;
      cases.emplace_back(options).penalty = Penalty::elasticnet;
    }
    for (std::size_t i = 0; i < cases.size(); ++i) {
      SCOPED_TRACE(testing::Message() << "input " << static_cast<int>(input) << ", case " << i);
      const Recipe recipe{cases[i]};
      const Trained expected = recipe.train(whole);
      const Streamed streamed = train_stream({data}, reading, recipe, stream);
      EXPECT_EQ(model_to_text(streamed.trained.model), model_to_text(expected.model));
      EXPECT_EQ(streamed.trained.report.updates, expected.report.updates);
      EXPECT_EQ(streamed.trained.report.epochs, expected.report.epochs);
      EXPECT_EQ(streamed.trained.report.stop_reason, expected.report.stop_reason);
      EXPECT_EQ(streamed.confusion.correct(), evaluate(expected.model, {data}).confusion.correct());
    }
  }
}

TEST_F(Stream, SavedBatchesComeBackToTheBit) {
  for (const char* cell : {"-0.0", "-1234.567", "16777217", "0.12345678912", "1e300"}) {
    std::string text;
    for (int row = 0; row < 50; ++row) text += "0.25,1,2,3,4,5,6,7,8,0\n";
    write_file(data, text + "1,1,1,1,1,1,1,1," + cell + ",1\n");
    std::vector<std::byte> saved;
    const Scan scan({data}, {.verbatim = true}, [&](const Batch& batch) {
      batch.save([&](auto bytes) { saved.insert(saved.end(), bytes.begin(), bytes.end()); });
    });
    auto next = saved.begin();
    const Encoded loaded = scan.encode(Batch::load([&](std::span<std::byte> bytes) {
      next = std::ranges::copy_n(next, std::ssize(bytes), bytes.begin()).in;
    }));
    std::vector<double> last(9);
    copy_row(loaded.features.view(), 50, last);
    EXPECT_EQ(std::bit_cast<std::uint64_t>(last[8]), std::bit_cast<std::uint64_t>(std::stod(cell)));
  }
}

TEST_F(Stream, ResumesFromAnyInterruptionToTheSameModel) {
  for (const Input input : {Input::late_surprises, Input::libsvm}) {
    write_file(data, synthetic(input, 4000));
    for (const Order order : {Order::cyclic, Order::shuffle}) {
      Recipe recipe{{.order = order, .epochs = 30}};
      const Streamed expected = train_stream({data}, reading, recipe, stream);
      StreamOptions kept = stream;
      kept.checkpoint = checkpoint;
      int interruptions = 0;
      for (int polls = 1;; polls += 1 + (polls / 2)) {
        recipe.options.threads = reading.threads = 1 + (interruptions % 2);
        Impatient observer(polls);
        try {
          const Streamed resumed = train_stream({data}, reading, recipe, kept, &observer);
          EXPECT_EQ(model_to_text(resumed.trained.model), model_to_text(expected.trained.model));
          EXPECT_EQ(resumed.trained.report.steps, expected.trained.report.steps);
          break;
        } catch (const Interrupted&) {
          ++interruptions;
          kept.resume = true;
        }
      }
      EXPECT_GT(interruptions, 5);
    }
  }
}

TEST_F(Stream, RefusesToResumeAnotherRun) {
  write_file(data, synthetic(Input::numbers, 500));
  Recipe recipe{{.epochs = 2}};
  stream.checkpoint = checkpoint;
  const auto run = [&] { (void)train_stream({data}, reading, recipe, stream); };
  run();
  stream.resume = true;
  recipe.options.eta = 2;
  EXPECT_THAT(run, ThrowsMessage<DataError>(HasSubstr("it has 'eta 1', and this run has 'eta 2'")));
  recipe.options.eta = 1;
  write_file(data, synthetic(Input::numbers, 500, 1));
  EXPECT_THAT(run, ThrowsMessage<DataError>(HasSubstr("other data")));
  write_file(checkpoint, "rosenblatt checkpoint");
  EXPECT_THAT(run, ThrowsMessage<DataError>(HasSubstr("damaged")));
}

TEST(TryInMemory, DoesNotBlameAFileForTheOnesBeforeIt) {
  constexpr std::uint64_t megabyte = 1U << 20U;
  const auto read_two_files = [](Observer* watch) {
    const std::vector<char> rows(80 * megabyte, 1);
    watch->on_progress("reading", 100 * megabyte, 100 * megabyte);
    for (std::uint64_t done = 1; done < 50; ++done) watch->on_progress("reading", done, megabyte);
    if (watch->cancelled()) throw Interrupted();
  };
  Observer silent;
  EXPECT_TRUE(try_in_memory(read_two_files, silent, 5000 * megabyte));
}

TEST(TryInMemory, GivesUpWhenGrowthPointsPastTheLimit) {
  constexpr std::uint64_t megabyte = 1U << 20U;
  const auto read_a_tenth = [](Observer* watch) {
    const std::vector<char> rows(80 * megabyte, 1);
    watch->on_progress("reading", 10 * megabyte, 100 * megabyte);
    if (watch->cancelled()) throw Interrupted();
  };
  Observer silent;
  EXPECT_FALSE(try_in_memory(read_a_tenth, silent, 500 * megabyte));
  EXPECT_TRUE(try_in_memory(read_a_tenth, silent, 50'000 * megabyte));
  Impatient user(0);
  EXPECT_THROW((void)try_in_memory(read_a_tenth, user, 50'000 * megabyte), Interrupted);
}

}  // namespace
}  // namespace rosenblatt
