// Times `train` and `predict` on raw float64 rows and int32 labels, as a C++ program calls them,
// and prints the times and the result as JSON.
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <fstream>
#include <functional>
#include <numeric>
#include <string>
#include <type_traits>

#include "base/buffer.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/train.hpp"

namespace {

using namespace rosenblatt;

template <class T>
Buffer<T> read_values(std::ifstream& file, std::size_t count) {
  Buffer<T> values(count);
  file.read(reinterpret_cast<char*>(values.data()),
            static_cast<std::streamsize>(count * sizeof(T)));
  return values;
}

template <class T>
void assign(T& option, const std::string& text) {
  if constexpr (std::is_enum_v<T>) {
    option = from_name<T>("option", text);
  } else if constexpr (std::is_arithmetic_v<T>) {
    option = static_cast<T>(std::stod(text));
  } else {
    assign(option.emplace(), text);
  }
}

long peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024 * usage.ru_maxrss;
}

template <class Work>
auto timed(const char* name, Work work) {
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::printf(R"("%s": %.9f, )", name, seconds.count());
  return result;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 5 || argc % 2 == 0) {
    throw OptionError("usage: train_rows FILE ROWS COLUMNS ALGORITHM [OPTION VALUE]...");
  }
  const std::size_t rows = std::stoull(argv[2]);
  const std::size_t columns = std::stoull(argv[3]);
  std::ifstream file(argv[1], std::ios::binary);
  file.exceptions(std::ios::failbit);
  const auto values = read_values<double>(file, rows * columns);
  const auto labels = read_values<ClassId>(file, rows);
  const DenseView<double> data{values.data(), rows, columns};

  Options options = Options::defaults(from_name<Algorithm>("algorithm", argv[4]));
  for (int at = 5; at < argc; at += 2) {
    for_each_option(options, [&](std::string_view name, auto& option, const char* /*help*/) {
      if (name == argv[at]) assign(option, argv[at + 1]);
    });
  }

  const long before = peak_bytes();
  std::printf("{");
  const Trained trained =
      timed("train", [&] { return train(data, Labels::from(labels), options); });
  const auto predicted =
      timed("predict", [&] { return predict(trained.model, data, options.threads); });
  const double right = std::inner_product(labels.begin(), labels.end(), predicted.begin(), 0.0,
                                          std::plus{}, std::equal_to{});
  std::printf(R"("growth": %ld, "epochs": %zu, "train_accuracy": %.17g, "weights": [)",
              peak_bytes() - before, static_cast<std::size_t>(trained.report.epochs),
              right / static_cast<double>(rows));
  if (const auto* rule = std::get_if<LinearRule>(&trained.model.rule)) {
    for (const double weight : rule->weights) std::printf("%.17g, ", weight);
    for (const double& bias : rule->bias) {
      std::printf("%.17g%s", bias, &bias == &rule->bias.back() ? "" : ", ");
    }
  }
  std::puts("]}");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
