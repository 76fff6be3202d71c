// Synthetic rows are the same as text and in memory, on any number of threads.
#include "rosenblatt/generate.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>
#include <string>

namespace rosenblatt {
namespace {

std::string text_of(const GenerateOptions& options) {
  std::string text;
  generate(options, SyntheticFormat::csv, [&](std::string_view more) { text += more; });
  return text;
}

TEST(Generate, TextAndMemoryHoldTheSameNumbers) {
  for (const Pattern pattern :
       {Pattern::blobs, Pattern::separable, Pattern::exclusive_or, Pattern::circles}) {
    for (const unsigned decimals : {0U, 1U, 6U, 14U}) {
      const GenerateOptions options{
          .pattern = pattern, .rows = 50, .features = 3, .noise = 0.2, .decimals = decimals};
      const Synthetic held = generate(options);
      std::istringstream text(text_of(options));
      std::string cell;
      std::getline(text, cell);
      ASSERT_EQ(cell, "x1,x2,x3,label");
      std::vector<double> values(3);
      for (std::size_t row = 0; row < options.rows; ++row) {
        copy_row(held.data.view(), row, values);
        for (const double value : values) {
          std::getline(text, cell, ',');
          ASSERT_EQ(std::stod(cell), value);
        }
        std::getline(text, cell);
        ASSERT_EQ(cell, held.labels.classes[static_cast<std::size_t>(held.labels.ids[row])]);
      }
    }
  }
}

TEST(Generate, MoreRowsExtendFewerOnAnyThreads) {
  const std::string fewer = text_of({.rows = 9'000, .features = 40, .threads = 1});
  const std::string more = text_of({.rows = 30'000, .features = 40, .threads = 2});
  EXPECT_TRUE(more.starts_with(fewer));
  EXPECT_EQ(std::ranges::count(more, '\n'), 30'001);
}

}  // namespace
}  // namespace rosenblatt
