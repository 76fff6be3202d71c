// Model files keep every bit, and damaged ones are refused.
#include "rosenblatt/model_file.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "base/random.hpp"
#include "io/files.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/train.hpp"

namespace rosenblatt {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Model linear_model(std::vector<double> weights) {
  const std::size_t features = weights.size();
  return {
      .classes = {"a", "b"}, .features = features, .rule = LinearRule{std::move(weights), {0.5}}};
}

std::string fixture(std::string_view algorithm) {
  return read_file("tests/fixtures/models/" + std::string(algorithm) + ".json");
}

std::string edited(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(ModelFile, KeepsEveryBitOfAnyFiniteWeight) {
  Random random(1);
  std::vector<double> weights{0.0, -0.0, 5e-324, 1.7976931348623157e308, 1e9, -1e22, 0.1};
  while (weights.size() < 40'000) {
    const auto value = std::bit_cast<double>(random.next());
    if (std::isfinite(value)) weights.push_back(value);
  }
  Model model = linear_model(weights);
  model.options.threads = 3;
  const std::string text = model_to_text(model);
  model.options.threads = 1;
  EXPECT_TRUE(model_to_text(model) == text);
  const Model loaded = model_from_text(text);
  const auto& back = std::get<LinearRule>(loaded.rule).weights;
  ASSERT_EQ(back.size(), weights.size());
  EXPECT_EQ(std::memcmp(back.data(), weights.data(), weights.size() * sizeof(double)), 0);
}

TEST(ModelFile, SparseWeightsTakeRoomByTheirContent) {
  std::vector<double> weights(1'000'000);
  weights[7] = 2.5;
  weights.back() = -1;
  const std::string text = model_to_text(linear_model(weights));
  EXPECT_LT(text.size(), 2000);
  EXPECT_TRUE(std::get<LinearRule>(model_from_text(text).rule).weights == weights);
  EXPECT_THAT([&] { (void)model_from_text(text, "m", 1000); },
              ThrowsMessage<DataError>(HasSubstr("limit")));
}

TEST(ModelFile, RefusesToSaveWhatItCouldNotLoad) {
  EXPECT_THROW((void)model_to_text(linear_model({NAN})), DataError);
}

TEST(ModelFile, EveryAlgorithmScoresTheSameAfterReloading) {
  constexpr std::size_t rows = 30;
  constexpr std::size_t columns = 90;
  for (const double density : {0.05, 1.0}) {
    Random random(2);
    std::vector<double> values(rows * columns);
    std::vector<int> classes;
    for (double& value : values) value = random.uniform() < density ? random.uniform() - 0.5 : 0;
    for (std::size_t row = 0; row < rows; ++row) {
      values[(row * columns) + row] = 1;
      classes.push_back(static_cast<int>(row % 3));
    }
    const DataView data = DenseView<double>{values.data(), rows, columns};
    for (const std::string_view name : names(Algorithm{})) {
      SCOPED_TRACE(name);
      const Options options = Options::defaults(from_name<Algorithm>("algorithm", name));
      Model model = train(data, Labels::from(classes), options).model;
      const std::string text = model_to_text(model);
      const Model loaded = model_from_text(text);
      EXPECT_EQ(scores(loaded, data), scores(model, data));
      EXPECT_EQ(loaded.options, model.options);
      EXPECT_EQ(loaded.margins, model.margins);
      EXPECT_EQ(model_to_text(loaded), text);
      model.options.threads = 7;
      model.options.cache_mb = 1;
      EXPECT_EQ(model_to_text(model), text);
    }
  }
}

TEST(ModelFile, IsRefusedWhereverItIsCut) {
  const std::string text = fixture("kernel");
  for (std::size_t length = 0; length < text.rfind('}'); ++length) {
    EXPECT_THROW((void)model_from_text(text.substr(0, length)), DataError) << length;
  }
}

TEST(ModelFile, AfterAnyChangedByteIsRefusedOrUsable) {
  constexpr std::string_view bytes = "0129-e.,:[]{}\"x ";
  Random random(3);
  for (const std::string_view name : names(Algorithm{})) {
    const std::string sound = fixture(name);
    int refused = 0;
    for (int trial = 0; trial < 500; ++trial) {
      std::string text = sound;
      text[random.below(text.size())] = bytes[random.below(bytes.size())];
      try {
        const Model model = model_from_text(text);
        const std::vector<double> row(model.features, 1);
        EXPECT_EQ(predict(model, DenseView<double>{row.data(), 1, row.size()}).size(), 1);
      } catch (const DataError&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, 100);
  }
}

TEST(ModelFile, SaysWhatIsWrong) {
  const std::string sound = model_to_text(linear_model({1, 2}));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "m.json: the model is damaged: the file is empty"},
      {"x,y\n1,2\n", "not a Rosenblatt model"},
      {"{\"a\": 1}", "not a Rosenblatt model"},
      {"{\"a\": " + std::string(1'000'000, '[') + '}', "nested"},
      {edited(sound, "\"version\": 2", "\"version\": 3"), "version 3, which is newer"},
      {edited(sound, "[1,2]", "[1]"), "'weights' should hold 2 numbers"},
      {edited(sound, "[1,2]", "[1,1e999]"), "not finite"},
      {edited(sound, "[1,2]", "[1,2,]"), "not valid JSON"},
      {edited(sound, "[1,2]", "[1,null]"), "'weights' is not an array of numbers"},
      {edited(sound, "[1,2]", R"({"indices":[1,0],"values":[1,2]})"), "do not rise"},
      {edited(sound, "[1,2]", R"({"indices":[2],"values":[1]})"), "'indices' is out of range"},
      {edited(sound, "\"b\"", "\"a\""), "different names"},
      {edited(sound, "\"bias\"", "\"bais\""), "'bias' is missing"},
      {edited(sound, "\"eta\": 1", "\"eta\": -1"), "eta must be"},
      {edited(sound, "\"averaged\"", "\"voted\""), "damaged"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT([&damaged = text] { (void)model_from_text(damaged, "m.json"); },
                ThrowsMessage<DataError>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace rosenblatt
